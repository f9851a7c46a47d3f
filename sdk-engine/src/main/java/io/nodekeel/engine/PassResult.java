package io.nodekeel.engine;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import java.time.Instant;
import java.util.Optional;

/**
 * What one pass saw and decided. Immutable. Implemented by the engine only, so later releases may
 * add methods. It holds the whole snapshot, so keep few.
 */
public interface PassResult {
  /** What the policy was shown. */
  ClusterSnapshot snapshot();

  /** The plan as the guard passed it, with a reason for every pending pod and every node kept. */
  ScalingPlan plan();

  /** The actions that the guard took out of the plan. */
  ImmutableList<Refusal> refusals();

  /**
   * Why there is no plan: the cluster or the cloud is not read yet, this autoscaler does not lead,
   * or the policy failed ({@code POLICY_FAILED}) or gave no answer ({@code TIMED_OUT}).
   */
  Optional<Reason> skipped();

  /**
   * What keeps the autoscaler from doing its work now, with one entry for each cause: a cloud,
   * cluster or state store that fails or refuses, the circuit breaker, a brake or setting that
   * names no group, or the reason why there is no plan. A stockout, a disruption budget, a valid
   * brake and not leading are no problems. The messages may quote users and clouds as they wrote.
   */
  default ImmutableList<Reason> problems() {
    return ImmutableList.of();
  }

  /**
   * When a host that calls {@link Autoscaler#step} should do so next, if nothing changes before.
   */
  Instant nextPassAt();
}
