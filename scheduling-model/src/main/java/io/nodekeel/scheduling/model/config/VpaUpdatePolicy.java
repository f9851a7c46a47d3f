package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import io.nodekeel.scheduling.internal.OmitEmpty;
import io.nodekeel.scheduling.internal.OneOf;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a VerticalPodAutoscaler applies its recommendations. */
@AutoValue
public abstract class VpaUpdatePolicy extends KaiValue {

  VpaUpdatePolicy() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_VpaUpdatePolicy.Builder()
        .setEvictionRequirements(List.of())
        .setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static VpaUpdatePolicy fromJson(Builder builder) {
    return builder.build();
  }

  /** When and how pods are changed. */
  @OneOf({"Off", "Initial", "Recreate", "InPlaceOrRecreate", "Auto"})
  public abstract @Nullable String getUpdateMode();

  /** How many replicas must be alive before one is evicted. */
  public abstract @Nullable Integer getMinReplicas();

  /** What must all hold before a pod is evicted. */
  @OmitEmpty
  public abstract ImmutableList<VpaEvictionRequirement> getEvictionRequirements();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link VpaUpdatePolicy}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setUpdateMode(@Nullable String updateMode);

    public abstract Builder setMinReplicas(@Nullable Integer minReplicas);

    @OmitEmpty
    public abstract Builder setEvictionRequirements(
        List<VpaEvictionRequirement> evictionRequirements);

    public abstract VpaUpdatePolicy build();
  }
}
