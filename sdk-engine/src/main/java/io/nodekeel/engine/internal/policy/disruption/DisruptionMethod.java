package io.nodekeel.engine.internal.policy.disruption;

/**
 * One reason to take nodes out of service. It chooses the nodes; the {@link Disruptor} does the
 * rest.
 */
public interface DisruptionMethod {
  /** Hands the disruptor a command for each node that should go, the most urgent first. */
  void propose(Disruptor disruptor);
}
