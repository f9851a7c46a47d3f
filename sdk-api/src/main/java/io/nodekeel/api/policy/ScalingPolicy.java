package io.nodekeel.api.policy;

/**
 * Decides which nodes to buy and which to give back. A policy is a pure function: it does no I/O,
 * reads no clock, and keeps what it needs in the plan's {@linkplain ScalingPlan#memory memory} and
 * {@linkplain ScalingPlan#timers timers}. The engine's guard checks every plan before acting.
 *
 * <p>The engine asks when the snapshot has changed (at once if a pod is pending, otherwise within
 * ten seconds), and when the last plan's {@link ScalingPlan#revisitAt} has come. It makes one call
 * at a time, though not always from one thread.
 */
@FunctionalInterface
public interface ScalingPolicy {
  ScalingPlan plan(ClusterSnapshot snapshot, PolicyContext context);
}
