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
import io.nodekeel.simulator.internal.faults.world.Needs;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.Scenario;
import io.nodekeel.simulator.internal.faults.world.Stage;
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
 * Promises 3 and 4. Whatever a policy packs, each node that it has on its way is for at least one
 * pod that could start, for a group's minimum, or for the pods of a node that it replaces. A
 * purchase is held to that count, in the state of the cluster on which it was announced.
 */
final class Purchases {
  /** Growth that is older may have been given back as surplus, and is not counted. */
  private static final Duration RECENT = Scenario.UNNEEDED_TIME;

  private static final Duration REMOVAL_LASTS = Duration.ofMinutes(10);

  /**
   * What a process had been shown when it announced growth.
   *
   * @param elsewhere the nodes on their way in each other group that it had read truly
   */
  private record Grounds(Instant time, ClusterState view, Map<Pool, Integer> elsewhere) {}

  private final World world;
  private final Collection<Ledger> ledgers;
  private final Verdict verdict;
  private final Map<String, Grounds> latestByGroup = new HashMap<>();
  private final Map<String, Grounds> byKey = new HashMap<>();
  private final Set<Instant> plansThatRemove = new HashSet<>();
  private final Map<String, Instant> removals = new HashMap<>();

  Purchases(World world, Collection<Ledger> ledgers, Verdict verdict) {
    this.world = world;
    this.ledgers = ledgers;
    this.verdict = verdict;
  }

  void growthAnnounced(String groupId, Briefing by) {
    Stage stage = world.stage();
    Map<Pool, Integer> elsewhere = new HashMap<>();
    for (Ledger other : ledgers) {
      Pool pool = other.pool();
      if (!pool.id().equals(groupId)
          && by.isFresh(pool, stage.hostClock().instant())
          && by.unseenGrowth(pool, stage.now().minusMillis(500)) == 0
          && by.wasToldAfter(pool, other.lastPurchaseAt())) {
        elsewhere.put(pool, onTheirWay(other, by.view()));
      }
    }
    latestByGroup.put(groupId, new Grounds(stage.now(), by.view(), elsewhere));
  }

  void removalAnnounced(String nodeName) {
    plansThatRemove.add(world.stage().now());
    removals.put(nodeName, world.stage().now());
  }

  void sent(Pool pool, Resize request) {
    Optional.ofNullable(latestByGroup.get(pool.id()))
        .ifPresent(grounds -> byKey.putIfAbsent(request.key(), grounds));
  }

  /** Checks a purchase that the ledger has just booked. */
  void bought(Ledger group, Ledger.Order order) {
    Pool pool = group.pool();
    Grounds grounds = byKey.get(order.request().key());
    if (grounds == null || world.stage().fired().contains(Fault.RECKLESS_PLAN)) {
      verdict.require(Check.PURCHASE_NEEDED, grounds != null, "%s grew unannounced", pool.id());
      return;
    }
    Demand demand = new Demand(world, grounds.view());
    int coming = Math.max(order.change(), onTheirWay(group, grounds.view()));
    int standing = standingNeed(group, order, grounds);
    int wanted = demand.pods(pool.gpus());
    int admissible = demand.admissiblePods(pool.gpus());
    verdict.require(
        Check.PURCHASE_NEEDED,
        coming <= standing + wanted,
        "%s has %s nodes coming for %s pods and %s other needs",
        pool.id(),
        coming,
        wanted,
        standing);
    if (admissible < wanted) {
      verdict.require(
          Check.PURCHASE_ADMISSIBLE,
          coming <= standing + admissible,
          "%s has %s nodes coming for %s other needs and %s pods, of which %s could start",
          pool.id(),
          coming,
          standing,
          wanted,
          admissible);
    }
    // A gang or a spread may need another zone; other pods take any node that is as large.
    if (standing == 0
        && demand.work().stream()
            .noneMatch(work -> work.isGang() || work.needs().spreadKey().equals(NodeLabels.ZONE))) {
      grounds
          .elsewhere()
          .forEach(
              (other, count) -> {
                if (count > 0 && other.gpus() >= pool.gpus()) {
                  verdict.require(
                      Check.PURCHASE_NEEDED,
                      order.change() + count <= demand.pods(other.gpus()),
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

  /** The nodes that were bought a short while ago, are sound, and do not work yet in this view. */
  private int onTheirWay(Ledger group, ClusterState view) {
    Stage stage = world.stage();
    Instant since = stage.now().minus(RECENT);
    // A clock that is off by the rest of the timeout cannot tell new growth from failed growth.
    Duration slack = Scenario.PROVISION_TIMEOUT.minus(RECENT).dividedBy(2);
    if (group.wasDisturbedSince(since) || stage.worstClockErrorSince(since).compareTo(slack) >= 0) {
      return 0;
    }
    boolean deviceIsWanted =
        new Demand(world, view).work().stream().anyMatch(work -> work.needs().device());
    Set<String> arrived =
        view.nodes().stream()
            .filter(
                node ->
                    node.cordoned()
                        || !(node.shape().gpus() == 0
                            ? node.shape().allocatable().extended().keySet().stream()
                                .allMatch(Needs.DEVICE::equals)
                            : deviceIsWanted && awaitsDevice(node)))
            .map(Node::providerId)
            .collect(toImmutableSet());
    long sound =
        group.census().instances().entrySet().stream()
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

  /** Whether nothing but its late device keeps the node from serving any pod that is pending. */
  private boolean awaitsDevice(Node node) {
    return node.shape().allocatable().amountOf(Needs.DEVICE) == 0
        && node.shape().taints().isEmpty()
        && node.pods().size() == 1;
  }

  /**
   * What the group lacks of its minimum, and the pods that may move if the same plan removes a
   * node. Nodes that are replaced together may be removed one by one, so that is every movable pod.
   */
  private int standingNeed(Ledger group, Ledger.Order order, Grounds grounds) {
    Set<String> members = group.census().instances().keySet();
    int working = 0;
    int moving = 0;
    for (Node node : grounds.view().nodes()) {
      if (plansThatRemove.contains(grounds.time())) {
        moving +=
            (int)
                node.pods().stream().filter(pod -> pod.mobility() == Pod.Mobility.MOVABLE).count();
      }
      if (!isBeingRemoved(node, grounds)
          && members.contains(node.providerId())
          && node.ready()
          && node.shape().gpus() > 0
          && !node.shape().taints().contains(Taint.REMOVING)) {
        working++;
      }
    }
    return moving + Math.max(0, group.pool().min() - Math.min(working, order.request().from()));
  }

  /** The view may lack its taint: that may be on its way, or someone may have taken it off. */
  private boolean isBeingRemoved(Node node, Grounds grounds) {
    return removals
        .getOrDefault(node.name(), Instant.MIN)
        .plus(REMOVAL_LASTS)
        .isAfter(grounds.time());
  }
}
