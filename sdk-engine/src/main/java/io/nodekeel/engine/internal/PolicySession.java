package io.nodekeel.engine.internal;

import static io.nodekeel.engine.internal.log.EngineLog.LOG;

import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.Placement;
import io.nodekeel.api.policy.PolicyContext;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.internal.guard.Guard;
import io.nodekeel.engine.internal.placement.ScratchPlacement;
import io.nodekeel.engine.internal.placement.TimerNames;
import io.nodekeel.engine.internal.refusal.SchedulerRefusals;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.state.Timers;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Asks the policy, has the guard check its answer, and keeps its timers and memory. */
final class PolicySession {

  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(10);

  /** A large cluster changes all the time, and only work that waits makes that urgent. */
  private static final Duration QUIET_INTERVAL = Duration.ofSeconds(10);

  private final PolicyRunner policy;
  private final Timers timers;

  private final SchedulerRefusals refusals;
  private ScalingPlan remembered = ScalingPlan.EMPTY;
  private @Nullable Result last;
  private Instant revisitAt = Instant.MIN;
  private Instant plannedAt = Instant.MIN;

  PolicySession(PolicyRunner policy, Timers timers, SchedulerRefusals refusals) {

    this.refusals = refusals;
    this.policy = policy;
    this.timers = timers;
  }

  /**
   * The last result, if the policy would only give it again.
   *
   * @param mayDefer whether to reuse it for a few seconds after a change, if no work waits
   */
  Optional<Result> stillValid(Snapshot snapshot, boolean mayDefer, Pass pass) {
    if (last == null || pass.isDue(revisitAt)) {
      return Optional.empty();
    }
    // A failed action may leave the snapshot unchanged, so a plan with actions is never reused on
    // that ground.
    boolean unchanged = last.plan().actions().isEmpty() && last.snapshot().equals(snapshot);
    boolean defer =
        mayDefer && !hasWaitingWork(snapshot, last.plan()) && !plannedAt.isAfter(pass.now());
    return unchanged || (defer && !pass.isDue(plannedAt.plus(QUIET_INTERVAL)))
        ? Optional.of(last)
        : Optional.empty();
  }

  /** A job that has no pods yet waits until the plan says that it has room. */
  private static boolean hasWaitingWork(Snapshot snapshot, ScalingPlan plan) {
    return !snapshot.cluster().pendingPods().isEmpty()
        || snapshot.cluster().capacityRequests().stream()
            .filter(request -> request.kind() != CapacityRequest.Kind.BUFFER)
            .map(request -> plan.capacityRequests().get(request.id()))
            .anyMatch(answer -> answer == null || answer.code() != Reason.Code.FITS_EXISTING_NODE);
  }

  /**
   * Plans on a snapshot that has not been amended, and changes nothing. If the plan shows that a
   * pod has been refused for long enough, it plans again with that knowledge.
   */
  Result preview(Snapshot observed, Pass pass) {
    SchedulerRefusals scratch = refusals.copy();
    Snapshot snapshot = observed.amendedBy(scratch, pass);
    Result result = plan(snapshot, scratch, pass.now());
    scratch.notePlan(snapshot, result.plan(), /* backdate= */ last == null, pass);
    Snapshot again = observed.amendedBy(scratch, pass);
    return again.equals(snapshot) ? result : plan(again, scratch, pass.now());
  }

  /** Plans without remembering anything. */
  Result plan(Snapshot snapshot, Instant now) {
    return plan(snapshot, refusals, now);
  }

  private Result plan(Snapshot snapshot, SchedulerRefusals known, Instant now) {
    PolicyRunner.Answer answer =
        policy.ask(snapshot, new Context(snapshot, now, timers, remembered));
    if (answer instanceof PolicyRunner.Failed failed) {
      if (!isFailing() && failed.loggable() != null) {
        LOG.error("The policy failed", failed.loggable());
      }
      return Result.skipped(snapshot, failed.reason());
    }
    Guard.Review review = ((PolicyRunner.Reviewed) answer).review();
    return new Result(
        snapshot, known.explain(review.plan()), review.refusals(), Optional.empty(), Instant.MIN);
  }

  /** Makes a result the one that the next pass builds on. */
  void commit(Result result, Pass pass) {
    if (result.skipped().isPresent()) {
      if (!isFailing()) {
        pass.announce(Decision.Kind.FAILURE, "policy", 0, result.skipped().get());
      }
      revisitAt = pass.now().plus(pauseAfter(result.skipped().get()));
    } else {
      ScalingPlan plan = result.plan();
      timers.keepOnly(plan.timers(), pass.now());
      remembered = plan;
      refusals.notePlan(result.snapshot(), plan, /* backdate= */ false, pass);
      revisitAt = plan.revisitAt().orElse(Instant.MAX);
    }
    plannedAt = pass.now();
    pass.wakeAt(revisitAt);
    last = result;
  }

  /**
   * A policy that timed out has blocked the loop for one timeout, so leave at least as long for
   * other work before calling it again.
   */
  private Duration pauseAfter(Reason failure) {
    return failure.code() == Reason.Code.TIMED_OUT
        ? policy.timeout().multipliedBy(2)
        : PAUSE_AFTER_FAILURE;
  }

  private boolean isFailing() {
    return last != null && last.skipped().isPresent();
  }

  private record Context(
      ClusterSnapshot snapshot, Instant now, Timers timers, ScalingPlan remembered)
      implements PolicyContext, TimerNames {
    @Override
    public boolean hasTimerStartingWith(String prefix) {
      return timers.anyStartsWith(prefix);
    }

    @Override
    public Instant since(String timer) {
      return timers.since(timer, now);
    }

    @Override
    public <T> Optional<T> memory(Class<T> type) {
      return remembered.memory(type);
    }

    @Override
    public Placement newPlacement() {
      return new ScratchPlacement(snapshot);
    }
  }
}
