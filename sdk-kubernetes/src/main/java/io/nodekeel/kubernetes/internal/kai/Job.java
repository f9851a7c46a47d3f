package io.nodekeel.kubernetes.internal.kai;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.LabelRequirement.Operator;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.kubernetes.internal.facts.NodeFacts;
import io.nodekeel.scheduling.constants.KaiDefaults;
import io.nodekeel.scheduling.constants.KaiLabels;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a PodGroup means for its pods. It is a value, so an unchanged one leaves its pods alone.
 *
 * @param guaranteed in a semi-preemptible job, the pods that are not preemptible
 * @param marked whether KAI has found some pod unschedulable. It marks them one by one
 * @param hindrance why none of its pods will be scheduled
 * @param protection why none may be evicted
 * @param gang null if its pods do not depend on each other
 */
public record Job(
    String id,
    String queue,
    int priority,
    boolean preemptible,
    ImmutableSet<String> guaranteed,
    boolean marked,
    @Nullable String hindrance,
    @Nullable String protection,
    ImmutableMap<String, Leaf> leaves,
    @Nullable GangValue gang) {
  /**
   * A subgroup that pods can join.
   *
   * @param nodes the node pool, and the labels of its topologies
   */
  record Leaf(NodeSelector nodes, @Nullable String hindrance) {}

  /** Gives a {@link Gang} the equality of a value. */
  record GangValue(Gang gang) {
    private List<Object> parts() {
      return List.of(
          gang.id(),
          gang.requiredSets(),
          gang.optionalSets(),
          gang.topologyKeys(),
          gang.preferredTopologyKeys(),
          gang.parts(),
          gang.spotAllowed());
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

  /** A job of which nothing is known, so that its pods are neither bought for nor moved. */
  public static Job unknown(String id, String cause) {
    return new Job(
        id,
        "",
        KaiDefaults.POD_GROUP_PRIORITY,
        true,
        ImmutableSet.of(),
        false,
        cause,
        cause,
        ImmutableMap.of(),
        null);
  }

  /** A copy whose pods are neither bought for nor moved. */
  public Job heldBecause(String cause) {
    return new Job(
        id, queue, priority, preemptible, guaranteed, marked, cause, cause, leaves, gang);
  }

  /** The nodes that KAI would consider for a pod of this job. */
  public NodeSelector nodesFor(String leaf, GpuRequest gpus) {
    Leaf joined = leaves.get(leaf);
    NodeSelector nodes = joined == null ? NodeSelector.ANY : joined.nodes;
    if (gpus.devices() == 0) {
      return nodes;
    }
    // In MIG mode no device is shared, and with the mixed strategy none is given whole.
    LabelRequirement mig =
        gpus.shareOf(0) == GpuRequest.WHOLE
            ? new LabelRequirement(NodeFacts.MIG, Operator.NOT_IN, ImmutableSet.of("mixed"))
            : new LabelRequirement(NodeFacts.MIG, Operator.DOES_NOT_EXIST, ImmutableSet.of());
    return nodes.and(NodeSelector.allOf(List.of(mig)));
  }

  /** Why KAI will not schedule a pod of this leaf on any node. */
  public Optional<String> hindranceFor(String leaf) {
    if (hindrance != null) {
      return Optional.of(hindrance);
    }
    Leaf joined = leaves.get(leaf);
    return joined == null
        ? Optional.of(
            "its label " + KaiLabels.SUBGROUP_NAME + " names no leaf subgroup of PodGroup " + id)
        : Optional.ofNullable(joined.hindrance);
  }

  /** Gives a pod its priority, queue and gang. */
  public void enrol(Pod.Builder pod, String podId, String leaf) {
    pod.priority(priority).preemptible(preemptible && !guaranteed.contains(podId));
    if (!queue.isEmpty()) {
      pod.queue(queue);
    }
    if (gang != null && leaves.containsKey(leaf)) {
      pod.gang(gang.gang, leaf);
    }
  }
}
