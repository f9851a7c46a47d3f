package io.nodekeel.simulator.internal.faults.check;

import com.google.common.primitives.Ints;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.Scenario;
import java.time.Instant;
import java.util.Collection;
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
            || scenario.maxGpus().isPresent();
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
    return Ints.min(
        Math.min(group.pool().max(), group.capacity()) - sizes.applyAsInt(group),
        scenario.maxNodes().orElse(Integer.MAX_VALUE) - nodes,
        Math.floorDiv(scenario.maxGpus().orElse(Integer.MAX_VALUE) - gpus, group.pool().gpus()));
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
