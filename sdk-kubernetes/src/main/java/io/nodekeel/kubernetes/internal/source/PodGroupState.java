package io.nodekeel.kubernetes.internal.source;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Pod.Spot;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * What a pod group means for its pods, in terms of no particular scheduler. It is a value, so the
 * pods of an unchanged group are not translated again.
 *
 * @param queue empty if there is none
 * @param priority empty if each pod keeps its own
 * @param guaranteed the pods that are not preemptible although the group is
 * @param unschedulable whether pods that the scheduler has not marked yet count as pending too
 * @param hindrance why none of its pods will be scheduled
 * @param protection why none of its pods may be evicted
 * @param unknownPodSet the hindrance of a pod that joins none of {@code podSets}
 * @param notBefore until when nothing is bought for its pods, since more may be on their way
 * @param spot what the group itself says of Spot nodes
 * @param gang null if its pods do not depend on each other
 */
public record PodGroupState(
    String queue,
    OptionalInt priority,
    boolean preemptible,
    ImmutableSet<String> guaranteed,
    boolean unschedulable,
    @Nullable String hindrance,
    @Nullable String protection,
    ImmutableMap<String, PodSet> podSets,
    String unknownPodSet,
    @Nullable Instant notBefore,
    Spot spot,
    @Nullable GangValue gang) {
  /**
   * A part of the group that pods can join.
   *
   * @param nodes those that the scheduler considers for its pods
   * @param hindrance why its pods will not be scheduled yet
   */
  public record PodSet(NodeSelector nodes, @Nullable String hindrance) {
    public static final PodSet UNCONSTRAINED = new PodSet(NodeSelector.ANY, null);
  }

  /** Compares a {@link Gang} by value. */
  public record GangValue(Gang gang) {
    private List<Object> parts() {
      return List.of(
          gang.id(),
          gang.requiredSets(),
          gang.optionalSets(),
          gang.topologyKeys(),
          gang.preferredTopologyKeys(),
          gang.parts(),
          gang.spotAllowed(),
          gang.domainChecks(),
          gang.podOrder());
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof GangValue that && parts().equals(that.parts());
    }

    @Override
    public int hashCode() {
      return parts().hashCode();
    }
  }

  /** Starts a preemptible group with the default pod set, no queue and no gang. */
  public static Builder builder() {
    return new Builder();
  }

  /** A group of which nothing is known, so that its pods are neither bought for nor moved. */
  public static PodGroupState held(String cause) {
    return builder().build().heldBecause(cause);
  }

  /** A copy whose pods are neither bought for nor moved. */
  public PodGroupState heldBecause(String cause) {
    return new PodGroupState(
        queue,
        priority,
        preemptible,
        guaranteed,
        unschedulable,
        cause,
        cause,
        podSets,
        unknownPodSet,
        notBefore,
        spot,
        gang);
  }

  public NodeSelector nodesFor(String podSet) {
    return podSets.getOrDefault(podSet, PodSet.UNCONSTRAINED).nodes();
  }

  /** Why the scheduler will not place a pod of this set on any node. */
  public Optional<String> hindranceFor(String podSet) {
    if (hindrance != null) {
      return Optional.of(hindrance);
    }
    PodSet joined = podSets.get(podSet);
    return Optional.ofNullable(joined == null ? unknownPodSet : joined.hindrance);
  }

  /** The group's word stands for its pods', except that each may forbid Spot for itself. */
  public Spot spotFor(Spot own) {
    return spot == Spot.UNSTATED || own == Spot.FORBIDDEN ? own : spot;
  }

  /** Gives a pod its priority, queue and gang. */
  public void applyTo(Pod.Builder pod, String podId, String podSet) {
    priority.ifPresent(pod::priority);
    pod.preemptible(preemptible && !guaranteed.contains(podId));
    if (!queue.isEmpty()) {
      pod.queue(queue);
    }
    if (gang != null && podSets.containsKey(podSet)) {
      pod.gang(gang.gang, podSet);
    }
  }

  /** Not thread-safe. */
  public static final class Builder {
    private String queue = "";
    private OptionalInt priority = OptionalInt.empty();
    private boolean preemptible = true;
    private ImmutableSet<String> guaranteed = ImmutableSet.of();
    private boolean unschedulable;
    private @Nullable String hindrance;
    private @Nullable String protection;
    private ImmutableMap<String, PodSet> podSets =
        ImmutableMap.of(Gang.DEFAULT_POD_SET, PodSet.UNCONSTRAINED);
    private String unknownPodSet = "it is in none of the pod sets of its group";
    private @Nullable Instant notBefore;
    private Spot spot = Spot.UNSTATED;
    private @Nullable GangValue gang;

    private Builder() {}

    public Builder queue(String queue) {
      this.queue = queue;
      return this;
    }

    public Builder priority(int priority) {
      this.priority = OptionalInt.of(priority);
      return this;
    }

    public Builder preemptible(boolean preemptible) {
      this.preemptible = preemptible;
      return this;
    }

    public Builder guaranteed(ImmutableSet<String> guaranteed) {
      this.guaranteed = guaranteed;
      return this;
    }

    public Builder unschedulable(boolean unschedulable) {
      this.unschedulable = unschedulable;
      return this;
    }

    public Builder hindrance(@Nullable String hindrance) {
      this.hindrance = hindrance;
      return this;
    }

    public Builder protection(@Nullable String protection) {
      this.protection = protection;
      return this;
    }

    public Builder podSets(ImmutableMap<String, PodSet> podSets) {
      this.podSets = podSets;
      return this;
    }

    /** Pod sets that may use any node. */
    public Builder podSets(Collection<String> names) {
      return podSets(Maps.toMap(names, name -> PodSet.UNCONSTRAINED));
    }

    public Builder notBefore(Instant notBefore) {
      this.notBefore = notBefore;
      return this;
    }

    public Builder spot(Spot spot) {
      this.spot = spot;
      return this;
    }

    public Builder unknownPodSet(String unknownPodSet) {
      this.unknownPodSet = unknownPodSet;
      return this;
    }

    /** The gang's ID must be unique across all sources. */
    public Builder gang(Gang gang) {
      this.gang = new GangValue(gang);
      return this;
    }

    public PodGroupState build() {
      return new PodGroupState(
          queue,
          priority,
          preemptible,
          guaranteed,
          unschedulable,
          hindrance,
          protection,
          podSets,
          unknownPodSet,
          notBefore,
          spot,
          gang);
    }
  }
}
