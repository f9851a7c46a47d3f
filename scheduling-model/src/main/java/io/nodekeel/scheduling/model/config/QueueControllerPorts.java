package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The ports of the queue controller's Service. */
@AutoValue
public abstract class QueueControllerPorts extends KaiValue {

  QueueControllerPorts() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_QueueControllerPorts.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static QueueControllerPorts fromJson(Builder builder) {
    return builder.build();
  }

  /** The port of the webhook. */
  public abstract @Nullable PortMapping getWebhook();

  /** The port of the metrics. */
  public abstract @Nullable PortMapping getMetrics();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link QueueControllerPorts}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setWebhook(@Nullable PortMapping webhook);

    public abstract Builder setMetrics(@Nullable PortMapping metrics);

    public abstract QueueControllerPorts build();
  }
}
