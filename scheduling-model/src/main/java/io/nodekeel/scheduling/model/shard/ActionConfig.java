package io.nodekeel.scheduling.model.shard;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings of one scheduler action. */
@AutoValue
public abstract class ActionConfig extends KaiValue {

  ActionConfig() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_ActionConfig.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static ActionConfig fromJson(Builder builder) {
    return builder.build();
  }

  /** Whether it runs. */
  public abstract @Nullable Boolean getEnabled();

  /** Its place in the order; higher runs first. */
  public abstract @Nullable Integer getPriority();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link ActionConfig}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setEnabled(@Nullable Boolean enabled);

    public abstract Builder setPriority(@Nullable Integer priority);

    public abstract ActionConfig build();
  }
}
