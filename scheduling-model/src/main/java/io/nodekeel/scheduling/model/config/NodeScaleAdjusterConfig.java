package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings of the node-scale-adjuster. */
@AutoValue
public abstract class NodeScaleAdjusterConfig extends KaiValue {

  NodeScaleAdjusterConfig() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_NodeScaleAdjusterConfig.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static NodeScaleAdjusterConfig fromJson(Builder builder) {
    return builder.build();
  }

  /** How it is deployed. */
  public abstract @Nullable ServiceConfig getService();

  /** Its vertical autoscaling. The default is the global one. */
  public abstract @Nullable VpaSpec getVpa();

  /** The scaling pods that it creates. */
  public abstract @Nullable NodeScaleAdjusterArgs getArgs();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link NodeScaleAdjusterConfig}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setService(@Nullable ServiceConfig service);

    public abstract Builder setVpa(@Nullable VpaSpec vpa);

    public abstract Builder setArgs(@Nullable NodeScaleAdjusterArgs args);

    public abstract NodeScaleAdjusterConfig build();
  }
}
