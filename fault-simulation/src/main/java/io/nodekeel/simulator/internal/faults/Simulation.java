package io.nodekeel.simulator.internal.faults;

import io.nodekeel.simulator.internal.faults.check.Checker;
import io.nodekeel.simulator.internal.faults.check.Convergence;
import io.nodekeel.simulator.internal.faults.check.Verdict;
import io.nodekeel.simulator.internal.faults.world.Cloud;
import io.nodekeel.simulator.internal.faults.world.Fault;
import io.nodekeel.simulator.internal.faults.world.ModelCloud;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.Scenario;
import io.nodekeel.simulator.internal.faults.world.Stage;
import io.nodekeel.simulator.internal.faults.world.World;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;
import java.util.function.Predicate;

/** One seed: a storm of work and faults, and then the calm in which the world has to converge. */
public final class Simulation {
  /** A cloud that has no events of its own is looked at this often. */
  private static final Duration TICK = Duration.ofSeconds(5);

  private static final Duration POLL = Duration.ofSeconds(30);

  /** A goal has to hold for this long, since a call in flight could still spoil it. */
  private static final Duration MUST_HOLD = Duration.ofMinutes(2);

  private static final Duration PATIENCE = Duration.ofHours(2);

  private static final Duration LONGEST_BELIEF = Duration.ofDays(1);

  /** The default policy goes on closing nodes while it remembers the last six hours' pods. */
  private static final Duration PATIENCE_FOR_REST = Duration.ofHours(8);

  private final World world;
  private final Stage stage;
  private final Verdict verdict;
  private final Checker checker;
  private final Replicas replicas;
  private final Nemesis nemesis;

  private Simulation(World world) {
    this.world = world;
    stage = world.stage();
    verdict = new Verdict(stage);
    checker = new Checker(world, verdict);
    replicas = new Replicas(world, checker, verdict, this::runFor);
    nemesis = new Nemesis(world, checker, replicas);
  }

  /** Runs a seed on the model of a cloud. Seeds share nothing, so they may run side by side. */
  public static Outcome run(long seed) {
    return run(seed, ModelCloud::new);
  }

  /** Runs a seed on the cloud that {@code clouds} opens for it. */
  public static Outcome run(long seed, Function<Stage, Cloud> clouds) {
    Stage stage = new Stage(seed);
    try (Cloud cloud = clouds.apply(stage)) {
      Simulation simulation = new Simulation(World.draw(stage, cloud));
      try {
        simulation.play();
      } finally {
        simulation.replicas.disconnect();
      }
      return new Outcome(
          seed,
          simulation.verdict.breach(),
          stage.fired(),
          simulation.verdict.exercised(),
          simulation.world.scenario().describe(),
          stage.trace());
    }
  }

  private void play() {
    tick();
    replicas.elect();
    nemesis.start();
    runFor(Scenario.STORM);
    stage.stopFaults();
    // What several odd nodes have taught is unlearned only with time.
    Duration patience =
        stage.fired().count(Fault.ODD_NODE) > 1 ? PATIENCE.plus(LONGEST_BELIEF) : PATIENCE;
    if (checker.convergence().hasCapacityLimit()) {
      await(Convergence.Goal.SCARCE_MACHINES_SERVE, any -> true, patience);
      stage.log("the cloud has machines again");
      for (Pool pool : world.scenario().managedPools()) {
        world.cloud().setCapacity(pool, Integer.MAX_VALUE);
        checker.setCapacity(pool, Integer.MAX_VALUE);
      }
    }
    if (verdict.breach().isEmpty() && stage.dice().chance(0.25)) {
      Pool dark = stage.dice().among(world.scenario().managedPools());
      replicas.setReachable(dark, false);
      await(Convergence.Goal.OTHERS_SERVE, pool -> !pool.equals(dark), patience);
      replicas.setReachable(dark, true);
    }
    await(Convergence.Goal.WORK_RUNS, any -> true, patience);
    if (checker.convergence().hasRefusedWork()) {
      await(Convergence.Goal.REFUSED_WORK_IS_FREE, any -> true, PATIENCE_FOR_REST);
    }
    stage.after(Duration.ZERO, world.cluster().workloads()::endAll);
    await(Convergence.Goal.AT_REST, any -> true, PATIENCE_FOR_REST);
  }

  private void await(Convergence.Goal goal, Predicate<Pool> readable, Duration patience) {
    if (verdict.breach().isPresent()) {
      return;
    }
    stage.log("awaiting %s", goal);
    Instant deadline = stage.now().plus(patience);
    Instant lastUnmet = stage.now();
    while (verdict.breach().isEmpty()
        && lastUnmet.isBefore(deadline)
        && lastUnmet.plus(MUST_HOLD).isAfter(stage.now())) {
      runFor(POLL);
      lastUnmet = checker.convergence().isMet(goal, readable) ? lastUnmet : stage.now();
    }
    checker.convergence().require(goal, readable);
  }

  /** Also runs within a call that hangs, while the rest of the world goes on. */
  private void runFor(Duration length) {
    Instant end = stage.now().plus(length);
    stage.after(length, () -> {});
    while (stage.now().isBefore(end) && verdict.breach().isEmpty() && stage.time().runNext()) {
      // The engine interrupts a call that is overdue, and that call shares our thread.
      Thread.interrupted();
      checker.step();
    }
  }

  private void tick() {
    stage.after(TICK, this::tick);
  }
}
