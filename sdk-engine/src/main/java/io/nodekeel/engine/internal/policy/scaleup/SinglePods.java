package io.nodekeel.engine.internal.policy.scaleup;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.explain.Diagnosis;
import io.nodekeel.engine.internal.policy.cost.SpotRules;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.provisioning.NodeScope;
import io.nodekeel.engine.internal.policy.provisioning.Provisioner;
import io.nodekeel.engine.internal.policy.quota.QuotaLedger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Plans pods that can each start alone. */
final class SinglePods {
  private final PlanState plan;
  private final Provisioner provisioner;
  private final QuotaLedger ledger;
  private final Preemption preemption;
  private final BiConsumer<Pod, Reason> leaveWaiting;

  SinglePods(
      PlanState plan,
      Provisioner provisioner,
      QuotaLedger ledger,
      Preemption preemption,
      BiConsumer<Pod, Reason> leaveWaiting) {
    this.preemption = preemption;
    this.leaveWaiting = leaveWaiting;
    this.plan = plan;
    this.provisioner = provisioner;
    this.ledger = ledger;
  }

  /** Admits the pods in order and finds nodes for them together. */
  void plan(List<Pod> pods, NodeScope scope) {
    Map<SpotRules.Need, Reason> withoutNode = new HashMap<>();
    List<Pod> candidates = pods;
    for (boolean anyFailed = false; !candidates.isEmpty(); anyFailed = true) {
      List<Pod> admitted = new ArrayList<>();
      List<Pod> overQuota = new ArrayList<>();
      for (Pod pod : candidates) {
        if (pod.shape().unevaluatedConstraint().isPresent()
            || (!withoutNode.isEmpty()
                && withoutNode.containsKey(plan.costs().spot().needOf(pod)))) {
          explain(pod, scope, withoutNode);
          continue;
        }
        Optional<Reason> refusal = ledger.admit(List.of(pod));
        if (refusal.isPresent()) {
          leaveWaiting.accept(pod, refusal.get());
          overQuota.add(pod);
        } else if (anyFailed && provisioner.isHopeless(pod)) {
          // Otherwise a long queue would take a round for every few pods that its limit admits.
          ledger.refund(List.of(pod));
          explain(pod, scope, withoutNode);
        } else {
          admitted.add(pod);
        }
      }
      List<Pod> unplaced =
          admitted.isEmpty() ? admitted : PodsInTurn.place(plan, provisioner, admitted, scope);
      unplaced.forEach(pod -> explain(pod, scope, withoutNode));
      // A pod without a node must not hold quota that a later one could use. Each round rules out
      // at least one more shape, so this ends.
      ledger.refund(unplaced);
      candidates = overQuota;
      if (unplaced.isEmpty()) {
        overQuota.forEach(
            pod ->
                preemption.tryFor(
                    List.of(pod), () -> provisioner.place(List.of(pod), scope).isEmpty()));
        return;
      }
    }
  }

  private void explain(Pod pod, NodeScope scope, Map<SpotRules.Need, Reason> known) {
    leaveWaiting.accept(
        pod, known.computeIfAbsent(plan.costs().spot().needOf(pod), need -> diagnose(need, scope)));
  }

  private Reason diagnose(SpotRules.Need need, NodeScope scope) {
    Reason reason =
        Diagnosis.of(
            need.shape(),
            provisioner.groupsIn(need.offSpot() ? scope.offSpot() : scope),
            plan.snapshot(),
            plan.purchases().limits(),
            plan.fleet());
    Optional<GroupView> forbidden =
        provisioner.groupsIn(scope).stream()
            .filter(
                group ->
                    need.offSpot()
                        && SpotRules.isSpot(group)
                        && Diagnosis.suits(group, need.shape()))
            .findFirst();
    if (forbidden.isEmpty()) {
      return reason;
    }
    String spot =
        "Group "
            + forbidden.get().id()
            + " suits it, but is Spot, which it forbids with nodekeel.io/spot=false.";
    return Reason.of(
        reason.code(),
        reason.code() == Reason.Code.NO_GROUP_FITS
            ? spot + " No other group suits it."
            : reason.message() + " " + spot);
  }
}
