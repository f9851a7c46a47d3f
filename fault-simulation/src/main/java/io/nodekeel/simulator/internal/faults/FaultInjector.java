package io.nodekeel.simulator.internal.faults;

import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.simulator.internal.faults.check.Checker;
import io.nodekeel.simulator.internal.faults.world.Cloud;
import io.nodekeel.simulator.internal.faults.world.Fault;
import io.nodekeel.simulator.internal.faults.world.ModelNode;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.Scenario;
import io.nodekeel.simulator.internal.faults.world.SeededRandom;
import io.nodekeel.simulator.internal.faults.world.SimulationContext;
import io.nodekeel.simulator.internal.faults.world.Workload;
import io.nodekeel.simulator.internal.faults.world.World;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Injects the faults that are not tied to a call, such as stockouts. Each one ends by itself. */
final class FaultInjector {
  private static final Taint FOREIGN =
      new Taint("example.com/maintenance", "", Taint.Effect.NO_SCHEDULE);

  /** The chance of a fault in each round, which gives about two of that kind in the fault phase. */
  private static final double USUAL = 0.02;

  private final World world;
  private final SimulationContext context;
  private final SeededRandom random;
  private final Checker checker;
  private final Replicas replicas;
  private final LifecycleInjector lifecycle;
  private final Set<Pool> inShortage = new HashSet<>();
  private boolean disturbing;
  private boolean clockIsOff;

  FaultInjector(World world, Checker checker, Replicas replicas) {
    this.world = world;
    this.checker = checker;
    this.replicas = replicas;
    context = world.context();
    random = context.random();
    lifecycle = new LifecycleInjector(world, checker);
  }

  void start() {
    if (context.time().elapsed().compareTo(Scenario.FAULT_PHASE) < 0) {
      Pool pool = random.among(world.scenario().managedPools());
      injectCloudFaults(pool);
      lifecycle.inject(pool);
      injectCallFaults();
      injectClusterFaults();
      injectProcessFaults();
      context.after(random.seconds(1, 35), this::start);
    }
  }

  private void injectCloudFaults(Pool pool) {
    shortage(Fault.LOUD_STOCKOUT, pool, Cloud.Supply.STOCKOUT);
    shortage(Fault.SILENT_STOCKOUT, pool, Cloud.Supply.SILENT_STOCKOUT);
    shortage(Fault.QUOTA_EXHAUSTED, pool, Cloud.Supply.NO_QUOTA);
    if (!checker.convergence().hasCapacityLimit()
        && context.shouldInject(Fault.PARTIAL_CAPACITY, USUAL / 2)) {
      int machines = Math.max(pool.min(), pool.max() - random.between(1, 3));
      if (world.cloud().setCapacity(pool, machines)) {
        context.recordFault(Fault.PARTIAL_CAPACITY, pool.id() + " has " + machines + " machines");
        checker.setCapacity(pool, machines);
        if (pool.atomic()) {
          // A shortage matters to such a group only if more separate jobs wait than it has machines
          // for.
          world.cluster().workloads().submit(Workload.burst(pool, context.time().elapsed()));
        }
      }
    }
    if (context.maybeInject(Fault.GROUP_OUTAGE, USUAL / 2, pool.id())) {
      replicas.setReachable(pool, false);
      context.after(random.seconds(20, 400), () -> replicas.setReachable(pool, true));
    }
    if (context.shouldInject(Fault.FOREIGN_RESIZE, USUAL)) {
      int target =
          Ints.constrainToRange(
              world.cloud().snapshot(pool).target() + random.among(List.of(-2, -1, 1, 2)),
              0,
              pool.max() + 1);
      checker.outsider(
          pool,
          () -> {
            if (world.cloud().resize(pool, target)) {
              context.recordFault(Fault.FOREIGN_RESIZE, pool.id() + " to " + target);
            }
          });
    }
    if (pool.spot() && context.shouldInject(Fault.SPOT_PREEMPTION, 4 * USUAL)) {
      random
          .any(
              Maps.filterValues(world.cloud().snapshot(pool).instances(), Cloud.State.UP::equals)
                  .keySet()
                  .stream())
          .ifPresent(
              providerId -> {
                context.recordFault(Fault.SPOT_PREEMPTION, ModelNode.nameOf(providerId));

                world.causes().preempted(providerId);
                checker.outsider(pool, () -> world.cloud().preempt(pool, providerId));
              });
    }
  }

  private void shortage(Fault fault, Pool pool, Cloud.Supply supply) {
    if (!inShortage.contains(pool) && context.maybeInject(fault, USUAL / 2, pool.id())) {
      Duration length = random.seconds(60, 720);
      inShortage.add(pool);
      checker.disturbed(pool, length);
      world.cloud().setSupply(pool, supply);
      context.after(
          length,
          () -> {
            context.log("the shortage in %s ends", pool.id());
            inShortage.remove(pool);
            world.cloud().setSupply(pool, Cloud.Supply.NORMAL);
          });
    }
  }

  private void injectCallFaults() {
    // Providers state how far a listing may lag without saying so; the least allows 15 s.
    disturb(Fault.STALE_LISTING, 8 * USUAL, 14);
    disturb(Fault.PARTIAL_LISTING, USUAL, 480);
    disturb(Fault.LATE_EFFECT, USUAL, 480);
    disturb(Fault.THROTTLING, USUAL, 120);
    disturb(Fault.LOST_REPLY, USUAL, 240);
  }

  private void disturb(Fault fault, double chance, int longestSeconds) {
    if (!disturbing && context.shouldInject(fault, chance) && world.cloud().disturb(fault)) {
      Duration length = random.seconds(longestSeconds / 4.0, longestSeconds);
      context.recordFault(fault, "for " + length.toSeconds() + " s");
      disturbing = true;
      context.after(
          length,
          () -> {
            disturbing = false;
            world.cloud().calm();
          });
    }
  }

  private void injectClusterFaults() {
    if (context.shouldInject(Fault.LATE_WATCH, 2 * USUAL)) {
      Duration length = random.seconds(5, 150);
      context.recordFault(Fault.LATE_WATCH, "for " + length.toSeconds() + " s");
      world.cluster().watch().stall(length);
    }
    onNode(
        Fault.NODE_NOT_READY,
        USUAL,
        ModelNode::works,
        node -> {
          node.setReachable(false);
          context.after(random.seconds(20, 480), () -> node.setReachable(true));
        });
    onNode(
        Fault.FOREIGN_TAINT,
        USUAL,
        ModelNode::works,
        node -> {
          boolean cordon = random.chance(0.5);
          if (cordon) {
            node.setCordoned(true);
          } else {
            node.taint(FOREIGN);
          }
          if (random.chance(0.5)) {
            context.after(
                random.seconds(30, 600),
                cordon ? () -> node.setCordoned(false) : () -> node.untaint(FOREIGN.key()));
          }
        });
    onNode(
        Fault.ODD_NODE,
        USUAL / 2,
        node -> node.pool().optedIn() && node.works() && node.isIdle(),
        ModelNode::splitGpus);
    // This fault happens at most once, so that the scheduler accepts any node bought after it.
    if (!context.injectedFaults().contains(Fault.REFUSED_NODES)
        && context.maybeInject(Fault.REFUSED_NODES, USUAL / 2, "all that have started")) {
      world.cluster().nodes().stream().filter(ModelNode::hasStarted).forEach(ModelNode::refuse);
    }
    onNode(
        Fault.TAINT_REMOVED,
        8 * USUAL,
        node -> node.ownTaint().isPresent(),
        node -> {
          node.untaint(Taint.OWN_KEY);
          checker.reopenedByAnother(node);
        });
  }

  private void onNode(
      Fault fault, double chance, Predicate<ModelNode> eligible, Consumer<ModelNode> action) {
    if (context.shouldInject(fault, chance)) {
      random
          .any(world.cluster().nodes().stream().filter(eligible))
          .ifPresent(
              node -> {
                context.recordFault(fault, node);
                action.accept(node);
              });
    }
  }

  private void injectProcessFaults() {
    replicas
        .leader()
        .filter(any -> context.shouldInject(Fault.CRASH, USUAL))
        .ifPresent(replicas::crash);
    replicas
        .leader()
        .filter(any -> context.shouldInject(Fault.DEPOSED_LEADER, USUAL / 2))
        .ifPresent(replicas::depose);
    if (!clockIsOff && context.shouldInject(Fault.CLOCK_JUMP, USUAL)) {
      Duration error =
          random
              .seconds(5, random.among(List.of(80, 1800)))
              .multipliedBy(random.among(List.of(-1, 1)));
      context.recordFault(Fault.CLOCK_JUMP, "by " + error.toSeconds() + " s");
      clockIsOff = true;
      context.setClockError(error);
      context.after(
          random.seconds(30, 480),
          () -> {
            context.log("the clock is set right");
            clockIsOff = false;
            context.setClockError(Duration.ZERO);
          });
    }
  }
}
