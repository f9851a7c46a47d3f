package io.nodekeel.kubernetes.internal.translate;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Pod;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A pod as the planner will see it, except for what depends on the other pods of its node.
 *
 * @param node where it holds room; empty if it is pending, or {@link #UNDECIDED}
 * @param gpuGroups the shared devices that it is on
 * @param deletedAt when its grace period ends, if it is terminating
 * @param until when the passing of time changes it
 */
public record TranslatedPod(
    Pod pod,
    String uid,
    String node,
    ImmutableList<String> gpuGroups,
    @Nullable Instant deletedAt,
    @Nullable Instant until) {
  /**
   * Stands for the node of a pod that its scheduler may have promised room, without saying where.
   */
  public static final String UNDECIDED = "(undecided)";

  /** Whether it is terminating, and no longer worth waiting for. */
  boolean isOverdue() {
    return pod.mobility() == Pod.Mobility.TERMINATING && until == null;
  }

  /** Whether the planner could not tell them apart. */
  public boolean isLike(TranslatedPod other) {
    return traits().equals(other.traits());
  }

  private List<Object> traits() {
    return List.of(
        uid,
        node,
        gpuGroups,
        Optional.ofNullable(deletedAt),
        Optional.ofNullable(until),
        pod.shape(),
        pod.labels(),
        pod.owner(),
        pod.createdAt(),
        pod.priority(),
        pod.mobility(),
        pod.protection(),
        pod.queue(),
        pod.preemptible(),
        pod.gang(),
        pod.podSet(),
        pod.disruptionBudgets(),
        pod.hindrance(),
        pod.scaleUpDelay(),
        pod.gpuCharge(),
        pod.allocations(),
        pod.evictedLast(),
        pod.mayPreempt(),
        pod.schedulerMessage(),
        pod.steerable(),
        pod.nominatedNode(),
        pod.unschedulableSince(),
        pod.spot(),
        pod.scoring(),
        pod.preferences(),
        pod.preferenceTags());
  }
}
