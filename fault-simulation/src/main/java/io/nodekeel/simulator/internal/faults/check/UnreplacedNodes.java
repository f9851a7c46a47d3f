package io.nodekeel.simulator.internal.faults.check;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.simulator.internal.faults.world.Lifecycle;
import io.nodekeel.simulator.internal.faults.world.ModelNode;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.ReplacementCauses.Cause;
import io.nodekeel.simulator.internal.faults.world.Workload;
import io.nodekeel.simulator.internal.faults.world.WorkloadController;
import io.nodekeel.simulator.internal.faults.world.World;
import java.util.List;
import java.util.Optional;

/** Finds the nodes that are due for replacement and that have no documented reason to stay. */
final class UnreplacedNodes {
  /** With more such nodes in a group, repair stops. */
  private static final int MOST_REPAIRS = 3;

  private final World world;
  private final DueTimes dueTimes;
  private final LimitChecks limits;

  UnreplacedNodes(World world, DueTimes dueTimes, LimitChecks limits) {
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
    if (!canReplace(group)
        || !nodes.stream()
            .allMatch(
                node -> node.works() && node.describe().shape().gpus() == node.pool().gpus())) {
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
        .anyMatch(
            pod ->
                wouldNeedSpotUnasked(pod, node)
                    || (dueTimes.deadlineFor(cause).isEmpty()
                        && holdsItsNode(world.cluster().workloads().workOf(pod))));
  }

  /**
   * No Spot node is bought for a gang, so one that runs on Spot may have nowhere to go. Nor has a
   * pod on an on-demand node whose spread leaves it only zones with nothing but Spot.
   */
  private boolean wouldNeedSpotUnasked(Pod pod, ModelNode node) {
    WorkloadController workloads = world.cluster().workloads();
    Workload work = workloads.workOf(pod);
    if (node.pool().spot()) {
      return work.isGang();
    }
    List<Pool> allowed =
        world.scenario().managedPools().stream()
            .filter(pool -> pool.gpus() >= work.gpus())
            .filter(pool -> workloads.scheduler().spreadAllowsSuccessor(pod, work, pool))
            .toList();
    return !allowed.isEmpty() && allowed.stream().allMatch(Pool::spot);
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
