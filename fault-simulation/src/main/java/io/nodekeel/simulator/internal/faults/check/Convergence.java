package io.nodekeel.simulator.internal.faults.check;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.simulator.internal.faults.world.Cloud;
import io.nodekeel.simulator.internal.faults.world.Host;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.Scheduler;
import io.nodekeel.simulator.internal.faults.world.Work;
import io.nodekeel.simulator.internal.faults.world.World;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Promise 7, and the second half of promise 6: where the world has to come to rest. */
public final class Convergence {
  /** What is awaited once the faults have stopped, in this order. */
  public enum Goal {
    /** One group still cannot be read, and the others serve the work. */
    OTHERS_SERVE,
    /** One group's cloud is still short of machines, and the work runs that they suffice for. */
    SCARCE_MACHINES_SERVE,
    /** The work runs, and every instance is a node. */
    WORK_RUNS,
    /** Some work is refused on every node, and costs nothing. */
    REFUSED_WORK_IS_FREE,
    /** The work has ended, and every group is at its minimum with nodes that work. */
    AT_REST
  }

  /** Long enough for a node to be bought, refused and given back twice. */
  private static final Duration WITHOUT_PURCHASE = Duration.ofMinutes(30);

  private final World world;
  private final Collection<Ledger> ledgers;
  private final List<Briefing> briefings;
  private final Limits limits;
  private final Verdict verdict;

  Convergence(
      World world,
      Collection<Ledger> ledgers,
      List<Briefing> briefings,
      Limits limits,
      Verdict verdict) {
    this.world = world;
    this.briefings = briefings;
    this.ledgers = ledgers;
    this.limits = limits;
    this.verdict = verdict;
  }

  public boolean hasCapacityLimit() {
    return ledgers.stream().anyMatch(Ledger::hasCapacityLimit);
  }

  public boolean hasRefusedWork() {
    return new Demand(world, world.cluster().truth())
        .work().stream().anyMatch(scheduler()::refuses);
  }

  /** Whether the goal holds now. */
  public boolean isMet(Goal goal, Predicate<Pool> readable) {
    return shortfalls(goal, readable).values().stream().allMatch(Optional::isEmpty);
  }

  /** Requires that it does. */
  public void require(Goal goal, Predicate<Pool> readable) {
    shortfalls(goal, readable)
        .forEach(
            (check, shortfall) ->
                verdict.require(check, shortfall.isEmpty(), "%s", shortfall.orElse("")));
  }

  private Map<Check, Optional<String>> shortfalls(Goal goal, Predicate<Pool> readable) {
    List<Ledger> groups =
        ledgers.stream()
            .filter(group -> group.pool().optedIn() && readable.test(group.pool()))
            .toList();
    return switch (goal) {
      case OTHERS_SERVE -> ImmutableMap.of(Check.OTHERS_CARRY_ON, waitingWork(groups));
      case SCARCE_MACHINES_SERVE -> ImmutableMap.of(Check.NO_POD_WAITS, waitingWork(groups));
      case REFUSED_WORK_IS_FREE ->
          ImmutableMap.of(Check.NO_NODE_FOR_REFUSED_PODS, first(groups, this::needlessCost));
      case WORK_RUNS ->
          ImmutableMap.of(
              Check.NO_POD_WAITS, waitingWork(groups),
              Check.NO_LEAKED_INSTANCE, first(groups, this::withoutNode),
              Check.NO_LEFTOVER_TAINT, tainted(Taint.REMOVING::equals));
      case AT_REST ->
          ImmutableMap.of(
              Check.NO_LEFTOVER_TAINT, tainted(any -> true),
              Check.NO_LEAKED_INSTANCE,
                  first(groups, group -> withoutNode(group).or(() -> offMinimum(group))));
    };
  }

  private Optional<String> waitingWork(List<Ledger> groups) {
    Demand demand = new Demand(world, world.cluster().truth());
    return demand.work().stream()
        .filter(work -> demand.isAdmissible(work) && !scheduler().refuses(work))
        .flatMap(
            work ->
                groups.stream()
                    .filter(group -> couldServe(group, work, groups))
                    .map(group -> work + " waits, though " + group.pool().id() + " could serve it"))
        .findFirst();
  }

  /** On new nodes, or on those that we have closed. */
  private boolean couldServe(Ledger group, Work work, List<Ledger> readable) {
    Pool pool = group.pool();
    int places =
        isPinned(group)
            ? 0
            : Math.max(
                    0,
                    limits.roomIn(
                        group,
                        other ->
                            readable.contains(other) || !other.pool().optedIn()
                                ? other.deliverableSize()
                                : sizeAsLastRead(other)))
                * (scheduler().spreadAllowsNewNode(work, pool) ? pool.gpus() / work.gpus() : 0);
    for (Host host : world.cluster().hosts()) {
      Node node = host.describe();
      if (host.pool().equals(pool)
          && host.works()
          && !node.cordoned()
          && node.shape().taints().equals(List.of(Taint.CLOSED))) {
        places += scheduler().placesOn(host, work);
      }
    }
    return work.isGang() ? !pool.spot() && places >= work.gangMinimum() : places > 0;
  }

  private Optional<String> needlessCost(Ledger group) {
    Pool pool = group.pool();
    if (group.boughtSince(world.stage().now().minus(WITHOUT_PURCHASE)) > 0) {
      return Optional.of(pool.id() + " goes on growing");
    }
    List<Host> open =
        world.cluster().hosts().stream()
            .filter(host -> host.pool().equals(pool) && host.works() && !host.describe().cordoned())
            .toList();
    return open.stream()
        .filter(host -> host.isIdle() && open.size() > pool.min())
        .findFirst()
        .map(host -> host + " stays idle");
  }

  private Scheduler scheduler() {
    return world.cluster().workloads().scheduler();
  }

  private int sizeAsLastRead(Ledger unreadable) {
    Briefing leader = briefings.get(briefings.size() - 1);
    return Math.max(
        leader.mostAskedSinceReading(unreadable.pool()),
        unreadable.size() + leader.unseenLoss(unreadable.pool(), world.stage().now()));
  }

  private Optional<String> withoutNode(Ledger group) {
    if (isPinned(group)) {
      return Optional.empty();
    } else if (group.census().instances().size() != group.census().target()) {
      return Optional.of(
          group.pool().id()
              + " has "
              + group.census().instances().size()
              + " instances for a target of "
              + group.census().target());
    }
    return group.census().instances().keySet().stream()
        .filter(id -> world.cluster().hostOf(id).isEmpty())
        .findFirst()
        .map(id -> Host.nameOf(id) + " has no node");
  }

  private Optional<String> offMinimum(Ledger group) {
    Pool pool = group.pool();
    if (isPinned(group)) {
      return Optional.empty();
    } else if (group.size() != pool.min()) {
      return Optional.of(
          pool.id() + " stays at " + group.size() + ", and its minimum is " + pool.min());
    }
    return world.cluster().hosts().stream()
        .filter(host -> host.pool().equals(pool) && !host.works() && !isInOthersHands(host, group))
        .findFirst()
        .map(host -> host + " does not work");
  }

  /**
   * A group that may neither shrink nor grow cannot trade a bad instance without breaking promise
   * 1.
   */
  private boolean isPinned(Ledger group) {
    return group.size() <= group.pool().min() && limits.roomIn(group, Ledger::size) <= 0;
  }

  /** Whoever cordons a running machine may be repairing it. */
  private static boolean isInOthersHands(Host host, Ledger group) {
    return host.describe().cordoned()
        && group.census().instances().get(host.providerId()) == Cloud.State.UP;
  }

  private Optional<String> tainted(Predicate<Taint> leftover) {
    return world.cluster().hosts().stream()
        .filter(host -> host.pool().optedIn() && host.ownTaint().filter(leftover).isPresent())
        .findFirst()
        .map(host -> host + " keeps " + host.ownTaint().orElseThrow());
  }

  private static Optional<String> first(
      List<Ledger> groups, Function<Ledger, Optional<String>> shortfall) {
    return groups.stream().flatMap(group -> shortfall.apply(group).stream()).findFirst();
  }
}
