package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The ports of the admission component. */
@AutoValue
public abstract class AdmissionPorts extends KaiValue {

  AdmissionPorts() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_AdmissionPorts.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static AdmissionPorts fromJson(Builder builder) {
    return builder.build();
  }

  /** The port of the webhook's Service. */
  public abstract @Nullable Integer getPort();

  /** The port of the webhook in the container. */
  public abstract @Nullable Integer getTargetPort();

  /** The port of the health checks. */
  public abstract @Nullable Integer getProbePort();

  /** The port of the metrics. */
  public abstract @Nullable Integer getMetricsPort();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link AdmissionPorts}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setPort(@Nullable Integer port);

    public abstract Builder setTargetPort(@Nullable Integer targetPort);

    public abstract Builder setProbePort(@Nullable Integer probePort);

    public abstract Builder setMetricsPort(@Nullable Integer metricsPort);

    public abstract AdmissionPorts build();
  }
}
