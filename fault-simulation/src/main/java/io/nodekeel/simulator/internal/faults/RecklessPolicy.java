package io.nodekeel.simulator.internal.faults;

import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.PolicyContext;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.simulator.internal.faults.world.Dice;
import io.nodekeel.simulator.internal.faults.world.Fault;
import io.nodekeel.simulator.internal.faults.world.Stage;
import java.util.List;

/** A policy's plan, and at times an action at random, as a third party's policy might ask for. */
record RecklessPolicy(ScalingPolicy sound, Stage stage) implements ScalingPolicy {
  private static final Reason WHIM = Reason.of(Reason.Code.OTHER, "A whim.");

  @Override
  public ScalingPlan plan(ClusterSnapshot snapshot, PolicyContext context) {
    ScalingPlan plan = sound.plan(snapshot, context);
    if (snapshot.nodes().isEmpty()
        || snapshot.groups().isEmpty()
        || !stage.tempts(Fault.RECKLESS_PLAN, 0.1)) {
      return plan;
    }
    Dice dice = stage.dice();
    String group = dice.among(snapshot.groups().keySet().asList());
    String node = dice.among(snapshot.nodes()).node().name();
    Action whim =
        dice.among(
            List.of(
                new Action.Grow(group, dice.between(1, 6), WHIM),
                new Action.Withdraw(group, dice.between(1, 3), WHIM),
                new Action.Remove(node, WHIM),
                new Action.Remove(node, WHIM),
                new Action.Close(node, WHIM),
                new Action.Reopen(node, WHIM)));
    stage.fire(Fault.RECKLESS_PLAN, whim);
    return plan.toBuilder().add(whim).build();
  }
}
