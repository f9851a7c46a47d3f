package io.nodekeel.engine.internal.policy.cost;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.NodeSummary;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Judges whether a small pod that cannot be evicted is likely to keep a large node from being
 * removed.
 */
public final class PinningRisk {
  /** A node is large for a pod if one that costs this many times less would take it. */
  private static final double SIZE_RATIO = 3;

  /** A group is at risk if more than this share of recent pods could pin its nodes. */
  private static final double LEAST_SHARE = 0.5;

  /** A pod that has run for this long tends to run on, so the room beside it costs nothing. */
  private static final Duration HELD_FOR_LONG = Duration.ofHours(6);

  private final ClusterSnapshot snapshot;
  private final Instant now;
  private final Market market;
  private final List<Pod> recentPods;
  private final Map<String, List<PodShape>> shapesByGroup = new HashMap<>();

  PinningRisk(ClusterSnapshot snapshot, Instant now, Market market, List<Pod> recentPods) {
    this.snapshot = snapshot;
    this.now = now;
    this.market = market;
    this.recentPods = recentPods;
  }

  /** Whether the pod could pin a node of the group, where a much smaller one would do. */
  public boolean couldPin(Pod pod, GroupView group) {
    return Evictions.holdsItsNode(pod)
        && group
            .template()
            .filter(shape -> market.soloCost(pod) * SIZE_RATIO <= market.cost(group, shape))
            .isPresent();
  }

  /** Whether it could also outlast the pods that have held such a node since {@code heldSince}. */
  public boolean couldProlong(Pod pod, GroupView group, Instant heldSince) {
    return heldSince.isAfter(now.minus(HELD_FOR_LONG)) && couldPin(pod, group);
  }

  /**
   * The shapes of recent pods that could pin the group's nodes; none unless they are common and the
   * group could shrink.
   */
  public List<PodShape> threatsTo(GroupView group) {
    return shapesByGroup.computeIfAbsent(group.id(), id -> findThreats(group));
  }

  private List<PodShape> findThreats(GroupView group) {
    if (recentPods.isEmpty()
        || group.template().isEmpty()
        || group.shrinkBlocked().isPresent()
        || group.size() <= group.state().minSize()
        || group.state().capacityType() == CapacityType.RESERVED) {
      return List.of();
    }
    List<PodShape> threats =
        recentPods.stream()
            .filter(pod -> couldPin(pod, group) && market.suits(group, pod.shape()))
            .map(Pod::shape)
            .toList();
    return threats.size() > LEAST_SHARE * recentPods.size() && !schedulerMayPreempt()
        ? threats.stream().distinct().toList()
        : List.of();
  }

  /**
   * Such a scheduler, seeing no open room, would evict running work rather than wait for a closed
   * node.
   */
  private boolean schedulerMayPreempt() {
    int highest = recentPods.stream().mapToInt(Pod::priority).max().orElse(Integer.MIN_VALUE);
    return !snapshot.cluster().queues().isEmpty()
        || snapshot.nodes().stream()
            .anyMatch(view -> NodeSummary.of(view).lowestPriority() < highest);
  }
}
