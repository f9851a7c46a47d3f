package io.nodekeel.engine.internal.policy;

import com.google.common.collect.Comparators;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import java.time.Duration;

/** Gives back nodes that are on their way and that no pod needs any more. */
final class SurplusGrowth implements DisruptionMethod {
  /** Demand that vanishes often comes back, and a node half booted is worth a short wait. */
  private static final Duration SURPLUS_TIME = Duration.ofMinutes(5);

  private static final Reason SURPLUS =
      Reason.of(Reason.Code.UNNEEDED, "No pending pod needs them any more.");

  private final Draft draft;

  SurplusGrowth(Draft draft) {
    this.draft = draft;
  }

  @Override
  public void propose(Disruptor disruptor) {
    for (GroupView group : draft.snapshot.groups().values()) {
      if (group.upcoming() == 0 || group.shrinkBlocked().isPresent()) {
        continue;
      }
      long unclaimed =
          draft.fleet.newNodes(group.id()).stream()
              .filter(bin -> bin.isOpen() && bin.isIdle() && !draft.isBought(bin))
              .count();
      int surplus =
          (int) Math.min(unclaimed, Math.min(group.withdrawable(), disruptor.aboveMinimum(group)));
      Duration wait = Comparators.min(SURPLUS_TIME, group.options().unneededTime());
      // A plan may not both grow and shrink a group.
      if (surplus > 0
          && draft.hasLasted("surplus/" + group.id(), wait)
          && draft.growthLimits.bought(group) == 0) {
        disruptor.withdraw(group, surplus, SURPLUS);
      }
    }
  }
}
