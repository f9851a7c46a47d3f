package io.nodekeel.simulator.internal.faults;

import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.simulator.internal.faults.check.Checker;
import io.nodekeel.simulator.internal.faults.world.Cloud;
import io.nodekeel.simulator.internal.faults.world.Dice;
import io.nodekeel.simulator.internal.faults.world.Fault;
import io.nodekeel.simulator.internal.faults.world.Host;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.Scenario;
import io.nodekeel.simulator.internal.faults.world.Stage;
import io.nodekeel.simulator.internal.faults.world.World;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Deals the faults that do not ride on a call. Each one that lasts ends by itself. */
final class Nemesis {
  private static final Taint FOREIGN =
      new Taint("example.com/maintenance", "", Taint.Effect.NO_SCHEDULE);

  /** The chance of a fault in each round, for about two in a storm. */
  private static final double USUAL = 0.02;

  private final World world;
  private final Stage stage;
  private final Dice dice;
  private final Checker checker;
  private final Replicas replicas;
  private final Set<Pool> inShortage = new HashSet<>();
  private boolean disturbing;
  private boolean clockIsOff;

  Nemesis(World world, Checker checker, Replicas replicas) {
    this.world = world;
    this.checker = checker;
    this.replicas = replicas;
    stage = world.stage();
    dice = stage.dice();
  }

  void start() {
    if (stage.time().elapsed().compareTo(Scenario.STORM) < 0) {
      Pool pool = dice.among(world.scenario().managedPools());
      troubleCloud(pool);
      troubleCalls();
      troubleCluster();
      troubleHost();
      stage.after(dice.seconds(1, 35), this::start);
    }
  }

  private void troubleCloud(Pool pool) {
    shortage(Fault.LOUD_STOCKOUT, pool, Cloud.Supply.STOCKOUT);
    shortage(Fault.SILENT_STOCKOUT, pool, Cloud.Supply.SILENT_STOCKOUT);
    shortage(Fault.QUOTA_EXHAUSTED, pool, Cloud.Supply.NO_QUOTA);
    if (!checker.convergence().hasCapacityLimit()
        && stage.tempts(Fault.PARTIAL_CAPACITY, USUAL / 2)) {
      int machines = Math.max(pool.min(), pool.max() - dice.between(1, 3));
      if (world.cloud().setCapacity(pool, machines)) {
        stage.fire(Fault.PARTIAL_CAPACITY, pool.id() + " has " + machines + " machines");
        checker.setCapacity(pool, machines);
      }
    }
    if (stage.strikes(Fault.GROUP_OUTAGE, USUAL / 2, pool.id())) {
      replicas.setReachable(pool, false);
      stage.after(dice.seconds(20, 400), () -> replicas.setReachable(pool, true));
    }
    if (stage.tempts(Fault.FOREIGN_RESIZE, USUAL)) {
      int target =
          Ints.constrainToRange(
              world.cloud().census(pool).target() + dice.among(List.of(-2, -1, 1, 2)),
              0,
              pool.max() + 1);
      checker.outsider(
          pool,
          () -> {
            if (world.cloud().resize(pool, target)) {
              stage.fire(Fault.FOREIGN_RESIZE, pool.id() + " to " + target);
            }
          });
    }
    if (pool.spot() && stage.tempts(Fault.SPOT_PREEMPTION, 4 * USUAL)) {
      dice.any(
              Maps.filterValues(world.cloud().census(pool).instances(), Cloud.State.UP::equals)
                  .keySet()
                  .stream())
          .ifPresent(
              providerId -> {
                stage.fire(Fault.SPOT_PREEMPTION, Host.nameOf(providerId));

                checker.outsider(pool, () -> world.cloud().preempt(pool, providerId));
              });
    }
  }

  private void shortage(Fault fault, Pool pool, Cloud.Supply supply) {
    if (!inShortage.contains(pool) && stage.strikes(fault, USUAL / 2, pool.id())) {
      Duration length = dice.seconds(60, 720);
      inShortage.add(pool);
      checker.disturbed(pool, length);
      world.cloud().setSupply(pool, supply);
      stage.after(
          length,
          () -> {
            stage.log("the shortage in %s ends", pool.id());
            inShortage.remove(pool);
            world.cloud().setSupply(pool, Cloud.Supply.NORMAL);
          });
    }
  }

  private void troubleCalls() {
    // Providers state how far a listing may lag without saying so; the least allows 15 s.
    disturb(Fault.STALE_LISTING, 8 * USUAL, 14);
    disturb(Fault.PARTIAL_LISTING, USUAL, 480);
    disturb(Fault.LATE_EFFECT, USUAL, 480);
    disturb(Fault.THROTTLING, USUAL, 120);
    disturb(Fault.LOST_REPLY, USUAL, 240);
  }

  private void disturb(Fault fault, double chance, int longestSeconds) {
    if (!disturbing && stage.tempts(fault, chance) && world.cloud().disturb(fault)) {
      Duration length = dice.seconds(longestSeconds / 4.0, longestSeconds);
      stage.fire(fault, "for " + length.toSeconds() + " s");
      disturbing = true;
      stage.after(
          length,
          () -> {
            disturbing = false;
            world.cloud().calm();
          });
    }
  }

  private void troubleCluster() {
    if (stage.tempts(Fault.LATE_WATCH, 2 * USUAL)) {
      Duration length = dice.seconds(5, 150);
      stage.fire(Fault.LATE_WATCH, "for " + length.toSeconds() + " s");
      world.cluster().watch().stall(length);
    }
    onNode(
        Fault.NODE_NOT_READY,
        USUAL,
        Host::works,
        host -> {
          host.setReachable(false);
          stage.after(dice.seconds(20, 480), () -> host.setReachable(true));
        });
    onNode(
        Fault.FOREIGN_TAINT,
        USUAL,
        Host::works,
        host -> {
          boolean cordon = dice.chance(0.5);
          if (cordon) {
            host.setCordoned(true);
          } else {
            host.taint(FOREIGN);
          }
          if (dice.chance(0.5)) {
            stage.after(
                dice.seconds(30, 600),
                cordon ? () -> host.setCordoned(false) : () -> host.untaint(FOREIGN.key()));
          }
        });
    onNode(
        Fault.ODD_NODE,
        USUAL / 2,
        host -> host.pool().optedIn() && host.works() && host.isIdle(),
        Host::splitGpus);
    // It strikes once, so that a new node always helps.
    if (!stage.fired().contains(Fault.REFUSED_NODES)
        && stage.strikes(Fault.REFUSED_NODES, USUAL / 2, "all that have started")) {
      world.cluster().hosts().stream().filter(Host::hasStarted).forEach(Host::refuse);
    }
    onNode(
        Fault.TAINT_REMOVED,
        8 * USUAL,
        host -> host.ownTaint().isPresent(),
        host -> {
          host.untaint(Taint.OWN_KEY);
          checker.reopenedByAnother(host);
        });
  }

  private void onNode(Fault fault, double chance, Predicate<Host> eligible, Consumer<Host> action) {
    if (stage.tempts(fault, chance)) {
      dice.any(world.cluster().hosts().stream().filter(eligible))
          .ifPresent(
              host -> {
                stage.fire(fault, host);
                action.accept(host);
              });
    }
  }

  private void troubleHost() {
    replicas.leader().filter(any -> stage.tempts(Fault.CRASH, USUAL)).ifPresent(replicas::crash);
    replicas
        .leader()
        .filter(any -> stage.tempts(Fault.DEPOSED_LEADER, USUAL / 2))
        .ifPresent(replicas::depose);
    if (!clockIsOff && stage.tempts(Fault.CLOCK_JUMP, USUAL)) {
      Duration error =
          dice.seconds(5, dice.among(List.of(80, 1800))).multipliedBy(dice.among(List.of(-1, 1)));
      stage.fire(Fault.CLOCK_JUMP, "by " + error.toSeconds() + " s");
      clockIsOff = true;
      stage.setClockError(error);
      stage.after(
          dice.seconds(30, 480),
          () -> {
            stage.log("the clock is set right");
            clockIsOff = false;
            stage.setClockError(Duration.ZERO);
          });
    }
  }
}
