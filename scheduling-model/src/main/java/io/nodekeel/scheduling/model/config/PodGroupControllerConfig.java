package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings of the pod group controller. */
@AutoValue
public abstract class PodGroupControllerConfig extends KaiValue {

  PodGroupControllerConfig() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_PodGroupControllerConfig.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static PodGroupControllerConfig fromJson(Builder builder) {
    return builder.build();
  }

  /** How it is deployed. */
  public abstract @Nullable ServiceConfig getService();

  /** Its replicas. The default is the global count, or 1. */
  public abstract @Nullable Integer getReplicas();

  /** Its vertical autoscaling. The default is the global one. */
  public abstract @Nullable VpaSpec getVpa();

  /** The ports of its Service. */
  public abstract @Nullable PodGroupControllerPorts getControllerService();

  /** Its validation of pod groups. */
  public abstract @Nullable ControllerWebhooks getWebhooks();

  /** How many pod groups it works on at once. */
  public abstract @Nullable Integer getMaxConcurrentReconciles();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link PodGroupControllerConfig}; its getters describe the fields. */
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

    public abstract Builder setControllerService(
        @Nullable PodGroupControllerPorts controllerService);

    public abstract Builder setWebhooks(@Nullable ControllerWebhooks webhooks);

    public abstract Builder setMaxConcurrentReconciles(@Nullable Integer maxConcurrentReconciles);

    public abstract PodGroupControllerConfig build();
  }
}
