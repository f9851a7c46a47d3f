package io.nodekeel.engine.internal.classic;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.PolicyContext;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.internal.explain.Wording;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.RemovalLedger;
import io.nodekeel.engine.internal.placement.RemovalTerms;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Cluster Autoscaler's scale-down: nodes at most half used, unneeded for ten minutes, outside
 * cool-downs.
 */
final class ClassicScaleDown {
  private static final double UTILIZATION_THRESHOLD = 0.5;
  private static final Duration UNNEEDED_TIME = Duration.ofMinutes(10);
  private static final Duration UNREADY_TIME = Duration.ofMinutes(20);
  private static final Duration DELAY_AFTER_ADD = Duration.ofMinutes(10);
  private static final Duration DELAY_AFTER_FAILURE = Duration.ofMinutes(3);
  private static final Duration RECHECK_UNREMOVABLE = Duration.ofMinutes(5);
  private static final int MAX_REMOVALS = 10;
  private static final int MAX_DRAINS = 1;

  private static final Reason PARALLELISM =
      Reason.of(
          Reason.Code.GROUP_DISRUPTION_BUDGET,
          "Ten nodes are removed at a time, and one is drained; its turn comes.");

  private final ClusterSnapshot snapshot;
  private final PolicyContext context;
  private final Fleet fleet;
  private final HintedPlacer placer;
  private final ScalingPlan.Builder plan;
  private final RemovalLedger ledger;
  private final ImmutableMap.Builder<String, ClassicMemory.Verdict> unremovable =
      ImmutableMap.builder();
  private Instant coolUntil = Instant.MIN;
  private int removals;
  private int drains;

  ClassicScaleDown(
      ClusterSnapshot snapshot,
      PolicyContext context,
      Fleet fleet,
      HintedPlacer placer,
      ScalingPlan.Builder plan) {
    this.snapshot = snapshot;
    this.context = context;
    this.fleet = fleet;
    this.placer = placer;
    this.plan = plan;
    ledger = new RemovalLedger(snapshot);
    for (GroupView group : snapshot.groups().values()) {
      removals += group.removing();
      drains += group.draining();
    }
  }

  /** Returns the nodes that are not to be simulated again for a while. */
  ImmutableMap<String, ClassicMemory.Verdict> plan(
      Instant lastScaleUp, Map<String, ClassicMemory.Verdict> lastUnremovable) {
    coolUntil = lastScaleUp.plus(DELAY_AFTER_ADD);
    snapshot.displacedPods().forEach(pod -> placer.place(pod, Bin::exists));
    List<Bin> empty = new ArrayList<>();
    List<Bin> occupied = new ArrayList<>();
    for (Bin bin : fleet.existing()) {
      bin.view()
          .removalFailedAt()
          .ifPresent(
              time -> coolUntil = Comparators.max(coolUntil, time.plus(DELAY_AFTER_FAILURE)));
      Reason reason = ineligible(bin, lastUnremovable);
      if (reason == null) {
        (bin.isIdle() ? empty : occupied).add(bin);
      } else {
        plan.keep(bin.name(), reason);
      }
    }
    // The original likewise looks at last loop's unneeded nodes before the others.
    occupied.sort(Comparator.comparing(bin -> context.since(timer(bin))));
    for (Bin bin : Iterables.concat(empty, occupied)) {
      simulateRemoval(bin).or(() -> remove(bin)).ifPresent(reason -> plan.keep(bin.name(), reason));
    }
    return unremovable.buildKeepingLast();
  }

  private @Nullable Reason ineligible(Bin bin, Map<String, ClassicMemory.Verdict> lastUnremovable) {
    if (!bin.isManaged()) {
      return Wording.withoutGroup(bin.view(), snapshot);
    } else if (bin.view().phase() == NodeView.Phase.STARTING) {
      return Wording.STARTING;
    } else if (bin.view().phase() == NodeView.Phase.CLOSED) {
      plan.add(new Action.Reopen(bin.name(), Wording.LEFT_CLOSED));
      return Wording.LEFT_CLOSED;
    } else if (bin.view().phase() == NodeView.Phase.REMOVING) {
      return RemovalLedger.BEING_REMOVED;
    }
    ClassicMemory.Verdict verdict = lastUnremovable.get(bin.name());
    if (verdict != null && verdict.recheckAt().isAfter(context.now())) {
      return remember(bin, verdict);
    }
    double utilization = bin.utilization();
    return utilization > UTILIZATION_THRESHOLD ? Wording.wellUsed(utilization) : null;
  }

  /** Why the node is needed, if it is. */
  private Optional<Reason> simulateRemoval(Bin bin) {
    Optional<Reason> hold = Evictions.hold(bin.view().node()).or(() -> moveItsPods(bin));
    return hold.map(
        reason ->
            remember(
                bin, new ClassicMemory.Verdict(reason, context.now().plus(RECHECK_UNREMOVABLE))));
  }

  private Optional<Reason> moveItsPods(Bin bin) {
    List<Pod> pods = Evictions.podsToMove(bin.view().node());
    if (bin.isClaimed()) {
      fleet.placements().stream()
          .filter(placed -> placed.bin().equals(bin))
          .forEach(placed -> pods.add(placed.pod()));
    }
    int mark = fleet.mark();
    fleet.retire(bin);
    for (Pod pod : pods) {
      if (!placer.place(pod, Bin::exists)) {
        fleet.rollBack(mark);
        return Optional.of(Wording.noRoomFor(pod));
      }
    }
    return Optional.empty();
  }

  /** Removes an unneeded node, or says why not yet. */
  private Optional<Reason> remove(Bin bin) {
    Node node = bin.view().node();
    plan.timer(timer(bin));
    Instant due = context.since(timer(bin)).plus(node.ready() ? UNNEEDED_TIME : UNREADY_TIME);
    if (due.isAfter(context.now())) {
      plan.revisitAt(due);
      return Optional.of(Wording.unneededUntil(due));
    }
    if (coolUntil.isAfter(context.now())) {
      Instant until = coolUntil;
      plan.revisitAt(until);
      return Optional.of(
          Reason.lazy(
              Reason.Code.COOLING_DOWN,
              () -> "No node is removed until " + until + ", after a scale-up or a failure."));
    }
    boolean needsDrain = !Evictions.isDrained(node);
    if (removals >= MAX_REMOVALS || (needsDrain && drains >= MAX_DRAINS)) {
      return Optional.of(PARALLELISM);
    }
    RemovalTerms terms = RemovalTerms.ordinary(bin.view());
    Optional<Reason> hold =
        ledger
            .hold(bin.view(), bin.group(), terms)
            .or(() -> ledger.budgets().hold(bin.view(), bin.group(), terms));
    if (hold.isEmpty()) {
      removals++;
      drains += needsDrain ? 1 : 0;
      ledger.recordLeaving(bin.view(), bin.group());
      ledger.budgets().record(bin.view(), bin.group());
      plan.add(new Action.Remove(node.name(), Wording.removal(node)));
    }
    return hold;
  }

  private Reason remember(Bin bin, ClassicMemory.Verdict verdict) {
    unremovable.put(bin.name(), verdict);
    // Rounded up to the 10 s scan interval, on which the original would notice.
    plan.revisitAt(
        Instant.ofEpochSecond(Math.floorDiv(verdict.recheckAt().getEpochSecond(), 10) * 10 + 10));
    return verdict.reason();
  }

  private static String timer(Bin bin) {
    return "unneeded/" + bin.name();
  }
}
