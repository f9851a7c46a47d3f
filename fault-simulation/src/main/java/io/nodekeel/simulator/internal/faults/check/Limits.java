package io.nodekeel.simulator.internal.faults.check;

import com.google.common.primitives.Ints;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.Scenario;
import java.time.Instant;
import java.util.Collection;
import java.util.OptionalInt;
import java.util.function.ToIntFunction;

/** Promise 1: the bounds of groups and the limits of the cluster, as last read. */
final class Limits {
  private final Scenario scenario;
  private final Collection<Ledger> ledgers;
  private final Verdict verdict;

  Limits(Scenario scenario, Collection<Ledger> ledgers, Verdict verdict) {
    this.scenario = scenario;
    this.ledgers = ledgers;
    this.verdict = verdict;
  }

  void grown(Ledger group, Errand errand) {
    Pool pool = group.pool();
    verdict.require(
        Check.GROUP_MAXIMUM,
        knownSize(group, errand) <= pool.max(),
        "%s grew to %s of %s",
        pool.id(),
        group.size(),
        pool.max());
    checkCluster("nodes", scenario.maxNodes(), any -> 1, errand);
    checkCluster("GPUs", scenario.maxGpus(), Pool::gpus, errand);
  }

  void shrunk(Ledger group, int size, Errand errand) {
    Pool pool = group.pool();
    verdict.require(
        Check.GROUP_MINIMUM,
        size + errand.by().unseenLoss(pool, lastReadFor(errand)) >= pool.min(),
        "%s shrank to %s of %s",
        pool.id(),
        size,
        pool.min());
  }

  /** How many more nodes the group's maximum and the cluster's limits leave room for. */
  int roomIn(Ledger group, ToIntFunction<Ledger> sizes) {
    int nodes = ledgers.stream().mapToInt(sizes).sum();
    int gpus =
        ledgers.stream().mapToInt(other -> sizes.applyAsInt(other) * other.pool().gpus()).sum();
    return Ints.min(
        Math.min(group.pool().max(), group.capacity()) - sizes.applyAsInt(group),
        scenario.maxNodes().orElse(Integer.MAX_VALUE) - nodes,
        Math.floorDiv(scenario.maxGpus().orElse(Integer.MAX_VALUE) - gpus, group.pool().gpus()));
  }

  private void checkCluster(
      String unit, OptionalInt limit, ToIntFunction<Pool> each, Errand errand) {
    if (limit.isPresent()) {
      int total =
          ledgers.stream()
              .mapToInt(group -> knownSize(group, errand) * each.applyAsInt(group.pool()))
              .sum();
      verdict.require(
          Check.CLUSTER_LIMITS,
          total <= limit.getAsInt(),
          "it grew to %s %s of %s",
          total,
          unit,
          limit.getAsInt());
    }
  }

  /** A group that is not opted in is never read, but all its nodes are there to be seen. */
  private static int knownSize(Ledger group, Errand errand) {
    return group.pool().optedIn()
        ? Math.max(0, group.size() - errand.by().unseenGrowth(group.pool(), lastReadFor(errand)))
        : group.size();
  }

  /** A reading counts from the pass that picks it up, which follows within this time. */
  private static Instant lastReadFor(Errand errand) {
    return errand.begunAt().minusMillis(500);
  }
}
