package io.nodekeel.benchmarks.live;

import com.google.common.collect.TreeMultiset;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** One contender's run, from its start until the cluster has settled. */
final class Heat {
  static final String HEADER =
      """
      | Autoscaler | First order | Settled | In use | Nodes | Rounds | First call, s \
      | Decided, s | Last call, s | Deciding, s | CPU, s | Peak MiB |
      |---|---|---|---|---|---|---|---|---|---|---|---|""";

  /** Longer than either waits between deciding and calling the cloud. */
  private static final long QUIET_MILLIS = 2_000;

  private final Arena arena;
  private final Contender contender;
  private int rounds;
  private int bound;
  private long stirredAt;

  Heat(Arena arena, Contender contender) {
    this.arena = arena;
    this.contender = contender;
  }

  /** Returns the figures, as the cells of a table's row. */
  String run() throws IOException, InterruptedException {
    long decidedAt = arena.scenario().shrinks() ? awaitFirstRemoval() : awaitWholeOrder();
    Set<String> firstOrder = contender.cloud().machines();
    Duration cpu = contender.child().cpuTime();
    settle();
    Set<String> fleet = contender.cloud().machines();
    System.err.println("first order: " + byGroup(firstOrder) + "\nsettled: " + byGroup(fleet));

    Child child = contender.child();
    List<Long> calls = contender.cloud().calls();
    return "%.1f | %.1f | %.1f | %d | %d | %.1f | %.1f | %.1f | %.2f | %.1f | %.0f"
        .formatted(
            arena.pricePerHour(firstOrder),
            arena.pricePerHour(fleet),
            arena.pricePerHour(Set.copyOf(arena.bindings())),
            fleet.size(),
            rounds,
            (calls.get(0) - child.startedAt()) / 1e3,
            (decidedAt - child.startedAt()) / 1e3,
            (lastCall() - child.startedAt()) / 1e3,
            passes().stream()
                    .filter(pass -> pass.startedAt() <= decidedAt)
                    .mapToDouble(Pass::millis)
                    .sum()
                / 1e3,
            cpu.toMillis() / 1e3,
            child.peakMib());
  }

  private long awaitFirstRemoval() throws IOException, InterruptedException {
    Wait.until("a removal begins", () -> !passes().isEmpty() && arena.anyNodeIsBeingRemoved());
    return System.currentTimeMillis() - Wait.STEP_MILLIS;
  }

  private long awaitWholeOrder() throws IOException, InterruptedException {
    Wait.until("the first order is complete", this::hasStoppedCalling);
    return lastCall();
  }

  /**
   * Machines take minutes to boot, so an order is complete before any of it arrives. Here it
   * arrives as soon as it is complete. Pods that the scheduler then strands lead to a further
   * round.
   */
  private void settle() throws IOException, InterruptedException {
    Wait.until(
        "every pod is bound",
        () -> {
          if (!hasStoppedCalling() || !schedulerRests()) {
            return false;
          }
          if (arena.register(contender.cloud().machines())) {
            rounds++;
            stirredAt = System.currentTimeMillis();
            return false;
          }
          return bound == arena.scenario().pods().size() && !arena.anyNodeIsBeingRemoved();
        });
  }

  private boolean schedulerRests() {
    int now = arena.bindings().size();
    if (now != bound) {
      bound = now;
      stirredAt = System.currentTimeMillis();
    }
    return System.currentTimeMillis() - stirredAt > QUIET_MILLIS;
  }

  /** Whether a pass that began after the last call has ended without another. */
  private boolean hasStoppedCalling() throws IOException, InterruptedException {
    List<Pass> passes = passes();
    long last = lastCall();
    return last > 0
        && System.currentTimeMillis() - last > QUIET_MILLIS
        && passes.stream().anyMatch(pass -> pass.startedAt() > last);
  }

  private List<Pass> passes() throws IOException, InterruptedException {
    contender.child().checkAlive();
    contender.cloud().child().checkAlive();
    return contender.passes();
  }

  private long lastCall() {
    List<Long> calls = contender.cloud().calls();
    return calls.isEmpty() ? 0 : calls.get(calls.size() - 1);
  }

  private static String byGroup(Collection<String> machines) {
    return TreeMultiset.create(machines.stream().map(Cloud::groupOf).toList()).toString();
  }
}
