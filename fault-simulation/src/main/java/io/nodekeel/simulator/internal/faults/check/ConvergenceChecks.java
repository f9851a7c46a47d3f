package io.nodekeel.simulator.internal.faults.check;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.simulator.internal.faults.world.Cloud;
import io.nodekeel.simulator.internal.faults.world.ModelNode;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.Scheduler;
import io.nodekeel.simulator.internal.faults.world.Workload;
import io.nodekeel.simulator.internal.faults.world.World;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;

/** Checks promise 7 and the second half of promise 6: the state to reach once the faults stop. */
public final class ConvergenceChecks {
  /** What is awaited once the faults have stopped, in this order. */
  public enum Goal {
    /** One group still cannot be read, and the others serve the work. */
    OTHERS_SERVE,
    /** One group's cloud is still short of machines, and all work that fits those machines runs. */
    SCARCE_MACHINES_SERVE,
    /** The work runs, and every instance is a node. */
    WORK_RUNS,
    /** The work still runs, and the nodes that are due have been replaced. */
    NODES_ARE_REPLACED,
    /** Some work is refused on every node, and costs nothing. */
    REFUSED_WORK_IS_FREE,
    /** The work has ended, and every group is at its minimum with nodes that work. */
    AT_REST
  }

  /** Long enough for a node to be bought, refused and given back twice. */
  private static final Duration WITHOUT_PURCHASE = Duration.ofMinutes(30);

  private final World world;
  private final Collection<GroupHistory> histories;
  private final List<ReplicaKnowledge> knowledgeByReplica;
  private final LimitChecks limits;
  private final UnreplacedNodes unreplaced;
  private final CheckResults results;

  ConvergenceChecks(
      World world,
      Collection<GroupHistory> histories,
      List<ReplicaKnowledge> knowledgeByReplica,
      LimitChecks limits,
      DueTimes dueTimes,
      CheckResults results) {
    unreplaced = new UnreplacedNodes(world, histories, dueTimes, limits);
    this.world = world;
    this.knowledgeByReplica = knowledgeByReplica;
    this.histories = histories;
    this.limits = limits;
    this.results = results;
  }

  public boolean hasCapacityLimit() {
    return histories.stream().anyMatch(GroupHistory::hasCapacityLimit);
  }

  public boolean hasDueNodes() {
    return unreplaced.anyIsDue();
  }

  public boolean hasRefusedWork() {
    return new PendingDemand(world, world.cluster().truth())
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
                results.require(check, shortfall.isEmpty(), "%s", shortfall.orElse("")));
  }

  private Map<Check, Optional<String>> shortfalls(Goal goal, Predicate<Pool> readable) {
    List<GroupHistory> groups =
        histories.stream()
            .filter(group -> group.pool().optedIn() && readable.test(group.pool()))
            .toList();
    return switch (goal) {
      case OTHERS_SERVE -> ImmutableMap.of(Check.OTHERS_CARRY_ON, waitingWork(groups));
      case SCARCE_MACHINES_SERVE -> ImmutableMap.of(Check.NO_POD_WAITS, waitingWork(groups));
      case NODES_ARE_REPLACED ->
          ImmutableMap.of(
              Check.REPLACED_IN_THE_END,
              first(groups, unreplaced::find),
              Check.NO_POD_WAITS,
              waitingWork(groups));
      case REFUSED_WORK_IS_FREE ->
          ImmutableMap.of(
              Check.NO_LEFTOVER_NOMINATION,
              world.cluster().workloads().nominations().any(),
              Check.NO_NODE_FOR_REFUSED_PODS,
              first(groups, this::needlessCost));
      case WORK_RUNS ->
          ImmutableMap.of(
              Check.NO_POD_WAITS,
              waitingWork(groups),
              Check.NO_LEAKED_INSTANCE,
              first(groups, this::withoutNode),
              Check.NO_LEFTOVER_TAINT,
              tainted((node, taint) -> taint.equals(Taint.REMOVING)),
              Check.NO_LEFTOVER_EXCLUSION,
              excluded());
      case AT_REST ->
          ImmutableMap.of(
              Check
                  .NO_LEFTOVER_TAINT, // A faulty or dead node stays closed for as long as it cannot
              // be
              // replaced.
              tainted(
                  (node, taint) ->
                      !taint.equals(Taint.CLOSED)
                          || (node.isReady() && !unreplaced.isDueForRepair(node))),
              Check.NO_LEFTOVER_EXCLUSION,
              excluded(),
              Check.NO_LEAKED_INSTANCE,
              first(groups, group -> withoutNode(group).or(() -> offMinimum(group))));
    };
  }

  private Optional<String> waitingWork(List<GroupHistory> groups) {
    PendingDemand demand = new PendingDemand(world, world.cluster().truth());
    return demand.work().stream()
        .filter(work -> demand.isAdmissible(work) && !scheduler().refuses(work))
        .flatMap(
            work ->
                groups.stream()
                    .filter(group -> couldServe(group, work, groups))
                    .map(group -> work + " waits, though " + group.pool().id() + " could serve it"))
        .findFirst();
  }

  /** Whether the group could run the workload, on new nodes or by reopening closed ones. */
  private boolean couldServe(GroupHistory group, Workload work, List<GroupHistory> readable) {
    Pool pool = group.pool();
    int places =
        isPinned(group)
                || limits.hasUnknownCost(
                    pool, knowledgeByReplica.get(knowledgeByReplica.size() - 1))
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
    for (ModelNode node : world.cluster().nodes()) {
      Node described = node.describe();
      if (node.pool().equals(pool)
          && node.works()
          && !described.cordoned()
          && !unreplaced.isDueForRepair(node)
          && described.shape().taints().equals(List.of(Taint.CLOSED))) {
        places += scheduler().placesOn(node, work);
      }
    }
    return work.isGang() ? !pool.spot() && places >= work.gangMinimum() : places > 0;
  }

  private Optional<String> needlessCost(GroupHistory group) {
    Pool pool = group.pool();
    if (group.boughtSince(world.context().now().minus(WITHOUT_PURCHASE)) > 0) {
      return Optional.of(pool.id() + " goes on growing");
    }
    List<ModelNode> open =
        world.cluster().nodes().stream()
            .filter(
                node -> node.pool().equals(pool) && node.isSound() && !node.describe().cordoned())
            .toList();
    return open.stream()
        .filter(node -> node.isIdle() && open.size() > pool.min())
        .findFirst()
        .map(node -> node + " stays idle");
  }

  private Scheduler scheduler() {
    return world.cluster().workloads().scheduler();
  }

  private int sizeAsLastRead(GroupHistory unreadable) {
    ReplicaKnowledge leader = knowledgeByReplica.get(knowledgeByReplica.size() - 1);
    Pool pool = unreadable.pool();
    // Such a node may be one that was ordered, or one more.
    long unlisted =
        world.cluster().nodes().stream()
            .filter(node -> node.pool().equals(pool) && leader.wasUnlisted(node))
            .count();
    return (int) unlisted
        + Math.max(
            leader.mostAskedSinceReading(pool),
            unreadable.size() + leader.unseenLoss(pool, world.context().now()));
  }

  private Optional<String> withoutNode(GroupHistory group) {
    if (isPinned(group)) {
      return Optional.empty();
    } else if (group.snapshot().instances().size() != group.snapshot().target()) {
      return Optional.of(
          group.pool().id()
              + " has "
              + group.snapshot().instances().size()
              + " instances for a target of "
              + group.snapshot().target());
    }
    return group.snapshot().instances().keySet().stream()
        .filter(id -> world.cluster().nodeOf(id).isEmpty())
        .findFirst()
        .map(id -> ModelNode.nameOf(id) + " has no node");
  }

  private Optional<String> offMinimum(GroupHistory group) {
    Pool pool = group.pool();
    if (isPinned(group)) {
      return Optional.empty();
    } else if (group.size() != pool.min()) {
      return Optional.of(
          pool.id() + " stays at " + group.size() + ", and its minimum is " + pool.min());
    }
    return world.cluster().nodes().stream()
        .filter(
            node -> node.pool().equals(pool) && !node.works() && !isCordonedByOthers(node, group))
        .findFirst()
        .map(node -> node + " does not work");
  }

  /**
   * A group that may neither shrink nor grow cannot replace a bad instance without breaking promise
   * 1.
   */
  private boolean isPinned(GroupHistory group) {
    return group.size() <= group.pool().min() && limits.roomIn(group, GroupHistory::size) <= 0;
  }

  /**
   * A running node that someone else has cordoned may be under repair, so it need not be replaced.
   */
  private static boolean isCordonedByOthers(ModelNode node, GroupHistory group) {
    return node.describe().cordoned()
        && group.snapshot().instances().get(node.providerId()) == Cloud.State.UP;
  }

  private Optional<String> tainted(BiPredicate<ModelNode, Taint> leftover) {
    return world.cluster().nodes().stream()
        .filter(
            node ->
                node.pool().optedIn()
                    && node.ownTaint().filter(taint -> leftover.test(node, taint)).isPresent())
        .findFirst()
        .map(node -> node + " keeps " + node.ownTaint().orElseThrow());
  }

  private Optional<String> excluded() {
    return world.cluster().nodes().stream()
        .filter(node -> node.pool().optedIn() && node.isExcluded())
        .findFirst()
        .map(node -> node + " does");
  }

  private static Optional<String> first(
      List<GroupHistory> groups, Function<GroupHistory, Optional<String>> shortfall) {
    return groups.stream().flatMap(group -> shortfall.apply(group).stream()).findFirst();
  }
}
