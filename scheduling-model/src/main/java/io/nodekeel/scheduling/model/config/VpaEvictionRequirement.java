package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import io.fabric8.generator.annotation.Required;
import io.nodekeel.scheduling.internal.OneOf;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.List;
import java.util.Map;

/** A condition for a VerticalPodAutoscaler to evict a pod. */
@AutoValue
public abstract class VpaEvictionRequirement extends KaiValue {

  VpaEvictionRequirement() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_VpaEvictionRequirement.Builder()
        .setResources(List.of())
        .setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static VpaEvictionRequirement fromJson(Builder builder) {
    return builder.build();
  }

  /** The resources, of which one must meet the condition. */
  @Required
  public abstract ImmutableList<String> getResources();

  /** The direction in which the recommendation must differ. */
  @Required
  @OneOf({"TargetHigherThanRequests", "TargetLowerThanRequests"})
  public abstract String getChangeRequirement();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link VpaEvictionRequirement}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setResources(List<String> resources);

    public abstract Builder setChangeRequirement(String changeRequirement);

    public abstract VpaEvictionRequirement build();
  }
}
