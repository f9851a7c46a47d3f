package io.nodekeel.engine.internal.policy;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Comparators;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.NodeSummary;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Steers small pods that cannot be moved away from large nodes: one such pod holds the whole node
 * until it ends. They fill open nodes first, then closed ones that are held for long anyway, and
 * only then get small nodes. Any other pod has a closed node opened before one is bought.
 */
final class Closures {
  /** A node is large for a pod if one that costs this many times less would take it. */
  private static final double SIZE_RATIO = 3;

  /** The share of recent pods that have to be such a risk. */
  private static final double LEAST_RISK = 0.5;

  /** A pod that has run for this long tends to run on, so the room beside it costs nothing. */
  private static final Duration HELD_FOR_LONG = Duration.ofHours(6);

  /**
   * Closing waits for this much calm, so that a passing pod does not open and close a whole group.
   */
  private static final Duration CALM = Duration.ofMinutes(2);

  private static final Reason CLOSING =
      Reason.of(
          Reason.Code.CONSOLIDATION,
          "Small pods that cannot be moved are to go elsewhere, lest one hold it for long; it opens again when it is needed.");
  private static final Reason NEEDED =
      Reason.of(Reason.Code.PENDING_PODS, "Pending pods may need it.");
  private static final Reason NO_RISK =
      Reason.of(Reason.Code.RECOVERY, "There is no more reason to keep pods off it.");

  private final Draft draft;
  private final boolean closes;

  /** Pending pods that the plan has no place for. The scheduler may know better, or preempt. */
  private final Set<PodShape> unplaced;

  private final Map<String, Boolean> calmByGroup = new HashMap<>();
  private final Map<String, List<PodShape>> risksByGroup = new HashMap<>();

  /** Call it when the pending pods have been placed, and nothing else has. */
  Closures(Draft draft, boolean closes) {
    this.closes = closes;
    this.draft = draft;
    Set<Pod> placed = Sets.newIdentityHashSet();
    draft.fleet.placements().forEach(placement -> placed.add(placement.pod()));
    unplaced =
        draft.snapshot.cluster().pendingPods().stream()
            .filter(pod -> !placed.contains(pod))
            .map(Pod::shape)
            .collect(toImmutableSet());
  }

  /** A closed node, and since when a pod has held it. */
  record Closed(Bin bin, Instant heldSince) {
    /**
     * Whether the pod had better get a node of its own: it could well outlast all that runs here.
     */
    boolean isPutAtRiskBy(Pod pod, Draft draft) {
      return heldSince.isAfter(draft.context.now().minus(HELD_FOR_LONG))
          && isRisk(pod, bin.group(), draft);
    }
  }

  /** The closed nodes, those first that are likely to be held the longest anyway. */
  static List<Closed> inOrderOfReopening(Fleet fleet) {
    return fleet.existing().stream()
        .filter(bin -> bin.isClosed() && bin.isManaged())
        .map(
            bin ->
                new Closed(
                    bin,
                    bin.view().node().pods().stream()
                        .filter(Evictions::holdsItsNode)
                        .map(Pod::createdAt)
                        .reduce(Instant.MAX, Comparators::min)))
        .sorted(Comparator.comparing(Closed::heldSince))
        .toList();
  }

  /** Whether such pods keep coming for the group's nodes. */
  boolean isAtRisk(GroupView group) {
    return !risks(group).isEmpty();
  }

  /** Closes and reopens the nodes that stay. */
  void plan(Set<Bin> spares) {
    for (Bin bin : draft.fleet.existing()) {
      if (!draft.isRemoved(bin)) {
        review(bin, closes && (spares.isEmpty() || !spares.contains(bin)));
      }
    }
  }

  private void review(Bin bin, boolean mayClose) {
    boolean closed = bin.isClosed();
    if (!bin.isManaged() || !(closed || bin.view().phase() == NodeView.Phase.READY)) {
      return;
    }
    List<PodShape> risks = mayClose ? risks(bin.group()) : List.of();
    Node node = bin.view().node();
    if (closed && isNeeded(bin)) {
      draft.plan.add(new Action.Reopen(bin.name(), NEEDED));
    } else if (closed && (risks.isEmpty() || !mayBeClosed(node))) {
      draft.plan.add(new Action.Reopen(bin.name(), NO_RISK));
    } else if (!risks.isEmpty()
        && isCalm(bin.group())
        && !closed
        && risks.stream().anyMatch(bin.roomNow()::accepts)
        && mayBeClosed(node)
        && !isNeeded(bin)) {
      draft.plan.add(new Action.Close(bin.name(), CLOSING));
    }
  }

  /**
   * A DaemonSet could not replace its pod behind our taint, and a pod that is ending may be making
   * way for another.
   */
  private boolean mayBeClosed(Node node) {
    return node.ready()
        && node.protection().isEmpty()
        && node.pods().stream().noneMatch(pod -> pod.mobility() == Pod.Mobility.TERMINATING)
        && draft.snapshot.cluster().daemons().stream()
            .noneMatch(
                daemon ->
                    !daemon.tolerates(Taint.CLOSED)
                        && daemon.selector().matches(node.shape().labels()));
  }

  private boolean isCalm(GroupView group) {
    return calmByGroup.computeIfAbsent(
        group.id(),
        id ->
            unplaced.stream().noneMatch(shape -> draft.market.suits(group, shape))
                && draft.hasLasted("closable/" + id, CALM));
  }

  /**
   * A scheduler that saw no room would then evict running work, where it could have used a closed
   * node.
   */
  private boolean schedulerMayPreempt(List<Pod> sample) {
    int highest = sample.stream().mapToInt(Pod::priority).max().orElse(Integer.MIN_VALUE);
    return !draft.snapshot.cluster().queues().isEmpty()
        || draft.snapshot.nodes().stream()
            .anyMatch(view -> NodeSummary.of(view).lowestPriority() < highest);
  }

  private List<PodShape> risks(GroupView group) {
    return risksByGroup.computeIfAbsent(group.id(), id -> risksTo(group));
  }

  /** Whether the pod could pin a node of the group, where a much smaller one would do. */
  static boolean isRisk(Pod pod, GroupView group, Draft draft) {
    return Evictions.holdsItsNode(pod)
        && group
            .template()
            .filter(
                shape ->
                    draft.market.soloCost(pod.shape()) * SIZE_RATIO
                        <= draft.market.cost(group, shape))
            .isPresent();
  }

  private boolean isNeeded(Bin bin) {
    return bin.isClaimed()
        || (!unplaced.isEmpty() && unplaced.stream().anyMatch(bin.roomNow().vacated()::accepts));
  }

  /**
   * The recent pods that could pin one of the group's nodes; none unless they are common, and it
   * could shrink.
   */
  private List<PodShape> risksTo(GroupView group) {
    List<Pod> sample = draft.recent.sample();
    if (sample.isEmpty()
        || group.template().isEmpty()
        || group.shrinkBlocked().isPresent()
        || group.size() <= group.state().minSize()
        || group.state().capacityType() == CapacityType.RESERVED) {
      return List.of();
    }
    List<PodShape> risks =
        sample.stream()
            .filter(pod -> isRisk(pod, group, draft) && draft.market.suits(group, pod.shape()))
            .map(Pod::shape)
            .toList();
    return risks.size() > LEAST_RISK * sample.size() && !schedulerMayPreempt(sample)
        ? risks.stream().distinct().toList()
        : List.of();
  }
}
