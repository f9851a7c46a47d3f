package io.nodekeel.engine.internal.policy.disruption;

import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.policy.cost.HeadroomRetention;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import java.time.Duration;

/** Gives back nodes that are on their way and that no pod needs any more. */
public final class SurplusGrowth implements DisruptionMethod {

  private static final Reason SURPLUS =
      Reason.of(Reason.Code.UNNEEDED, "No pending pod needs them any more.");

  private final PlanState plan;

  public SurplusGrowth(PlanState plan) {
    this.plan = plan;
  }

  @Override
  public void propose(Disruptor disruptor) {
    for (GroupView group : plan.snapshot().groups().values()) {
      if (group.upcoming() == 0
          || group.shrinkBlocked().isPresent()
          || disruptor.awaitsSuccessor(group)) {
        continue;
      }
      long unclaimed =
          plan.fleet().newNodes(group.id()).stream()
              .filter(
                  bin ->
                      bin.isOpen()
                          && bin.isIdle()
                          && !plan.purchases().isBought(bin)
                          && plan.retention(bin).isEmpty())
              .count();
      int surplus =
          (int) Math.min(unclaimed, Math.min(group.withdrawable(), disruptor.aboveMinimum(group)));
      Duration wait = HeadroomRetention.surplusTime(group);
      // A plan may not both grow and shrink a group.
      if (surplus > 0
          && plan.hasLasted("surplus/" + group.id(), wait)
          && plan.purchases().limits().bought(group) == 0) {
        disruptor.withdraw(group, surplus, SURPLUS);
      }
    }
  }
}
