package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings of the queue controller. */
@AutoValue
public abstract class QueueControllerConfig extends KaiValue {

  QueueControllerConfig() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_QueueControllerConfig.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static QueueControllerConfig fromJson(Builder builder) {
    return builder.build();
  }

  /** How it is deployed. */
  public abstract @Nullable ServiceConfig getService();

  /** Its replicas. The default is the global count, or 1. */
  public abstract @Nullable Integer getReplicas();

  /** Its vertical autoscaling. The default is the global one. */
  public abstract @Nullable VpaSpec getVpa();

  /** The ports of its Service. */
  public abstract @Nullable QueueControllerPorts getControllerService();

  /** Its validation of queues. */
  public abstract @Nullable ControllerWebhooks getWebhooks();

  /** The prefix of its metrics. */
  public abstract @Nullable String getMetricsNamespace();

  /** Which queue labels become which metric labels. */
  public abstract @Nullable String getQueueLabelToMetricLabel();

  /** The values of those metric labels for a queue without the label. */
  public abstract @Nullable String getQueueLabelToDefaultMetricValue();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link QueueControllerConfig}; its getters describe the fields. */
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

    public abstract Builder setControllerService(@Nullable QueueControllerPorts controllerService);

    public abstract Builder setWebhooks(@Nullable ControllerWebhooks webhooks);

    public abstract Builder setMetricsNamespace(@Nullable String metricsNamespace);

    public abstract Builder setQueueLabelToMetricLabel(@Nullable String queueLabelToMetricLabel);

    public abstract Builder setQueueLabelToDefaultMetricValue(
        @Nullable String queueLabelToDefaultMetricValue);

    public abstract QueueControllerConfig build();
  }
}
