package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings of the admission webhooks for pods. */
@AutoValue
public abstract class AdmissionConfig extends KaiValue {

  AdmissionConfig() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_AdmissionConfig.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static AdmissionConfig fromJson(Builder builder) {
    return builder.build();
  }

  /** How it is deployed. */
  public abstract @Nullable ServiceConfig getService();

  /** Its replicas. The default is the global count, or 1. */
  public abstract @Nullable Integer getReplicas();

  /** Its vertical autoscaling. The default is the global one. */
  public abstract @Nullable VpaSpec getVpa();

  /** Its ports. */
  public abstract @Nullable AdmissionPorts getWebhook();

  /** Whether pods may ask for a part of a GPU. */
  public abstract @Nullable Boolean getGpuSharing();

  /** Whether only pods with a queue label are sent to the webhooks. */
  public abstract @Nullable Boolean getQueueLabelSelector();

  /** Whether pods may not choose devices through {@code NVIDIA_VISIBLE_DEVICES}. */
  public abstract @Nullable Boolean getBlockNvidiaVisibleDevices();

  /** The name of the ValidatingWebhookConfiguration. */
  public abstract @Nullable String getValidatingWebhookConfigurationName();

  /** The name of the MutatingWebhookConfiguration. */
  public abstract @Nullable String getMutatingWebhookConfigurationName();

  /** The RuntimeClass given to pods that share a GPU. Empty means none. */
  public abstract @Nullable String getGpuFractionRuntimeClassName();

  /** The older name of {@code gpuFractionRuntimeClassName}, which KAI has deprecated. */
  public abstract @Nullable String getGpuPodRuntimeClassName();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link AdmissionConfig}; its getters describe the fields. */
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

    public abstract Builder setWebhook(@Nullable AdmissionPorts webhook);

    public abstract Builder setGpuSharing(@Nullable Boolean gpuSharing);

    public abstract Builder setQueueLabelSelector(@Nullable Boolean queueLabelSelector);

    public abstract Builder setBlockNvidiaVisibleDevices(
        @Nullable Boolean blockNvidiaVisibleDevices);

    public abstract Builder setValidatingWebhookConfigurationName(
        @Nullable String validatingWebhookConfigurationName);

    public abstract Builder setMutatingWebhookConfigurationName(
        @Nullable String mutatingWebhookConfigurationName);

    public abstract Builder setGpuFractionRuntimeClassName(
        @Nullable String gpuFractionRuntimeClassName);

    public abstract Builder setGpuPodRuntimeClassName(@Nullable String gpuPodRuntimeClassName);

    public abstract AdmissionConfig build();
  }
}
