package io.nodekeel.engine.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.SettableFuture;
import com.google.common.util.concurrent.Uninterruptibles;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.PolicyContext;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.engine.internal.guard.Guard;
import io.nodekeel.engine.internal.log.UntrustedText;
import io.nodekeel.engine.internal.policy.DefaultPolicy;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Gets a guarded plan from the policy, or the reason why there is none, within a time limit. A
 * policy that hangs holds one thread and never more, and its late answer is dropped. Thread-safe.
 */
final class PolicyRunner {
  /** The outcome of one call to the policy. */
  sealed interface Answer {}

  record Reviewed(Guard.Review review) implements Answer {}

  record Failed(Reason reason, @Nullable Throwable loggable) implements Answer {}

  private static final Failed TIMED_OUT =
      new Failed(
          Reason.of(
              Reason.Code.TIMED_OUT,
              "Nothing is scaled, because the policy gave no answer within policy-timeout."),
          null);

  private final ScalingPolicy policy;
  private final Executor threads;
  private final Duration timeout;
  private @Nullable SettableFuture<Answer> awaited;
  private @Nullable Thread runner;

  PolicyRunner(ScalingPolicy policy, Executor threads, Duration timeout) {
    this.policy = policy;
    this.threads = threads;
    this.timeout = timeout;
  }

  Duration timeout() {
    return timeout;
  }

  Answer ask(Snapshot snapshot, PolicyContext context) {
    SettableFuture<Answer> answer = SettableFuture.create();
    synchronized (this) {
      if (runner != null) {
        return TIMED_OUT;
      }
      awaited = answer;
    }
    try {
      threads.execute(() -> run(snapshot, context, answer));
      return requireNonNull(Uninterruptibles.getUninterruptibly(answer, timeout));
    } catch (TimeoutException | ExecutionException e) {
      giveUp();
      return TIMED_OUT;
    }
  }

  /** Interrupts the policy, and lets the pass that waits for it go on. */
  synchronized void giveUp() {
    if (awaited != null && awaited.set(TIMED_OUT) && runner != null) {
      runner.interrupt();
    }
  }

  synchronized boolean holdsThread() {
    return runner != null;
  }

  private void run(Snapshot snapshot, PolicyContext context, SettableFuture<Answer> answer) {
    boolean interruptedBefore;
    synchronized (this) {
      if (answer.isDone()) {
        return;
      }
      // On the thread of the host, an earlier interrupt was not meant for the policy.
      interruptedBefore = Thread.interrupted();
      runner = Thread.currentThread();
    }
    Answer outcome = plan(snapshot, context);
    synchronized (this) {
      runner = null;
      awaited = null;
      if (!answer.set(outcome)) {
        // The interrupt was meant for the policy, not for what this thread does next.
        Thread.interrupted();
      }
    }
    if (interruptedBefore) {
      Thread.currentThread().interrupt();
    }
  }

  private Answer plan(Snapshot snapshot, PolicyContext context) {
    try {
      ScalingPlan plan = requireNonNull(policy.plan(snapshot, context), "the policy returned null");
      checkWellFormed(plan);
      return new Reviewed(review(snapshot, plan));
    } catch (Throwable e) {
      return new Failed(
          Reason.of(
              Reason.Code.POLICY_FAILED,
              "Nothing is scaled, because the policy failed: "
                  + UntrustedText.shortened(UntrustedText.describe(e))),
          UntrustedText.loggable(e));
    }
  }

  @SuppressWarnings("ReferenceEquality") // A plan that has not changed is the same object.
  private static Guard.Review review(Snapshot snapshot, ScalingPlan plan) {
    Guard.Review first = Guard.review(snapshot, plan);
    ScalingPlan trimmed = DefaultPolicy.withoutUnneededReplacements(first.plan());
    if (trimmed == first.plan()) {
      return first;
    }
    // Another removal may have counted on the growth that was dropped.
    return Guard.review(snapshot, trimmed).withEarlierRefusals(first.refusals());
  }

  /** Throws here what would otherwise fail the pass between two actions. */
  private static void checkWellFormed(ScalingPlan plan) {
    for (Action action : plan.actions()) {
      requireNonNull(action.reason().message(), "an action's reason has no message");
    }
    for (Assignment assignment : plan.assignments()) {
      requireNonNull(assignment.pod(), "an assignment has no pod");
      requireNonNull(assignment.target(), "an assignment has no target");
    }
  }
}
