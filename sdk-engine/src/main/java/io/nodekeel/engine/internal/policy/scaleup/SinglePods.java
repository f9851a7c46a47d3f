package io.nodekeel.engine.internal.policy.scaleup;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.explain.Diagnosis;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.provisioning.NodeScope;
import io.nodekeel.engine.internal.policy.provisioning.Provisioner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Plans pods that can each start alone. */
final class SinglePods {
  private final PlanState plan;
  private final Provisioner provisioner;
  private final QuotaLedger ledger;

  SinglePods(PlanState plan, Provisioner provisioner, QuotaLedger ledger) {
    this.plan = plan;
    this.provisioner = provisioner;
    this.ledger = ledger;
  }

  /** Admits the pods in order and finds nodes for them together. */
  void plan(List<Pod> pods, NodeScope scope) {
    Map<PodShape, Reason> withoutNode = new HashMap<>();
    List<Pod> candidates = pods;
    while (!candidates.isEmpty()) {
      List<Pod> admitted = new ArrayList<>();
      List<Pod> overQuota = new ArrayList<>();
      for (Pod pod : candidates) {
        if (pod.shape().unevaluatedConstraint().isPresent()
            || withoutNode.containsKey(pod.shape())) {
          explain(pod, scope, withoutNode);
          continue;
        }
        Optional<Reason> refusal = ledger.admit(List.of(pod));
        refusal.ifPresent(reason -> plan.output().waiting(pod.id(), reason));
        (refusal.isPresent() ? overQuota : admitted).add(pod);
      }
      List<Pod> unplaced = provisioner.place(admitted, scope);
      unplaced.forEach(pod -> explain(pod, scope, withoutNode));
      // A pod without a node must not hold quota that a later one could use. Each round rules out
      // at least one more shape, so this ends.
      ledger.refund(unplaced);
      candidates = unplaced.isEmpty() ? List.of() : overQuota;
    }
  }

  private void explain(Pod pod, NodeScope scope, Map<PodShape, Reason> known) {
    plan.output()
        .waiting(
            pod.id(),
            known.computeIfAbsent(
                pod.shape(),
                shape ->
                    Diagnosis.of(
                        shape,
                        provisioner.groupsIn(scope),
                        plan.snapshot(),
                        plan.purchases().limits(),
                        plan.fleet())));
  }
}
