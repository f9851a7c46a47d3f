package io.nodekeel.simulator.internal.faults;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.simulator.internal.faults.check.CheckResults;
import io.nodekeel.simulator.internal.faults.check.Checker;
import io.nodekeel.simulator.internal.faults.check.ConvergenceChecks;
import io.nodekeel.simulator.internal.faults.world.Cloud;
import io.nodekeel.simulator.internal.faults.world.Fault;
import io.nodekeel.simulator.internal.faults.world.ModelCloud;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.Scenario;
import io.nodekeel.simulator.internal.faults.world.SimulationContext;
import io.nodekeel.simulator.internal.faults.world.World;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Runs one seed: a phase of workloads and faults, then a phase in which the cluster must converge.
 */
public final class Simulation {
  /** How often the checker polls a cloud that reports no events of its own. */
  private static final Duration TICK = Duration.ofSeconds(5);

  private static final Duration POLL = Duration.ofSeconds(30);

  /** A goal has to hold for this long, since a call in flight could still spoil it. */
  private static final Duration MUST_HOLD = Duration.ofMinutes(2);

  private static final Duration GOAL_TIMEOUT = Duration.ofHours(2);

  private static final Duration TEMPLATE_EXPIRY = Duration.ofDays(1);

  /** The default policy goes on closing nodes while it remembers the last six hours' pods. */
  private static final Duration REST_TIMEOUT = Duration.ofHours(8);

  private final World world;
  private final SimulationContext context;
  private final CheckResults results;
  private final Checker checker;
  private final Replicas replicas;
  private final FaultInjector faultInjector;

  private Simulation(World world) {
    this.world = world;
    context = world.context();
    results = new CheckResults(context);
    checker = new Checker(world, results);
    replicas = new Replicas(world, checker, results, this::runFor);
    faultInjector = new FaultInjector(world, checker, replicas);
  }

  /** Runs a seed on the model of a cloud. Seeds share nothing, so they may run side by side. */
  public static Outcome run(long seed) {
    return run(seed, ModelCloud::new);
  }

  /** Runs a seed on the cloud that {@code clouds} opens for it. */
  public static Outcome run(long seed, Function<SimulationContext, Cloud> clouds) {
    SimulationContext context = new SimulationContext(seed);
    try (Cloud cloud = clouds.apply(context)) {
      Simulation simulation = new Simulation(World.draw(context, cloud));
      try {
        simulation.play();
      } finally {
        simulation.replicas.disconnect();
      }
      return new Outcome(
          seed,
          simulation.results.breach(),
          context.injectedFaults(),
          simulation.results.exercised(),
          simulation.world.scenario().describe(),
          context.trace());
    }
  }

  private void play() {
    tick();
    replicas.elect();
    faultInjector.start();
    runFor(Scenario.FAULT_PHASE);
    context.stopFaults();
    world
        .causes()
        .lastNoticeDeadline()
        .filter(context.now()::isBefore)
        .ifPresent(last -> runFor(Duration.between(context.now(), last)));

    // Several odd nodes can teach the engine a wrong node template, which takes a day to expire.
    Duration delay =
        context.injectedFaults().count(Fault.ODD_NODE) > 1 ? TEMPLATE_EXPIRY : Duration.ZERO;
    Duration timeout = GOAL_TIMEOUT.plus(delay);
    if (checker.convergence().hasCapacityLimit()) {
      await(ConvergenceChecks.Goal.SCARCE_MACHINES_SERVE, any -> true, timeout);
      context.log("the cloud has machines again");
      for (Pool pool : world.scenario().managedPools()) {
        world.cloud().setCapacity(pool, Integer.MAX_VALUE);
        checker.setCapacity(pool, Integer.MAX_VALUE);
      }
    }
    if (results.breach().isEmpty() && context.random().chance(0.25)) {
      Pool unreachable = context.random().among(world.scenario().managedPools());
      replicas.setReachable(unreachable, false);
      await(ConvergenceChecks.Goal.OTHERS_SERVE, pool -> !pool.equals(unreachable), timeout);
      replicas.setReachable(unreachable, true);
    }
    await(ConvergenceChecks.Goal.WORK_RUNS, any -> true, timeout);
    if (checker.convergence().hasDueNodes()) {
      await(ConvergenceChecks.Goal.NODES_ARE_REPLACED, any -> true, REST_TIMEOUT.plus(delay));
    }
    if (checker.convergence().hasRefusedWork()) {
      await(ConvergenceChecks.Goal.REFUSED_WORK_IS_FREE, any -> true, REST_TIMEOUT);
    }
    context.after(Duration.ZERO, world.cluster().workloads()::endAll);
    await(ConvergenceChecks.Goal.AT_REST, any -> true, REST_TIMEOUT.plus(delay));
  }

  private void await(ConvergenceChecks.Goal goal, Predicate<Pool> readable, Duration timeout) {
    if (results.breach().isPresent()) {
      return;
    }
    context.log("awaiting %s", goal);
    Instant deadline = context.now().plus(timeout);
    Instant lastUnmet = context.now();
    while (results.breach().isEmpty()
        && lastUnmet.isBefore(deadline)
        && lastUnmet.plus(MUST_HOLD).isAfter(context.now())) {
      runFor(POLL);
      lastUnmet = checker.convergence().isMet(goal, readable) ? lastUnmet : context.now();
    }
    if (!checker.convergence().isMet(goal, readable)) {
      world.cluster().nodes().forEach(node -> logEndState(node.describe()));
    }
    checker.convergence().require(goal, readable);
  }

  private void logEndState(Node node) {
    context.log(
        "node %s ends %s, with %s GPUs, %s, taints %s and pods %s",
        node.name(),
        (node.ready() ? "ready" : "not ready") + (node.cordoned() ? " and cordoned" : ""),
        node.shape().gpus(),
        node.shape().allocatable().extended(),
        node.shape().taints(),
        node.pods());
  }

  /** Also runs within a call that hangs, while the rest of the world goes on. */
  private void runFor(Duration length) {
    Instant end = context.now().plus(length);
    context.after(length, () -> {});
    while (context.now().isBefore(end) && results.breach().isEmpty() && context.time().runNext()) {
      // The engine interrupts a call that is overdue, and that call shares our thread.
      Thread.interrupted();
      checker.step();
    }
  }

  private void tick() {
    context.after(TICK, this::tick);
  }
}
