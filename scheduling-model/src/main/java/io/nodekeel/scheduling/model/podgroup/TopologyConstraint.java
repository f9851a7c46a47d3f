package io.nodekeel.scheduling.model.podgroup;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps pods within one domain of a topology. A level is named by its node label or its alias. */
@AutoValue
public abstract class TopologyConstraint extends KaiValue {

  TopologyConstraint() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_TopologyConstraint.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static TopologyConstraint fromJson(Builder builder) {
    return builder.build();
  }

  /** The name of the Topology. */
  public abstract @Nullable String getTopology();

  /** The level of which one domain must hold all pods. */
  public abstract @Nullable String getRequiredTopologyLevel();

  /** The level that is tried first. It may not be wider than the required one. */
  public abstract @Nullable String getPreferredTopologyLevel();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link TopologyConstraint}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setTopology(@Nullable String topology);

    public abstract Builder setRequiredTopologyLevel(@Nullable String requiredTopologyLevel);

    public abstract Builder setPreferredTopologyLevel(@Nullable String preferredTopologyLevel);

    public abstract TopologyConstraint build();
  }
}
