package io.nodekeel.engine.internal.policy;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.purchase.Offer;
import io.nodekeel.engine.internal.purchase.Packing;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Plans gangs: each step whole or not at all, and all steps within one topology domain. */
final class Gangs {
  private static final Comparator<Packing> PREFERRED =
      Comparator.comparingInt(Packing::worstTier).thenComparingDouble(Packing::cost);

  private final Draft draft;
  private final Placer placer;
  private final QuotaLedger ledger;
  private final LoosePods loosePods;
  private final Map<String, PendingGang> untried;
  private final List<PendingGang> started = new ArrayList<>();

  Gangs(Draft draft, Placer placer, QuotaLedger ledger, LoosePods loosePods) {
    this.draft = draft;
    this.placer = placer;
    this.ledger = ledger;
    this.loosePods = loosePods;
    untried = PendingGang.findAll(draft.snapshot.cluster());
  }

  boolean isUntried(Gang gang) {
    return untried.containsKey(gang.id());
  }

  /** Plans the step without which the gang cannot start, and returns the pods that it placed. */
  List<Pod> planMinimum(Gang gang) {
    PendingGang pending = requireNonNull(untried.remove(gang.id()));
    List<Pod> placed = new ArrayList<>();
    planSets(pending, pending.gang().requiredSets(), placed)
        .ifPresentOrElse(
            reason -> leaveWaiting(pending.takeAll(), reason), () -> started.add(pending));
    return placed;
  }

  /**
   * Plans what the gangs started so far have beyond that step; returns pods placed as whole sets.
   */
  List<Pod> planElasticSteps() {
    List<Pod> placed = new ArrayList<>();
    for (PendingGang pending : started) {
      Gang gang = pending.gang();
      gang.optionalSets()
          .forEach(
              (set, minimum) ->
                  planSets(pending, Map.of(set, minimum), placed)
                      .ifPresent(reason -> leaveWaiting(pending.takeRest(Set.of(set)), reason)));
      planOneByOne(
          pending,
          pending.takeRest(Sets.union(gang.requiredSets().keySet(), gang.optionalSets().keySet())));
      leaveWaiting(
          pending.takeAll(),
          Reason.of(
              Reason.Code.GANG_INCOMPLETE,
              "It names a pod set that gang " + gang + " does not have; correct the name."));
    }
    started.clear();
    return placed;
  }

  private void planOneByOne(PendingGang pending, List<Pod> pods) {
    // With a minimum of 0 nothing has fixed the domain yet; the first pod that fits does.
    int next = 0;
    while (next < pods.size() && pending.scope().isEmpty()) {
      planStep(pending, List.of(pods.get(next++)));
    }
    List<Pod> rest = pods.subList(next, pods.size());
    pending.scope().ifPresent(scope -> loosePods.plan(rest, scope));
  }

  private Optional<Reason> planSets(
      PendingGang pending, Map<String, Integer> minimums, List<Pod> placed) {
    Optional<Reason> shortfall = pending.shortfall(minimums);
    if (shortfall.isPresent()) {
      return shortfall;
    }
    List<Pod> step = pending.takeMinimum(minimums);
    Optional<Reason> refusal = step.isEmpty() ? Optional.empty() : planStep(pending, step);
    if (refusal.isEmpty()) {
      placed.addAll(step);
    }
    return refusal;
  }

  private Optional<Reason> planStep(PendingGang pending, List<Pod> step) {
    Optional<Reason> refusal = ledger.admit(step);
    if (refusal.isEmpty()) {
      Scope scope = cheapestScope(pending, step).orElse(null);
      if (scope != null) {
        pending.confineTo(scope);
        checkState(placer.place(step, scope).isEmpty(), "a quoted gang does not fit");
      } else {
        ledger.refund(step);
        refusal = Optional.of(explain(pending, step));
      }
    }
    refusal.ifPresent(reason -> leaveWaiting(step, reason));
    return refusal;
  }

  private Optional<Scope> cheapestScope(PendingGang pending, List<Pod> step) {
    if (step.stream().anyMatch(pod -> pod.shape().unevaluatedConstraint().isPresent())) {
      return Optional.empty();
    }
    Scope best = null;
    Packing bestPacking = null;
    for (Scope scope : scopes(pending, step.get(0))) {
      int mark = draft.fleet.mark();
      Packing packing = placer.quote(step, scope).packing();
      draft.fleet.rollBack(mark);
      if (packing.isComplete()
          && (bestPacking == null || PREFERRED.compare(packing, bestPacking) < 0)) {
        best = scope;
        bestPacking = packing;
        if (packing.lots().isEmpty()) {
          break;
        }
      }
    }
    return Optional.ofNullable(best);
  }

  /** The domains in which the pod could run, starting with the one that the last pass chose. */
  private Set<Scope> scopes(PendingGang pending, Pod member) {
    if (pending.scope().isPresent()) {
      return Set.of(pending.scope().get());
    }
    Stream<Bin> bins =
        Stream.concat(
            placer.nominationOf(member).stream(), draft.fleet.candidates(member.shape()).stream());
    return Stream.concat(
            bins.filter(Bin::isOpen).map(Bin::room),
            draft.market.offers().stream().map(Offer::empty))
        .filter(room -> room.accepts(member.shape()))
        .map(room -> Scope.around(room.shape(), pending.gang()))
        .collect(toImmutableSet());
  }

  private Reason explain(PendingGang pending, List<Pod> step) {
    Gang gang = pending.gang();
    Collection<GroupView> all = draft.snapshot.groups().values();
    List<PodShape> shapes = step.stream().map(Pod::shape).distinct().toList();
    for (PodShape shape : shapes) {
      if (all.stream().noneMatch(group -> Diagnosis.suits(group, shape))) {
        Reason cause = Diagnosis.of(shape, all, draft.snapshot, draft.allowance);
        return Reason.of(
            cause.code(),
            "Gang " + gang + " has a pod that cannot be given a node. " + cause.message());
      }
    }
    List<Reason> obstacles =
        all.stream()
            .filter(group -> shapes.stream().anyMatch(shape -> Diagnosis.suits(group, shape)))
            .map(group -> obstacle(pending, group))
            .toList();
    String where =
        gang.topologyKeys().isEmpty()
            ? ""
            : " on nodes that agree on " + String.join(" and ", gang.topologyKeys());
    return Reason.of(
        Reason.Code.GANG_DOES_NOT_FIT,
        "Gang "
            + gang
            + " needs "
            + Wording.count(step.size(), "pod")
            + " to start together"
            + where
            + ", so nothing is bought for it. "
            + Diagnosis.sentences(obstacles));
  }

  private Reason obstacle(PendingGang pending, GroupView group) {
    if (!Scope.mayUseSpot(pending.gang()) && group.state().capacityType() == CapacityType.SPOT) {
      return Reason.of(
          Reason.Code.OTHER, "Group " + group.id() + " is Spot; opt the gang in to use it.");
    }
    if (pending.scope().filter(scope -> !scope.covers(group)).isPresent()) {
      return Reason.of(
          Reason.Code.OTHER, "Group " + group.id() + " is away from the gang's other pods.");
    }
    return draft.allowance.obstacle(group, draft.allowance.remaining(group) + 1).orElseThrow();
  }

  private void leaveWaiting(List<Pod> pods, Reason reason) {
    pods.forEach(pod -> draft.plan.waiting(pod.id(), reason));
  }
}
