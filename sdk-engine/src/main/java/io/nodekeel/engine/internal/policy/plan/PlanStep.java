package io.nodekeel.engine.internal.policy.plan;

/** One part of the default policy. It sees what earlier steps have put in the {@link PlanState}. */
public interface PlanStep {
  void run();
}
