package io.nodekeel.simulator.internal.faults.check;

import com.google.common.primitives.Ints;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.Scenario;
import io.nodekeel.simulator.internal.faults.world.SpendingLimit;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.ToIntFunction;

/** Promise 1: the bounds of groups and the limits of the cluster, as last read. */
final class LimitChecks {
  private final Scenario scenario;
  private final Collection<GroupHistory> histories;
  private final CheckResults results;

  LimitChecks(Scenario scenario, Collection<GroupHistory> histories, CheckResults results) {
    this.scenario = scenario;
    this.histories = histories;
    this.results = results;
  }

  void grown(GroupHistory group, ReplicaTask task) {
    Pool pool = group.pool();
    results.require(
        Check.GROUP_MAXIMUM,
        knownSize(group, task) <= pool.max(),
        "%s grew to %s of %s",
        pool.id(),
        group.size(),
        pool.max());
    checkCluster("nodes", scenario.maxNodes(), any -> 1, task);
    checkCluster("GPUs", scenario.maxGpus(), Pool::gpus, task);
    for (SpendingLimit limit : limitsOn(pool)) {
      int total = total(limit, other -> knownSize(other, task));
      results.require(
          limit.isOnCost() ? Check.COST_LIMITS : Check.MODEL_LIMITS,
          total <= limit.most(),
          "%s grew, which made %s of %s under %s",
          pool.id(),
          total,
          limit.most(),
          limit.key());
    }
  }

  void shrunk(GroupHistory group, int size, ReplicaTask task) {
    Pool pool = group.pool();
    results.require(
        Check.GROUP_MINIMUM,
        size + task.by().unseenLoss(pool, lastReadFor(task)) >= pool.min(),
        "%s shrank to %s of %s",
        pool.id(),
        size,
        pool.min());
  }

  /** By how many nodes this deletion may take the group below its minimum. */
  int allowedShortfall(GroupHistory group, String providerId) {
    boolean mayBeUnableToGrow =
        group.wasAtMaximumLately()
            || scenario.maxNodes().isPresent()
            || scenario.maxGpus().isPresent()
            || !limitsOn(group.pool()).isEmpty();
    return scenario.lifecycle().replaceAtMaximum()
            && mayBeUnableToGrow
            && group.goesFirst(providerId)
        ? scenario.lifecycle().atOnce()
        : 0;
  }

  /** How many more nodes the group's maximum and the cluster's limits leave room for. */
  int roomIn(GroupHistory group, ToIntFunction<GroupHistory> sizes) {
    int nodes = histories.stream().mapToInt(sizes).sum();
    int gpus =
        histories.stream().mapToInt(other -> sizes.applyAsInt(other) * other.pool().gpus()).sum();
    int affordable =
        limitsOn(group.pool()).stream()
            .mapToInt(
                limit ->
                    Math.floorDiv(
                        limit.most() - total(limit, sizes),
                        limit.perNode().getOrDefault(group.pool(), 1)))
            .min()
            .orElse(Integer.MAX_VALUE);
    return Ints.min(
        affordable,
        Math.min(group.pool().max(), group.capacity()) - sizes.applyAsInt(group),
        scenario.maxNodes().orElse(Integer.MAX_VALUE) - nodes,
        Math.floorDiv(scenario.maxGpus().orElse(Integer.MAX_VALUE) - gpus, group.pool().gpus()));
  }

  /** Whether the group shares a cost limit with one that the replica has never read. */
  boolean hasUnknownCost(Pool pool, ReplicaKnowledge replica) {
    return limitsOn(pool).stream()
        .filter(SpendingLimit::isOnCost)
        .anyMatch(limit -> !limit.perNode().keySet().stream().allMatch(replica::hasRead));
  }

  private List<SpendingLimit> limitsOn(Pool pool) {
    return scenario.spendingLimits().stream()
        .filter(limit -> limit.perNode().containsKey(pool))
        .toList();
  }

  private int total(SpendingLimit limit, ToIntFunction<GroupHistory> sizes) {
    return histories.stream()
        .mapToInt(group -> sizes.applyAsInt(group) * limit.perNode().getOrDefault(group.pool(), 0))
        .sum();
  }

  private void checkCluster(
      String unit, OptionalInt limit, ToIntFunction<Pool> each, ReplicaTask task) {
    if (limit.isPresent()) {
      int total =
          histories.stream()
              .mapToInt(group -> knownSize(group, task) * each.applyAsInt(group.pool()))
              .sum();
      results.require(
          Check.CLUSTER_LIMITS,
          total <= limit.getAsInt(),
          "it grew to %s %s of %s",
          total,
          unit,
          limit.getAsInt());
    }
  }

  /** A group that is not opted in is never read, but all its nodes are there to be seen. */
  private static int knownSize(GroupHistory group, ReplicaTask task) {
    return group.pool().optedIn()
        ? Math.max(0, group.size() - task.by().unknownToCallAt(group.pool(), lastReadFor(task)))
        : group.size();
  }

  /** A read takes effect in the next pass, which begins within half a second. */
  private static Instant lastReadFor(ReplicaTask task) {
    return task.begunAt().minusMillis(500);
  }
}
