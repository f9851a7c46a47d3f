package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The validating webhook of a controller. */
@AutoValue
public abstract class ControllerWebhooks extends KaiValue {

  ControllerWebhooks() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_ControllerWebhooks.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static ControllerWebhooks fromJson(Builder builder) {
    return builder.build();
  }

  /** Whether it is installed. */
  public abstract @Nullable Boolean getEnableValidation();

  /** How the names of its configurations begin. */
  public abstract @Nullable String getWebhookConfigurationNamePrefix();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link ControllerWebhooks}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setEnableValidation(@Nullable Boolean enableValidation);

    public abstract Builder setWebhookConfigurationNamePrefix(
        @Nullable String webhookConfigurationNamePrefix);

    public abstract ControllerWebhooks build();
  }
}
