package io.nodekeel.simulator.internal.faults;

import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.PolicyContext;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.simulator.internal.faults.world.Fault;
import io.nodekeel.simulator.internal.faults.world.SeededRandom;
import io.nodekeel.simulator.internal.faults.world.SimulationContext;
import java.util.List;

/** Sometimes adds a random action to a policy's plan, as a faulty third-party policy might. */
record RecklessPolicy(ScalingPolicy delegate, SimulationContext context) implements ScalingPolicy {
  private static final Reason RANDOM_REASON = Reason.of(Reason.Code.OTHER, "A whim.");

  @Override
  public ScalingPlan plan(ClusterSnapshot snapshot, PolicyContext policyContext) {
    ScalingPlan plan = delegate.plan(snapshot, policyContext);
    if (snapshot.nodes().isEmpty()
        || snapshot.groups().isEmpty()
        || !context.shouldInject(Fault.RECKLESS_PLAN, 0.1)) {
      return plan;
    }
    SeededRandom random = context.random();
    String group = random.among(snapshot.groups().keySet().asList());
    String node = random.among(snapshot.nodes()).node().name();
    Action randomAction =
        random.among(
            List.of(
                new Action.Grow(group, random.between(1, 6), RANDOM_REASON),
                new Action.Withdraw(group, random.between(1, 3), RANDOM_REASON),
                new Action.Remove(node, RANDOM_REASON),
                new Action.Remove(node, RANDOM_REASON),
                new Action.Close(node, RANDOM_REASON),
                new Action.Reopen(node, RANDOM_REASON)));
    context.recordFault(Fault.RECKLESS_PLAN, randomAction);
    return plan.toBuilder().add(randomAction).build();
  }
}
