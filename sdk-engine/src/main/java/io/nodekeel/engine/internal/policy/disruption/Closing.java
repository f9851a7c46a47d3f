package io.nodekeel.engine.internal.policy.disruption;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.plan.PlanStep;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Closes large nodes to new pods while small ones that cannot be evicted keep arriving, since one
 * such pod would hold the whole node until it ends. Under a scheduler that spreads pods it also
 * closes the nodes that wait to be removed, which would be its first choice. It reopens a node as
 * soon as another pod needs it.
 */
public final class Closing implements PlanStep {
  /**
   * No pod must have lacked a node for this long, so that a passing one does not open and close a
   * whole group.
   */
  private static final Duration QUIET_TIME = Duration.ofMinutes(2);

  private static final Reason CLOSING =
      Reason.of(
          Reason.Code.CONSOLIDATION,
          "Small pods that cannot be moved are to go elsewhere, lest one hold it for long; it opens again when it is needed.");
  private static final Reason EMPTYING =
      Reason.of(
          Reason.Code.CONSOLIDATION,
          "It is not needed, and the scheduler would prefer it to fuller nodes; it opens again when it is needed.");
  private static final Reason NEEDED =
      Reason.of(Reason.Code.PENDING_PODS, "Pending pods may need it.");
  private static final Reason NO_RISK =
      Reason.of(Reason.Code.RECOVERY, "There is no more reason to keep pods off it.");

  private final PlanState plan;
  private final boolean closes;

  /** Pending pods that the plan has no place for. The scheduler may know better, or preempt. */
  private final Supplier<Set<PodShape>> unplaced = Suppliers.memoize(this::findUnplaced);

  private final Supplier<Set<Bin>> exempt;
  private final Predicate<Bin> leaving;
  private final Supplier<Set<Bin>> keptOpen;
  private final boolean arrivalsSpread;

  private final Map<String, Boolean> quietByGroup = new HashMap<>();

  /**
   * @param closes false if nodes are only reopened
   * @param exempt the nodes that another step closes and reopens
   * @param leaving whether a node waits to be removed
   */
  public Closing(
      PlanState plan, boolean closes, Supplier<Set<Bin>> exempt, Predicate<Bin> leaving) {
    this.leaving = leaving;
    keptOpen = Suppliers.memoize(() -> RoomForPreemptors.in(plan));
    arrivalsSpread = plan.costs().pinningRisk().areSpread();
    this.exempt = exempt;
    this.plan = plan;
    this.closes = closes;
  }

  @Override
  public void run() {
    Set<Bin> others = exempt.get();
    for (Bin bin : plan.fleet().existing()) {
      if (bin.isManaged()
          && (bin.isClosed() || bin.view().phase() == NodeView.Phase.READY)
          && !plan.isRemoved(bin)
          && !others.contains(bin)) {
        review(bin);
      }
    }
  }

  private void review(Bin bin) {
    if (!bin.isClosed() && !arrivalsSpread && !plan.costs().pinningRisk().isCommonIn(bin.group())) {
      return;
    }
    boolean eligible = closes && plan.reservation(bin).isEmpty() && !plan.costs().isPaidFor(bin);
    List<PodShape> threats = eligible ? plan.costs().pinningRisk().threatsTo(bin) : List.of();
    boolean empties = eligible && arrivalsSpread && leaving.test(bin);
    boolean wanted =
        (empties || !threats.isEmpty())
            && mayBeClosed(bin.view().node())
            && !keptOpen.get().contains(bin);
    boolean quiet = !threats.isEmpty() && isQuiet(bin.group());
    if (bin.isClosed()) {
      if (isNeeded(bin) || !wanted) {
        plan.output().add(new Action.Reopen(bin.name(), isNeeded(bin) ? NEEDED : NO_RISK));
      }
    } else if (wanted
        && (empties || (quiet && threats.stream().anyMatch(bin.roomNow()::accepts)))
        && !isNeeded(bin)) {
      plan.output().add(new Action.Close(bin.name(), empties ? EMPTYING : CLOSING));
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
        && plan.snapshot().cluster().daemons().stream()
            .noneMatch(
                daemon ->
                    !daemon.tolerates(Taint.CLOSED)
                        && daemon.selector().matches(node.shape().labels()));
  }

  private boolean isQuiet(GroupView group) {
    return quietByGroup.computeIfAbsent(
        group.id(),
        id ->
            unplaced.get().stream().noneMatch(shape -> plan.costs().market().suits(group, shape))
                && plan.hasLasted("closable/" + id, QUIET_TIME));
  }

  private boolean isNeeded(Bin bin) {
    return bin.isClaimed()
        || (!unplaced.get().isEmpty()
            && unplaced.get().stream().anyMatch(bin.roomNow().vacated()::accepts));
  }

  private Set<PodShape> findUnplaced() {
    return unplacedPods(plan).stream().map(Pod::shape).collect(toImmutableSet());
  }

  /** The pending pods that the plan has no place for so far. */
  static List<Pod> unplacedPods(PlanState plan) {
    Set<Pod> placed = Sets.newIdentityHashSet();
    plan.fleet().placements().forEach(placement -> placed.add(placement.pod()));
    return plan.snapshot().cluster().pendingPods().stream()
        .filter(pod -> !placed.contains(pod))
        .toList();
  }
}
