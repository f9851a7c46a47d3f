package io.nodekeel.benchmarks.live;

import com.google.common.collect.TreeMultiset;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** One autoscaler's run, from its start until the cluster has settled. */
final class BenchmarkRun {
  static final String HEADER =
      """
      | Autoscaler | First order | Settled | In use | Nodes | Rounds | First call, s \
      | Decided, s | Last call, s | Deciding, s | CPU, s | Peak MiB |
      |---|---|---|---|---|---|---|---|---|---|---|---|""";

  /** Longer than either autoscaler waits between deciding and calling the cloud. */
  private static final long QUIET_MILLIS = 2_000;

  private final BenchmarkCluster benchmarkCluster;
  private final AutoscalerProcess autoscaler;
  private final Duration joinInterval;
  private int rounds;
  private int bound;
  private long stirredAt;

  /** With no {@code joinInterval}, the nodes of an order appear together and ready. */
  BenchmarkRun(
      BenchmarkCluster benchmarkCluster, AutoscalerProcess autoscaler, Duration joinInterval) {
    this.joinInterval = joinInterval;
    this.benchmarkCluster = benchmarkCluster;
    this.autoscaler = autoscaler;
  }

  /**
   * Returns the figures, as the cells of a table's row. Unless it {@code settles}, no node joins.
   */
  String run(boolean settles) throws IOException, InterruptedException {
    long decidedAt =
        benchmarkCluster.scenario().shrinks() ? awaitFirstRemoval() : awaitWholeOrder();
    ChildProcess child = autoscaler.child();
    Set<String> firstOrder = autoscaler.cloud().machines();
    Duration cpu = child.cpuTime();
    System.err.println("first order: " + byGroup(firstOrder));
    String settled = settles ? settledFleet() : "| | |";
    return "%.1f | %s | %.1f | %.1f | %.1f | %.3f | %.1f | %.0f"
        .formatted(
            benchmarkCluster.pricePerHour(firstOrder),
            settled,
            (autoscaler.cloud().calls().get(0) - child.startedAt()) / 1e3,
            (decidedAt - child.startedAt()) / 1e3,
            (lastCall() - child.startedAt()) / 1e3,
            passes().stream()
                    .filter(pass -> pass.startedAt() <= decidedAt)
                    .mapToDouble(LoopIteration::millis)
                    .sum()
                / 1e3,
            cpu.toMillis() / 1e3,
            child.peakMib());
  }

  private String settledFleet() throws IOException, InterruptedException {
    settle();
    Set<String> fleet = autoscaler.cloud().machines();
    System.err.println("settled: " + byGroup(fleet));
    return "%.1f | %.1f | %d | %d"
        .formatted(
            benchmarkCluster.pricePerHour(fleet),
            benchmarkCluster.pricePerHour(Set.copyOf(benchmarkCluster.bindings())),
            fleet.size(),
            rounds);
  }

  private long awaitFirstRemoval() throws IOException, InterruptedException {
    Wait.until(
        "a removal begins", () -> !passes().isEmpty() && benchmarkCluster.anyNodeIsBeingRemoved());
    // An earlier time could leave out the very pass that began the removal.
    return System.currentTimeMillis();
  }

  private long awaitWholeOrder() throws IOException, InterruptedException {
    Wait.until("the first order is complete", this::hasStoppedCalling);
    return lastCall();
  }

  /**
   * Registers the machines only once the autoscaler has stopped ordering, as real ones take minutes
   * to boot. Pods that the scheduler then cannot place lead to a further round.
   */
  private void settle() throws IOException, InterruptedException {
    Wait.until(
        "every pod is bound",
        () -> {
          if (!hasStoppedCalling() || !schedulerRests()) {
            return false;
          }
          if (joinInterval.isZero()
              ? benchmarkCluster.register(autoscaler.cloud().machines())
              : benchmarkCluster.registerInTurn(autoscaler.cloud()::machines, joinInterval)) {
            rounds++;
            stirredAt = System.currentTimeMillis();
            return false;
          }
          return bound == benchmarkCluster.scenario().pods().size()
              && !benchmarkCluster.anyNodeIsBeingRemoved();
        });
  }

  private boolean schedulerRests() {
    int now = benchmarkCluster.bindings().size();
    if (now != bound) {
      bound = now;
      stirredAt = System.currentTimeMillis();
    }
    return System.currentTimeMillis() - stirredAt > QUIET_MILLIS;
  }

  /** Whether a pass that began after the last call has ended without another. */
  private boolean hasStoppedCalling() throws IOException, InterruptedException {
    List<LoopIteration> passes = passes();
    long last = lastCall();
    return last > 0
        && System.currentTimeMillis() - last > QUIET_MILLIS
        && passes.stream().anyMatch(pass -> pass.startedAt() > last);
  }

  private List<LoopIteration> passes() throws IOException, InterruptedException {
    autoscaler.child().checkAlive();
    autoscaler.cloud().child().checkAlive();
    return autoscaler.passes();
  }

  private long lastCall() {
    List<Long> calls = autoscaler.cloud().calls();
    return calls.isEmpty() ? 0 : calls.get(calls.size() - 1);
  }

  private static String byGroup(Collection<String> machines) {
    return TreeMultiset.create(machines.stream().map(CloudProcessHandle::groupOf).toList())
        .toString();
  }
}
