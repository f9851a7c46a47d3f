package io.nodekeel.engine.internal.policy.scaleup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.explain.Diagnosis;
import io.nodekeel.engine.internal.explain.Wording;
import io.nodekeel.engine.internal.placement.Effort;
import io.nodekeel.engine.internal.policy.cost.SpotRules;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.provisioning.NodeScope;
import io.nodekeel.engine.internal.policy.provisioning.Provisioner;
import io.nodekeel.engine.internal.policy.quota.QuotaLedger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;

/** Plans gangs: each step whole or not at all, and all steps within one topology domain. */
final class Gangs {

  private final PlanState plan;
  private final Provisioner provisioner;
  private final QuotaLedger ledger;
  private final Preemption preemption;
  private final BiConsumer<Pod, Reason> waiting;
  private final SinglePods singlePods;
  private final Map<String, PendingGang> untried;
  private final List<PendingGang> started = new ArrayList<>();

  /** What decides whether a step fits, for a gang that has no part, no anchor and no rule. */
  private record Demand(
      List<SpotRules.Need> pods, List<String> topologyKeys, boolean spotAllowed) {}

  /** The demands that did not fit. Room only shrinks, until a node is bought or a pod preempted. */
  private final Set<Demand> withoutRoom = new HashSet<>();

  private int binsAtLastFailure;

  Gangs(
      PlanState plan,
      Provisioner provisioner,
      QuotaLedger ledger,
      Preemption preemption,
      SinglePods singlePods,
      List<Pod> pending,
      BiConsumer<Pod, Reason> waiting) {
    this.preemption = preemption;
    this.waiting = waiting;
    this.plan = plan;
    this.provisioner = provisioner;
    this.ledger = ledger;
    this.singlePods = singlePods;
    untried = PendingGang.findAll(pending, plan.fleet());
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
      new ElasticPods(plan, provisioner, ledger, waiting)
          .plan(
              pending,
              pending.takeRest(
                  Sets.union(gang.requiredSets().keySet(), gang.optionalSets().keySet())),
              pods -> planOneByOne(pending, pods));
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
    Map<NodeScope, List<Pod>> byScope = new LinkedHashMap<>();
    for (Pod pod : pods) {
      // With a minimum of 0 nothing has fixed the domain yet; the first pod that fits does.
      pending
          .scopeOf(pod)
          .ifPresentOrElse(
              scope -> byScope.computeIfAbsent(scope, key -> new ArrayList<>()).add(pod),
              () -> planStep(pending, List.of(pod)));
    }
    byScope.forEach((scope, members) -> singlePods.plan(members, scope));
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
    BooleanSupplier placement =
        () ->
            plan.purchases()
                .splitRequests()
                .forGang(
                    plan.purchases().limits(),
                    () -> new GangPlacer(plan, provisioner, pending).place(step));
    Effort.heedInterrupt();
    pending.forgetRefusal();
    Optional<Reason> refusal = ledger.admit(step);
    if (refusal.isEmpty() && !placeUnlessKnownToFail(pending, step, placement)) {
      ledger.refund(step);
      refusal = pending.refusal().or(() -> Optional.of(explain(pending, step)));
    }
    if (refusal.isPresent() && preemption.tryFor(step, placement)) {
      withoutRoom.clear();
      return Optional.empty();
    }
    refusal.ifPresent(reason -> leaveWaiting(step, reason));
    return refusal;
  }

  private boolean placeUnlessKnownToFail(
      PendingGang pending, List<Pod> step, BooleanSupplier placement) {
    if (step.size() == 1
        || !pending.root().inner().isEmpty()
        || pending.anchorOf(pending.root()).isPresent()
        || step.stream()
            .anyMatch(
                pod ->
                    !pod.shape().neighborRules().isEmpty()
                        || provisioner.nominationOf(pod).isPresent())) {
      return placement.getAsBoolean();
    }
    if (plan.fleet().bins().size() != binsAtLastFailure) {
      withoutRoom.clear();
    }
    Demand demand =
        new Demand(
            step.stream().map(plan.costs().spot()::needOf).toList(),
            pending.root().requiredKeys(),
            NodeScope.of(pending.gang()).spotAllowed());
    if (withoutRoom.contains(demand)) {
      return false;
    }
    boolean placed = placement.getAsBoolean();
    // A scheduler's own refusal names its gang, and is not one for want of room.
    if (!placed && pending.refusal().isEmpty()) {
      withoutRoom.add(demand);
      binsAtLastFailure = plan.fleet().bins().size();
    }
    return placed;
  }

  private Reason explain(PendingGang pending, List<Pod> step) {
    Gang gang = pending.gang();
    Collection<GroupView> all = plan.snapshot().groups().values();
    List<GroupView> suitable = new ArrayList<>();
    Set<PodShape> shapes = ImmutableSet.copyOf(Lists.transform(step, Pod::shape));
    Set<PodShape> unsuited = new LinkedHashSet<>(shapes);
    for (GroupView group : all) {
      boolean suitsAny = false;
      for (PodShape shape : shapes) {
        if (Diagnosis.suits(group, shape)) {
          suitsAny = true;
          unsuited.remove(shape);
        }
      }
      if (suitsAny) {
        suitable.add(group);
      }
    }
    if (!unsuited.isEmpty()) {
      Reason cause =
          Diagnosis.of(
              unsuited.iterator().next(),
              all,
              plan.snapshot(),
              plan.purchases().limits(),
              plan.fleet());
      return Reason.lazy(
          cause.code(),
          () -> "Gang " + gang + " has a pod that cannot be given a node. " + cause.message());
    }
    List<Reason> obstacles =
        suitable.stream().map(group -> obstacle(pending, step, group)).toList();
    int size = step.size();
    return Reason.lazy(Reason.Code.GANG_DOES_NOT_FIT, () -> doesNotFit(gang, size, obstacles));
  }

  private static String doesNotFit(Gang gang, int pods, List<Reason> obstacles) {
    String where =
        gang.topologyKeys().isEmpty()
            ? ""
            : " on nodes that agree on " + String.join(" and ", gang.topologyKeys());
    String parts = gang.parts().isEmpty() ? "" : ", each of its parts within its own domain";
    return "Gang "
        + gang
        + " needs "
        + Wording.count(pods, "pod")
        + " to start together"
        + where
        + parts
        + ", so nothing is bought for it. "
        + Diagnosis.sentences(obstacles);
  }

  private Reason obstacle(PendingGang pending, List<Pod> step, GroupView group) {
    if (SpotRules.isSpot(group)
        && step.stream().anyMatch(pod -> pod.spot() == Pod.Spot.FORBIDDEN)) {
      return Reason.of(
          Reason.Code.OTHER, "Group " + group.id() + " is Spot, which one of them forbids.");
    }
    if (SpotRules.isSpot(group) && !NodeScope.of(pending.gang()).spotAllowed()) {
      return Reason.of(
          Reason.Code.OTHER, "Group " + group.id() + " is Spot; opt the gang in to use it.");
    }
    Gang gang = pending.gang();
    if (gang.topologyKeys().contains(NodeLabels.HOSTNAME)
        && plan.purchases().limits().remaining(group) > 0) {
      return Reason.of(Reason.Code.OTHER, "One node of group " + group.id() + " cannot hold them.");
    }
    if (pending
        .anchorOf(pending.root())
        .filter(anchor -> !anchor.narrow(NodeScope.of(gang), gang.topologyKeys()).covers(group))
        .isPresent()) {
      return Reason.of(
          Reason.Code.OTHER, "Group " + group.id() + " is away from the gang's other pods.");
    }
    return plan.purchases()
        .limits()
        .obstacle(group, plan.purchases().limits().remaining(group) + 1)
        .orElseThrow();
  }

  private void leaveWaiting(List<Pod> pods, Reason reason) {
    pods.forEach(pod -> waiting.accept(pod, reason));
  }
}
