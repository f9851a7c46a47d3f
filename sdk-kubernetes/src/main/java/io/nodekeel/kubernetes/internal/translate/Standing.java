package io.nodekeel.kubernetes.internal.translate;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Pod.Mobility;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.kubernetes.internal.facts.PodFacts;
import io.nodekeel.kubernetes.internal.facts.Tenure;
import io.nodekeel.kubernetes.internal.kai.Job;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Whether a pod on a node may be moved.
 *
 * @param cause why it is protected
 * @param until when the passing of time changes this
 */
record Standing(
    Mobility mobility, @Nullable String cause, boolean evictedLast, @Nullable Instant until) {
  /** How long past its grace period a pod is waited for. A finalizer or a dead kubelet holds it. */
  static final Duration PATIENCE = Duration.ofMinutes(2);

  /** It keeps its room, but a drain does not wait for it. */
  private static final Standing NOT_AWAITED = new Standing(Mobility.TERMINATING, null, false, null);

  /** The first rule that applies decides. */
  static Standing of(
      PodFacts pod, @Nullable Job job, Budgets budgets, boolean expendable, Instant now) {
    Tenure tenure = pod.tenure();
    if (pod.deletedAt() != null) {
      Instant overdue = pod.deletedAt().plus(PATIENCE);
      return now.isBefore(overdue) && !tenure.nodeBound()
          ? new Standing(Mobility.TERMINATING, null, false, overdue)
          : NOT_AWAITED;
    }
    if (tenure.forbidden() != null
        && (tenure.forbiddenUntil() == null || now.isBefore(tenure.forbiddenUntil()))) {
      return new Standing(Mobility.PROTECTED, tenure.forbidden(), false, tenure.forbiddenUntil());
    }
    if (tenure.nodeBound()) {
      return new Standing(Mobility.NODE_BOUND, null, tenure.evictedLast(), null);
    }
    if (pod.stage() != PodFacts.Stage.BOUND) {
      return held("it is about to start there");
    }
    if (job != null && job.protection() != null) {
      return held(job.protection());
    }
    if (budgets.enforced().size() > 1) {
      return held(
          "the Eviction API refuses a pod under several disruption budgets: "
              + String.join(", ", budgets.enforced()));
    }
    boolean presumedSafe = tenure.markedSafe() || expendable;
    if (!presumedSafe && tenure.risk() != null) {
      return held(tenure.risk() + Tenure.UNLESS_MARKED);
    }
    if (!presumedSafe && budgets.covering().isEmpty() && pod.namespace().equals("kube-system")) {
      return held("it is in kube-system without a disruption budget" + Tenure.UNLESS_MARKED);
    }
    // An expendable successor may end with the node, unless a budget would come to guard it.
    if (!tenure.markedSafe()
        && !(expendable && budgets.covering().isEmpty())
        && pod.needs().shape().tolerates(Taint.REMOVING)) {
      return held(
          "it tolerates every taint, so its successor would land on the same node"
              + Tenure.UNLESS_MARKED);
    }
    return new Standing(Mobility.MOVABLE, null, false, null);
  }

  /** A pod that needs no eviction is not held. */
  Standing heldBecause(String cause) {
    return mobility == Mobility.MOVABLE || mobility == Mobility.PROTECTED ? held(cause) : this;
  }

  void applyTo(Pod.Builder pod) {
    pod.mobility(mobility).evictedLast(evictedLast);
    if (cause != null) {
      pod.protectedBecause(cause);
    }
  }

  private static Standing held(String cause) {
    return new Standing(Mobility.PROTECTED, cause, false, null);
  }
}
