package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import io.nodekeel.scheduling.model.PrometheusDuration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How Prometheus scrapes the components. */
@AutoValue
public abstract class ServiceMonitorConfig extends KaiValue {

  ServiceMonitorConfig() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_ServiceMonitorConfig.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static ServiceMonitorConfig fromJson(Builder builder) {
    return builder.build();
  }

  /** Whether ServiceMonitors are created. */
  public abstract @Nullable Boolean getEnabled();

  /** How often it scrapes. */
  public abstract @Nullable PrometheusDuration getInterval();

  /** How long a scrape may take. */
  public abstract @Nullable PrometheusDuration getScrapeTimeout();

  /** The file with the token that it presents. */
  public abstract @Nullable String getBearerTokenFile();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link ServiceMonitorConfig}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setEnabled(@Nullable Boolean enabled);

    public abstract Builder setInterval(@Nullable PrometheusDuration interval);

    public abstract Builder setScrapeTimeout(@Nullable PrometheusDuration scrapeTimeout);

    public abstract Builder setBearerTokenFile(@Nullable String bearerTokenFile);

    public abstract ServiceMonitorConfig build();
  }
}
