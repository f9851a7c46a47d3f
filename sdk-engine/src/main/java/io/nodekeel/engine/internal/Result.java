package io.nodekeel.engine.internal;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.PassResult;
import io.nodekeel.engine.Refusal;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.runtime.Problems;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** The engine's {@link PassResult}. */
record Result(
    ClusterSnapshot snapshot,
    ScalingPlan plan,
    ImmutableList<Refusal> refusals,
    Optional<Reason> skipped,
    Instant nextPassAt,
    ImmutableList<Reason> problems)
    implements PassResult {

  /** A result whose problems are gathered when the pass ends. */
  Result(
      ClusterSnapshot snapshot,
      ScalingPlan plan,
      ImmutableList<Refusal> refusals,
      Optional<Reason> skipped,
      Instant nextPassAt) {
    this(snapshot, plan, refusals, skipped, nextPassAt, ImmutableList.of());
  }

  static Result skipped(ClusterSnapshot snapshot, Reason reason) {
    return new Result(
        snapshot, ScalingPlan.EMPTY, ImmutableList.of(), Optional.of(reason), Instant.MIN);
  }

  Result withNextPassAt(Instant time) {
    return new Result(snapshot, plan, refusals, skipped, time, problems);
  }

  /** A copy with what the engine's parts know to be wrong at the end of the pass. */
  Result withProblemsOf(Pass pass) {
    Problems found = pass.gatherProblems();
    skipped.filter(reason -> reason.code() != Reason.Code.PAUSED).ifPresent(found::add);
    return new Result(
        snapshot, planWith(found.obstacles()), refusals, skipped, nextPassAt, found.lines());
  }

  /**
   * Adds the cause to the reason of each slow or failed removal, since the policy cannot know it.
   */
  private ScalingPlan planWith(Map<String, String> obstacles) {
    if (obstacles.isEmpty()) {
      return plan;
    }
    ScalingPlan.Builder explained = plan.toBuilder();
    obstacles.forEach(
        (nodeName, obstacle) -> {
          Reason kept = plan.keptNodes().get(nodeName);
          if (kept != null
              && (kept.code() == Reason.Code.BEING_REMOVED
                  || kept.code() == Reason.Code.COOLING_DOWN)) {
            explained.keep(
                nodeName, Reason.lazy(kept.code(), () -> kept.message() + " " + obstacle));
          }
        });
    return explained.build();
  }
}
