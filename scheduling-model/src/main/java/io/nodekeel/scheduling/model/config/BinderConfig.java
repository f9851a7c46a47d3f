package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableMap;
import io.nodekeel.scheduling.internal.OmitEmpty;
import io.nodekeel.scheduling.model.KaiValue;
import io.nodekeel.scheduling.model.PluginConfig;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings of the binder. */
@AutoValue
public abstract class BinderConfig extends KaiValue {

  BinderConfig() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_BinderConfig.Builder().setPlugins(Map.of()).setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static BinderConfig fromJson(Builder builder) {
    return builder.build();
  }

  /** How it is deployed. */
  public abstract @Nullable ServiceConfig getService();

  /** Its replicas. The default is the global count, or 1. */
  public abstract @Nullable Integer getReplicas();

  /** Its vertical autoscaling. The default is the global one. */
  public abstract @Nullable VpaSpec getVpa();

  /** The pods that hold shared GPUs. */
  public abstract @Nullable ResourceReservation getResourceReservation();

  /** Changes to the built-in plugins, and further plugins, by name. */
  @OmitEmpty
  public abstract ImmutableMap<String, PluginConfig> getPlugins();

  /** How many pods and bind requests it works on at once. */
  public abstract @Nullable Integer getMaxConcurrentReconciles();

  /** How long it waits for volumes and DRA claims to be bound. */
  public abstract @Nullable Integer getVolumeBindingTimeoutSeconds();

  /** Whether GPUs are handed out through CDI. If absent, the operator detects it. */
  public abstract @Nullable Boolean getCdiEnabled();

  /** The port of its health checks. */
  public abstract @Nullable Integer getProbePort();

  /** The port of its metrics. */
  public abstract @Nullable Integer getMetricsPort();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link BinderConfig}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setService(@Nullable ServiceConfig service);

    public abstract Builder setReplicas(@Nullable Integer replicas);

    public abstract Builder setVpa(@Nullable VpaSpec vpa);

    public abstract Builder setResourceReservation(
        @Nullable ResourceReservation resourceReservation);

    @OmitEmpty
    public abstract Builder setPlugins(Map<String, PluginConfig> plugins);

    public abstract Builder setMaxConcurrentReconciles(@Nullable Integer maxConcurrentReconciles);

    public abstract Builder setVolumeBindingTimeoutSeconds(
        @Nullable Integer volumeBindingTimeoutSeconds);

    public abstract Builder setCdiEnabled(@Nullable Boolean cdiEnabled);

    public abstract Builder setProbePort(@Nullable Integer probePort);

    public abstract Builder setMetricsPort(@Nullable Integer metricsPort);

    public abstract BinderConfig build();
  }
}
