package io.nodekeel.simulator.internal.faults.check;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.simulator.internal.faults.world.Lifecycle;
import io.nodekeel.simulator.internal.faults.world.ModelNode;
import io.nodekeel.simulator.internal.faults.world.ReplacementCauses.Cause;
import io.nodekeel.simulator.internal.faults.world.Workload;
import io.nodekeel.simulator.internal.faults.world.World;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the nodes that are due for replacement and that have no documented reason to stay. */
final class UnreplacedNodes {
  /** With more such nodes in a group, repair stops. */
  private static final int MOST_REPAIRS = 3;

  private final World world;
  private final Collection<GroupHistory> histories;
  private final DueTimes dueTimes;
  private final LimitChecks limits;

  UnreplacedNodes(
      World world, Collection<GroupHistory> histories, DueTimes dueTimes, LimitChecks limits) {
    this.histories = histories;
    this.world = world;
    this.dueTimes = dueTimes;
    this.limits = limits;
  }

  boolean anyIsDue() {
    return world.cluster().nodes().stream()
        .anyMatch(node -> node.pool().optedIn() && !dueTimes.certainCauses(node).isEmpty());
  }

  boolean isDueForRepair(ModelNode node) {
    return dueTimes.certainCauses(node).contains(Cause.REPAIR);
  }

  Optional<String> find(GroupHistory group) {
    List<ModelNode> nodes =
        world.cluster().nodes().stream()
            .filter(node -> group.snapshot().instances().containsKey(node.providerId()))
            .toList();
    // A node that does not work uses up the budget, which stops a roll to an image that is broken.
    if (!canReplace(group) || !nodes.stream().allMatch(ModelNode::isSound)) {
      return Optional.empty();
    }
    boolean repairs = nodes.stream().filter(this::isDueForRepair).count() <= MOST_REPAIRS;
    return nodes.stream()
        .flatMap(
            node ->
                dueTimes.certainCauses(node).stream()
                    .filter(cause -> (repairs || cause != Cause.REPAIR) && !isHeld(node, cause))
                    .map(cause -> node + " stays, though it is due for " + cause))
        .findFirst();
  }

  private boolean canReplace(GroupHistory group) {
    int room = limits.roomIn(group, GroupHistory::size);
    Lifecycle lifecycle = world.scenario().lifecycle();
    // Promise 1 lets no more go first once the group is a whole budget below its minimum.
    return room > 0
        || (room == 0
            && lifecycle.replaceAtMaximum()
            && group.size() + lifecycle.atOnce() > group.pool().min());
  }

  private boolean isHeld(ModelNode node, Cause cause) {
    if (node.describe().cordoned() && (cause == Cause.DRIFT || cause == Cause.EXPIRY)) {
      return true;
    }
    return node.describe().pods().stream()
        .filter(
            pod ->
                pod.mobility() != Pod.Mobility.NODE_BOUND
                    && pod.mobility() != Pod.Mobility.TERMINATING)
        .map(world.cluster().workloads()::workOf)
        .anyMatch(
            work ->
                hasNowhereToGo(work, node)
                    || (dueTimes.deadlineFor(cause).isEmpty() && holdsItsNode(work)));
  }

  /**
   * No Spot node is bought for a gang, or for a pod that runs on an on-demand node. A pod's spread
   * may also leave it only zones in which no node can be had.
   */
  private boolean hasNowhereToGo(Workload work, ModelNode node) {
    Set<String> zones =
        histories.stream()
            .filter(
                group ->
                    group.pool().equals(node.pool())
                        || (group.pool().optedIn()
                            && group.pool().gpus() >= work.gpus()
                            && (node.pool().spot() || !group.pool().spot())
                            && limits.roomIn(group, GroupHistory::size) > 0))
            .map(group -> group.pool().zone())
            .collect(toImmutableSet());
    return (work.isGang() && node.pool().spot())
        || !world.cluster().workloads().scheduler().spreadAllowsMove(work, node, zones);
  }

  private boolean holdsItsNode(Workload work) {
    // Its successor could lose its place in the queue to a pod that waits.
    boolean mayLoseQuota =
        !work.queue().isEmpty()
            && new PendingDemand(world, world.cluster().truth())
                .work().stream().anyMatch(waiting -> !waiting.queue().isEmpty());
    return work.isGang()
        || work.isProtected()
        || mayLoseQuota
        || world.cluster().truth().disruptionBudgets().getOrDefault(work.name(), 1) == 0;
  }
}
