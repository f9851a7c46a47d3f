package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import io.nodekeel.scheduling.internal.OmitEmpty;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.List;
import java.util.Map;

/** The bounds on a VerticalPodAutoscaler's recommendations. */
@AutoValue
public abstract class VpaResourcePolicy extends KaiValue {

  VpaResourcePolicy() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_VpaResourcePolicy.Builder()
        .setContainerPolicies(List.of())
        .setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static VpaResourcePolicy fromJson(Builder builder) {
    return builder.build();
  }

  /** The bounds by container. */
  @OmitEmpty
  public abstract ImmutableList<VpaContainerPolicy> getContainerPolicies();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link VpaResourcePolicy}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    @OmitEmpty
    public abstract Builder setContainerPolicies(List<VpaContainerPolicy> containerPolicies);

    public abstract VpaResourcePolicy build();
  }
}
