package io.nodekeel.kubernetes.internal.translate;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Pod.Mobility;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.kubernetes.internal.objects.EvictionPolicy;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Whether a pod on a node may be moved.
 *
 * @param cause why it is protected
 * @param until when the passing of time changes this
 */
record Drainability(
    Mobility mobility, @Nullable String cause, boolean evictedLast, @Nullable Instant until) {
  /** How long past its grace period a pod is waited for. A finalizer or a dead kubelet holds it. */
  static final Duration TERMINATION_SLACK = Duration.ofMinutes(2);

  /** A terminating pod that still occupies the node, but that a drain does not wait for. */
  private static final Drainability NOT_AWAITED =
      new Drainability(Mobility.TERMINATING, null, false, null);

  /** The first rule that applies decides. */
  static Drainability of(
      PodInfo pod,
      @Nullable PodGroupState group,
      PodBudgets budgets,
      boolean expendable,
      Instant now) {
    EvictionPolicy evictionPolicy = pod.evictionPolicy();
    if (pod.deletedAt() != null) {
      Instant overdue = pod.deletedAt().plus(TERMINATION_SLACK);
      return now.isBefore(overdue) && !evictionPolicy.nodeBound()
          ? new Drainability(Mobility.TERMINATING, null, false, overdue)
          : NOT_AWAITED;
    }
    if (evictionPolicy.forbidden() != null
        && (evictionPolicy.forbiddenUntil() == null
            || now.isBefore(evictionPolicy.forbiddenUntil()))) {
      return new Drainability(
          Mobility.PROTECTED, evictionPolicy.forbidden(), false, evictionPolicy.forbiddenUntil());
    }
    if (evictionPolicy.nodeBound()) {
      return new Drainability(Mobility.NODE_BOUND, null, evictionPolicy.evictedLast(), null);
    }
    if (pod.stage() != PodInfo.Stage.BOUND) {
      return held("it is about to start there");
    }
    if (group != null && group.protection() != null) {
      return held(group.protection());
    }
    if (budgets.enforced().size() > 1) {
      return held(
          "the Eviction API refuses a pod under several disruption budgets: "
              + String.join(", ", budgets.enforced()));
    }
    boolean presumedSafe = evictionPolicy.markedSafe() || expendable;
    if (!presumedSafe && evictionPolicy.risk() != null) {
      return held(evictionPolicy.risk() + EvictionPolicy.UNLESS_MARKED);
    }
    if (!presumedSafe && budgets.covering().isEmpty() && pod.namespace().equals("kube-system")) {
      return held(
          "it is in kube-system without a disruption budget" + EvictionPolicy.UNLESS_MARKED);
    }
    // An expendable pod's replacement may be lost with the node, unless a disruption budget would
    // protect it.
    if (!evictionPolicy.markedSafe()
        && !(expendable && budgets.covering().isEmpty())
        && pod.constraints().shape().tolerates(Taint.REMOVING)) {
      return held(
          "it tolerates every taint, so its successor would land on the same node"
              + EvictionPolicy.UNLESS_MARKED);
    }
    return new Drainability(Mobility.MOVABLE, null, false, null);
  }

  /** A pod that needs no eviction is not held. */
  Drainability heldBecause(String cause) {
    return mobility == Mobility.MOVABLE || mobility == Mobility.PROTECTED ? held(cause) : this;
  }

  void applyTo(Pod.Builder pod) {
    pod.mobility(mobility).evictedLast(evictedLast);
    if (cause != null) {
      pod.protectedBecause(cause);
    }
  }

  private static Drainability held(String cause) {
    return new Drainability(Mobility.PROTECTED, cause, false, null);
  }
}
