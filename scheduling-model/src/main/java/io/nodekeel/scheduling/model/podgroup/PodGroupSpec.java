package io.nodekeel.scheduling.model.podgroup;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.fabric8.generator.annotation.Min;
import io.nodekeel.scheduling.internal.OmitEmpty;
import io.nodekeel.scheduling.internal.OneOf;
import io.nodekeel.scheduling.model.GoDuration;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a group of pods needs in order to start. */
@AutoValue
public abstract class PodGroupSpec extends KaiValue {

  PodGroupSpec() {}

  /**
   * Parses the annotation {@code kai.scheduler/preemption-delay}.
   *
   * @throws IllegalArgumentException if the text is not a Go duration, or is negative
   */
  public static GoDuration parsePreemptionDelay(String text) {
    GoDuration delay = GoDuration.parse(text);
    checkArgument(!delay.toDuration().isNegative(), "the preemption delay %s is negative", text);
    return delay;
  }

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_PodGroupSpec.Builder().setSubGroups(List.of()).setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static PodGroupSpec fromJson(Builder builder) {
    return builder.build();
  }

  /**
   * How many pods must start together. Absent means 1; 0, from API v0.1.2 on, means no gang.
   * Ignored once there are subgroups.
   */
  @Min(0)
  public abstract @Nullable Integer getMinMember();

  /**
   * How many top-level subgroups must start together. Absent means all. Excludes {@code minMember}.
   */
  @Min(0)
  public abstract @Nullable Integer getMinSubGroup();

  /** The leaf queue that is charged. */
  public abstract @Nullable String getQueue();

  /**
   * The PriorityClass. If it is absent or unknown, the cluster's default class applies, else
   * priority 50.
   */
  public abstract @Nullable String getPriorityClassName();

  /**
   * Whether the group may be evicted. If absent, the priority decides: see {@link
   * Preemptibility#calculate}.
   */
  @OneOf({"preemptible", "non-preemptible", "semi-preemptible"})
  public abstract @Nullable Preemptibility getPreemptibility();

  /** Where all pods of the group must or should stay. */
  public abstract @Nullable TopologyConstraint getTopologyConstraint();

  /** The subgroups of every depth, linked by their {@code parent}. */
  @OmitEmpty
  public abstract ImmutableList<SubGroup> getSubGroups();

  /** Whether pods that do not fit get the condition {@code Unschedulable}. Absent means true. */
  public abstract @Nullable Boolean getMarkUnschedulable();

  /** Whether to keep trying in a node pool: -1, the default, for ever; 1 for one cycle. */
  public abstract @Nullable Integer getSchedulingBackoff();

  /** How long the group waits, from its creation or last eviction, before it may evict others. */
  public abstract @Nullable GoDuration getPreemptionDelay();

  /**
   * How long the group may stay below its minimum before it is evicted. Absent means 60 seconds;
   * negative means for ever.
   */
  public abstract @Nullable GoDuration getStalenessGracePeriod();

  /** Whether consolidation may move the pods. Absent means true. Added after API v0.1.1. */
  public abstract @Nullable Boolean getSafeToDisrupt();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link PodGroupSpec}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setMinMember(@Nullable Integer minMember);

    public abstract Builder setMinSubGroup(@Nullable Integer minSubGroup);

    public abstract Builder setQueue(@Nullable String queue);

    public abstract Builder setPriorityClassName(@Nullable String priorityClassName);

    public abstract Builder setPreemptibility(@Nullable Preemptibility preemptibility);

    public abstract Builder setTopologyConstraint(@Nullable TopologyConstraint topologyConstraint);

    @OmitEmpty
    public abstract Builder setSubGroups(List<SubGroup> subGroups);

    public abstract Builder setMarkUnschedulable(@Nullable Boolean markUnschedulable);

    public abstract Builder setSchedulingBackoff(@Nullable Integer schedulingBackoff);

    public abstract Builder setPreemptionDelay(@Nullable GoDuration preemptionDelay);

    public abstract Builder setStalenessGracePeriod(@Nullable GoDuration stalenessGracePeriod);

    public abstract Builder setSafeToDisrupt(@Nullable Boolean safeToDisrupt);

    /** Appends subgroups to those already set. */
    @CanIgnoreReturnValue
    public final Builder addSubGroups(SubGroup... more) {
      return setSubGroups(
          ImmutableList.<SubGroup>builder().addAll(getSubGroups()).add(more).build());
    }

    abstract ImmutableList<SubGroup> getSubGroups();

    public abstract PodGroupSpec build();
  }
}
