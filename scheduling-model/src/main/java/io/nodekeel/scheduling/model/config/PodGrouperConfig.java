package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings of the pod-grouper. */
@AutoValue
public abstract class PodGrouperConfig extends KaiValue {

  PodGrouperConfig() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_PodGrouperConfig.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static PodGrouperConfig fromJson(Builder builder) {
    return builder.build();
  }

  /** How it is deployed. */
  public abstract @Nullable ServiceConfig getService();

  /** Its replicas. The default is the global count, or 1. */
  public abstract @Nullable Integer getReplicas();

  /** Its vertical autoscaling. The default is the global one. */
  public abstract @Nullable VpaSpec getVpa();

  /** How it groups. */
  public abstract @Nullable PodGrouperArgs getArgs();

  /** How fast it may call the API server. */
  public abstract @Nullable ClientRateLimit getK8sClientConfig();

  /** How many pods it works on at once. */
  public abstract @Nullable Integer getMaxConcurrentReconciles();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link PodGrouperConfig}; its getters describe the fields. */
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

    public abstract Builder setArgs(@Nullable PodGrouperArgs args);

    public abstract Builder setK8sClientConfig(@Nullable ClientRateLimit k8sClientConfig);

    public abstract Builder setMaxConcurrentReconciles(@Nullable Integer maxConcurrentReconciles);

    public abstract PodGrouperConfig build();
  }
}
