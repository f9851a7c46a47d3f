package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How an external Prometheus is checked. */
@AutoValue
public abstract class HealthProbe extends KaiValue {

  HealthProbe() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_HealthProbe.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static HealthProbe fromJson(Builder builder) {
    return builder.build();
  }

  /** The seconds between checks. */
  public abstract @Nullable Integer getInterval();

  /** The seconds that a check may take. */
  public abstract @Nullable Integer getTimeout();

  /** How often a failed check is repeated. */
  public abstract @Nullable Integer getMaxRetries();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link HealthProbe}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setInterval(@Nullable Integer interval);

    public abstract Builder setTimeout(@Nullable Integer timeout);

    public abstract Builder setMaxRetries(@Nullable Integer maxRetries);

    public abstract HealthProbe build();
  }
}
