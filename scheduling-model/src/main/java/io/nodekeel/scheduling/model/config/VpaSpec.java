package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The VerticalPodAutoscaler of a component. */
@AutoValue
public abstract class VpaSpec extends KaiValue {

  VpaSpec() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_VpaSpec.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static VpaSpec fromJson(Builder builder) {
    return builder.build();
  }

  /** Whether there is one. */
  public abstract @Nullable Boolean getEnabled();

  /** How recommendations are applied. */
  public abstract @Nullable VpaUpdatePolicy getUpdatePolicy();

  /** How recommendations are bounded. */
  public abstract @Nullable VpaResourcePolicy getResourcePolicy();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link VpaSpec}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setEnabled(@Nullable Boolean enabled);

    public abstract Builder setUpdatePolicy(@Nullable VpaUpdatePolicy updatePolicy);

    public abstract Builder setResourcePolicy(@Nullable VpaResourcePolicy resourcePolicy);

    public abstract VpaSpec build();
  }
}
