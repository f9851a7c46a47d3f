package io.nodekeel.scheduling.model.podgroup;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.nodekeel.scheduling.internal.Syntax;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A part of a pod group: a leaf, which pods join through the label {@code
 * kai.scheduler/subgroup-name}, or a parent of other subgroups.
 */
@AutoValue
public abstract class SubGroup extends KaiValue {

  SubGroup() {}

  /** A top-level leaf. */
  public static SubGroup leaf(String name, int minMember) {
    return builder().setName(name).setMinMember(minMember).build();
  }

  /** A top-level subgroup that needs all of its children. */
  public static SubGroup named(String name) {
    return builder().setName(name).build();
  }

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_SubGroup.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static SubGroup fromJson(Builder builder) {
    return builder.build();
  }

  /** The name, unique in the pod group. */
  @Required
  @Size(min = 1)
  @Pattern(Syntax.SUBGROUP_NAME)
  public abstract String getName();

  /** The name of the parent subgroup. Absent at the top level. */
  @Pattern(Syntax.SUBGROUP_NAME)
  public abstract @Nullable String getParent();

  /** How many pods must start together. Required of a leaf, and only there; 0 is allowed. */
  @Min(0)
  public abstract @Nullable Integer getMinMember();

  /** How many direct children must start together. Absent means all. Not for a leaf. */
  @Min(0)
  public abstract @Nullable Integer getMinSubGroup();

  /** Where the pods must or should stay, in addition to the constraints above this subgroup. */
  public abstract @Nullable TopologyConstraint getTopologyConstraint();

  /** This subgroup as a child of another. */
  public final SubGroup under(String parent) {
    return toBuilder().setParent(parent).build();
  }

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link SubGroup}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setName(String name);

    public abstract Builder setParent(@Nullable String parent);

    public abstract Builder setMinMember(@Nullable Integer minMember);

    public abstract Builder setMinSubGroup(@Nullable Integer minSubGroup);

    public abstract Builder setTopologyConstraint(@Nullable TopologyConstraint topologyConstraint);

    public abstract SubGroup build();
  }
}
