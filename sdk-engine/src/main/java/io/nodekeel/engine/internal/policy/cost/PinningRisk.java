package io.nodekeel.engine.internal.policy.cost;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Evictions;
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
  private static final Duration HELD_FOR_LONG = Duration.ofHours(12);

  private final Instant now;
  private final Market market;
  private final List<Pod> recentPods;
  private final Map<String, List<PodShape>> threatsByGroup = new HashMap<>();

  PinningRisk(Instant now, Market market, List<Pod> recentPods) {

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

  /** Whether most recent pods could pin the group's nodes. */
  public boolean isCommonIn(GroupView group) {
    return threatsTo(group).size() > LEAST_SHARE * recentPods.size();
  }

  /**
   * The shapes of recent pods that could pin the node. Unless they are common, only a node that is
   * large for the pods which it has is at risk, and only from a scheduler that prefers such nodes.
   */
  public List<PodShape> threatsTo(Bin bin) {
    List<PodShape> threats = threatsTo(bin.group());
    return threats.isEmpty() || isCommonIn(bin.group()) || (areSpread() && isLargeForItsPods(bin))
        ? threats
        : List.of();
  }

  /** Whether most recent pods go to the emptiest node. */
  public boolean areSpread() {
    return 2 * recentPods.stream().filter(pod -> pod.scoring() == Pod.Scoring.SPREAD).count()
        > recentPods.size();
  }

  private boolean isLargeForItsPods(Bin bin) {
    double used =
        bin.view().node().pods().stream()
            .filter(pod -> pod.mobility() != Pod.Mobility.NODE_BOUND)
            .mapToDouble(pod -> market.fairCost(pod.shape()))
            .sum();
    return used * SIZE_RATIO <= market.cost(bin.group(), bin.room().shape());
  }

  /** One for each recent pod that could pin a node of the group; none if it could not shrink. */
  private List<PodShape> threatsTo(GroupView group) {
    return threatsByGroup.computeIfAbsent(group.id(), id -> findThreats(group));
  }

  private List<PodShape> findThreats(GroupView group) {
    if (recentPods.isEmpty()
        || group.template().isEmpty()
        || group.shrinkBlocked().isPresent()
        || group.size() <= group.state().minSize()
        || group.state().capacityType() == CapacityType.RESERVED) {
      return List.of();
    }
    return recentPods.stream()
        .filter(pod -> couldPin(pod, group) && market.suits(group, pod.shape()))
        .map(Pod::shape)
        .toList();
  }
}
