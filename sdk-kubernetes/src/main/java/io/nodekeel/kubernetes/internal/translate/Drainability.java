package io.nodekeel.kubernetes.internal.translate;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Pod.Mobility;
import io.nodekeel.kubernetes.internal.objects.EvictionPolicy;
import io.nodekeel.kubernetes.internal.objects.EvictionSettings;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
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

  private static final Drainability MOVABLE = new Drainability(Mobility.MOVABLE, null, false, null);

  /** The first rule that applies decides. */
  static Drainability of(
      PodInfo pod,
      @Nullable PodGroupState group,
      PodBudgets budgets,
      boolean expendable,
      EvictionSettings settings,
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
    String cause = hold(pod, group, budgets, expendable, settings);
    return cause == null ? MOVABLE : held(cause);
  }

  /** Why a pending pod could not be evicted once it has started. */
  static Optional<String> onceRunning(
      PodInfo pod,
      @Nullable PodGroupState group,
      ImmutableList<String> budgets,
      boolean expendable,
      EvictionSettings settings) {
    String forbidden = pod.evictionPolicy().forbidden();
    return Optional.ofNullable(
        forbidden != null
            ? forbidden
            : hold(pod, group, new PodBudgets(budgets, budgets), expendable, settings));
  }

  /** Why a running pod that does not forbid its eviction stays all the same. */
  private static @Nullable String hold(
      PodInfo pod,
      @Nullable PodGroupState group,
      PodBudgets budgets,
      boolean expendable,
      EvictionSettings settings) {
    if (group != null && group.protection() != null) {
      return group.protection();
    }
    if (budgets.enforced().size() > 1) {
      return "the Eviction API refuses a pod under several disruption budgets: "
          + String.join(", ", budgets.enforced());
    }
    boolean budgeted = !budgets.covering().isEmpty();
    return pod.evictionPolicy().markedSafe()
        ? null
        : EvictionRisks.of(pod, budgeted, expendable, settings);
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
