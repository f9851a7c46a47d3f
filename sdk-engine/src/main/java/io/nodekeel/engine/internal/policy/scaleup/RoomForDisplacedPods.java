package io.nodekeel.engine.internal.policy.scaleup;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.DeletionCandidates;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.plan.PlanStep;
import java.util.function.Predicate;

/**
 * Claims room for the pods that removals are evicting, so that it is not removed or promised twice.
 */
public final class RoomForDisplacedPods implements PlanStep {
  private final PlanState plan;

  public RoomForDisplacedPods(PlanState plan) {
    this.plan = plan;
  }

  @Override
  public void run() {
    Predicate<Bin> usable = bin -> !plan.purchases().isBought(bin);
    // The scheduler takes a node that is marked to go next only if no other has room.
    Predicate<Bin> preferred =
        usable.and(bin -> !(bin.exists() && DeletionCandidates.isMarked(bin.view().node())));
    for (Pod pod : plan.snapshot().displacedPods()) {
      if (!plan.fleet().placeTightest(pod, preferred)) {
        plan.fleet().placeTightest(pod, usable);
      }
    }
  }
}
