package io.nodekeel.engine.internal;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.PassResult;
import io.nodekeel.engine.Refusal;
import java.time.Instant;
import java.util.Optional;

/** The engine's {@link PassResult}. */
record Result(
    ClusterSnapshot snapshot,
    ScalingPlan plan,
    ImmutableList<Refusal> refusals,
    Optional<Reason> skipped,
    Instant nextPassAt)
    implements PassResult {
  static Result skipped(ClusterSnapshot snapshot, Reason reason) {
    return new Result(
        snapshot, ScalingPlan.EMPTY, ImmutableList.of(), Optional.of(reason), Instant.MIN);
  }

  Result nextAt(Instant time) {
    return new Result(snapshot, plan, refusals, skipped, time);
  }
}
