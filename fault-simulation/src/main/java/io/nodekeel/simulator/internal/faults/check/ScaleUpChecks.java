package io.nodekeel.simulator.internal.faults.check;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.simulator.internal.faults.world.Cloud;
import io.nodekeel.simulator.internal.faults.world.Fault;
import io.nodekeel.simulator.internal.faults.world.PodRequirements;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.ReplacementCauses;
import io.nodekeel.simulator.internal.faults.world.Scenario;
import io.nodekeel.simulator.internal.faults.world.SimulationContext;
import io.nodekeel.simulator.internal.faults.world.World;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Checks promises 3 and 4. However a policy packs pods, each upcoming node must be needed by a pod
 * that could start, by a group's minimum, or by the pods of a node being replaced. Each scale-up is
 * checked against that count, in the cluster state that the replica saw when it decided.
 */
final class ScaleUpChecks {
  /** Growth that is older may have been given back as surplus, and is not counted. */
  private static final Duration RECENT = Scenario.UNNEEDED_TIME;

  private static final Duration REMOVAL_LASTS = Duration.ofMinutes(10);

  /**
   * What a process had been shown when it announced growth.
   *
   * @param elsewhere the nodes on their way in each other group that it had read truly
   * @param replaces whether the growth was said to be for a node that is due
   */
  private record DecisionInput(
      Instant time, ClusterState view, Map<Pool, Integer> elsewhere, boolean replaces) {}

  private final World world;
  private final Collection<GroupHistory> histories;
  private final CheckResults results;
  private final DueTimes dueTimes;
  private final Map<String, DecisionInput> latestByGroup = new HashMap<>();
  private final Map<String, DecisionInput> byKey = new HashMap<>();
  private final Set<Instant> plansThatRemove = new HashSet<>();
  private final Map<String, Instant> removals = new HashMap<>();

  ScaleUpChecks(
      World world, Collection<GroupHistory> histories, DueTimes dueTimes, CheckResults results) {
    this.dueTimes = dueTimes;
    this.world = world;
    this.histories = histories;
    this.results = results;
  }

  void growthAnnounced(String groupId, boolean replaces, ReplicaKnowledge by) {
    SimulationContext context = world.context();
    Map<Pool, Integer> elsewhere = new HashMap<>();
    for (GroupHistory other : histories) {
      Pool pool = other.pool();
      if (!pool.id().equals(groupId)
          && by.isFresh(pool, context.hostClock().instant())
          && by.unseenGrowth(pool, context.now().minusMillis(500)) == 0
          && by.wasToldAfter(pool, other.lastPurchaseAt())) {
        elsewhere.put(pool, upcomingNodes(other, by.view()));
      }
    }
    latestByGroup.put(groupId, new DecisionInput(context.now(), by.view(), elsewhere, replaces));
  }

  /** The removal may begin only later, if a call on its node is still in flight. */
  void removalPlanned() {
    plansThatRemove.add(world.context().now());
  }

  void removalAnnounced(String nodeName) {
    removalPlanned();
    removals.put(nodeName, world.context().now());
  }

  void sent(Pool pool, Resize request) {
    Optional.ofNullable(latestByGroup.get(pool.id()))
        .ifPresent(input -> byKey.putIfAbsent(request.key(), input));
  }

  /** Checks a scale-up that has just taken effect. */
  void bought(GroupHistory group, GroupHistory.Order order) {
    Pool pool = group.pool();
    DecisionInput input = byKey.get(order.request().key());
    if (input == null || world.context().injectedFaults().contains(Fault.RECKLESS_PLAN)) {
      results.require(Check.PURCHASE_NEEDED, input != null, "%s grew unannounced", pool.id());
      return;
    }
    PendingDemand demand = new PendingDemand(world, input.view());
    int coming = Math.max(order.change(), upcomingNodes(group, input.view()));
    int otherNeeds = needsBesidesPendingPods(group, order, input);
    int wanted = demand.pods(pool.gpus());
    int admissible = demand.admissiblePods(pool.gpus());
    results.require(
        Check.PURCHASE_NEEDED,
        coming <= otherNeeds + wanted,
        "%s has %s nodes coming for %s pods and %s other needs",
        pool.id(),
        coming,
        wanted,
        otherNeeds);
    if (admissible < wanted) {
      results.require(
          Check.PURCHASE_ADMISSIBLE,
          coming <= otherNeeds + admissible,
          "%s has %s nodes coming for %s other needs and %s pods, of which %s could start",
          pool.id(),
          coming,
          otherNeeds,
          wanted,
          admissible);
    }
    // A gang or a spread may need another zone; other pods take any node that is as large.
    if (otherNeeds == 0
        && demand.work().stream()
            .noneMatch(
                work -> work.isGang() || work.requirements().spreadKey().equals(NodeLabels.ZONE))) {
      input
          .elsewhere()
          .forEach(
              (other, count) -> {
                if (count > 0 && other.gpus() >= pool.gpus()) {
                  // Spot nodes are not on their way for protected pods while another kind can be
                  // had.
                  int inUse =
                      other.spot() && !pool.spot()
                          ? Math.min(count, demand.unprotectedPods(other.gpus()))
                          : count;
                  results.require(
                      Check.PURCHASE_NEEDED,
                      order.change() + inUse <= demand.pods(other.gpus()),
                      "%s grew by %s while %s had %s nodes coming, for %s pods",
                      pool.id(),
                      order.change(),
                      other.id(),
                      count,
                      demand.pods(other.gpus()));
                }
              });
    }
  }

  /** Counts the recently bought nodes that have no defect and are not yet usable in this view. */
  private int upcomingNodes(GroupHistory group, ClusterState view) {
    SimulationContext context = world.context();
    Instant since = context.now().minus(RECENT);
    // With a large clock error, the autoscaler may take new growth for growth that has timed out.
    Duration slack = Scenario.PROVISION_TIMEOUT.minus(RECENT).dividedBy(2);
    if (group.wasDisturbedSince(since)
        || context.worstClockErrorSince(since).compareTo(slack) >= 0) {
      return 0;
    }
    boolean deviceIsWanted = deviceIsWanted(view);
    Set<String> arrived =
        view.nodes().stream()
            .filter(
                node ->
                    node.cordoned()
                        || !(node.shape().gpus() == 0
                            ? node.shape().allocatable().extended().keySet().stream()
                                .allMatch(PodRequirements.DEVICE::equals)
                            : deviceIsWanted && awaitsDevice(node)))
            .map(Node::providerId)
            .collect(toImmutableSet());
    long sound =
        group.snapshot().instances().entrySet().stream()
            .filter(instance -> instance.getValue() != Cloud.State.STOPPED)
            .map(Map.Entry::getKey)
            .filter(
                id ->
                    group.appearedSince(id, since)
                        && !arrived.contains(id)
                        && !world.cluster().isDefective(id))
            .count();
    return (int) Math.min(sound, group.boughtSince(since));
  }

  private boolean deviceIsWanted(ClusterState view) {
    return new PendingDemand(world, view)
        .work().stream().anyMatch(work -> work.requirements().device());
  }

  /** Whether nothing but its late device keeps the node from serving any pod that is pending. */
  private boolean awaitsDevice(Node node) {
    return node.shape().allocatable().amountOf(PodRequirements.DEVICE) == 0
        && node.shape().taints().isEmpty()
        && node.pods().size() == 1;
  }

  /**
   * The nodes needed apart from pending pods: to reach the group's minimum, and for pods that move
   * if the same plan removes a node. Nodes that are replaced together may be removed one by one, so
   * every movable pod counts. So do all pods that a notice or a deadline is about to end, and the
   * rest of their gangs.
   */
  private int needsBesidesPendingPods(
      GroupHistory group, GroupHistory.Order order, DecisionInput input) {
    Set<String> members = group.snapshot().instances().keySet();
    int working = 0;
    int moving = 0;
    for (Node node : input.view().nodes()) {
      if (input.replaces() || plansThatRemove.contains(input.time())) {
        moving +=
            (int)
                node.pods().stream().filter(pod -> pod.mobility() == Pod.Mobility.MOVABLE).count();
      }
      if (hasNotice(node, input)
          || world.cluster().nodeOf(node.providerId()).filter(dueTimes::mayBeOverdue).isPresent()) {
        moving += podsEndingWith(node);
      }
      if (!isBeingRemoved(node, input)
          && members.contains(node.providerId())
          && node.ready()
          && node.shape().gpus() > 0
          && !node.shape().taints().contains(Taint.REMOVING)
          // Such a node is counted among those that are coming.
          && !(deviceIsWanted(input.view()) && awaitsDevice(node))) {
        working++;
      }
    }
    // Even an empty node may be kept for something, and then gets a successor.
    long successors =
        !input.replaces()
            ? 0
            : members.stream()
                .flatMap(id -> world.cluster().nodeOf(id).stream())
                .filter(dueTimes::mayBeDue)
                .limit(world.scenario().lifecycle().atOnce())
                .count();
    return moving
        + (int) successors
        + Math.max(0, group.pool().min() - Math.min(working, order.request().from()));
  }

  /** A notice that is over may still show in the group's last reading. */
  private boolean hasNotice(Node node, DecisionInput input) {
    return world
        .causes()
        .span(node.providerId(), ReplacementCauses.Cause.NOTICE)
        .filter(span -> span.until().isAfter(input.time().minus(REMOVAL_LASTS)))
        .isPresent();
  }

  private int podsEndingWith(Node node) {
    return node.pods().stream()
        .filter(
            pod ->
                pod.mobility() == Pod.Mobility.MOVABLE || pod.mobility() == Pod.Mobility.PROTECTED)
        .map(world.cluster().workloads()::workOf)
        .mapToInt(work -> work.isGang() ? work.replicas() : 1)
        .sum();
  }

  /**
   * Goes by the announcement, because the taint may not be visible yet or may have been removed.
   */
  private boolean isBeingRemoved(Node node, DecisionInput input) {
    return removals
        .getOrDefault(node.name(), Instant.MIN)
        .plus(REMOVAL_LASTS)
        .isAfter(input.time());
  }
}
