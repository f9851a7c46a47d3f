package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The ports of the pod group controller's Service. */
@AutoValue
public abstract class PodGroupControllerPorts extends KaiValue {

  PodGroupControllerPorts() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_PodGroupControllerPorts.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static PodGroupControllerPorts fromJson(Builder builder) {
    return builder.build();
  }

  /** The port of the webhook. */
  public abstract @Nullable PortMapping getWebhook();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link PodGroupControllerPorts}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setWebhook(@Nullable PortMapping webhook);

    public abstract PodGroupControllerPorts build();
  }
}
