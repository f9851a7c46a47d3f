package io.nodekeel.engine.internal.explain;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.internal.placement.Evictions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Which pending pods may cause a purchase at all. */
public final class Eligibility {
  private Eligibility() {}

  /** The pods that may, in the scheduler's order. The plan is told why each of the others waits. */
  public static List<Pod> sift(List<Pod> pending, Instant now, ScalingPlan.Builder plan) {
    List<Pod> eligible = new ArrayList<>(pending.size());
    for (Pod pod : pending) {
      Instant due = pod.scaleUpDelay().isZero() ? now : pod.createdAt().plus(pod.scaleUpDelay());
      if (pod.hindrance().isPresent()) {
        plan.waiting(
            pod.id(),
            Reason.of(
                Reason.Code.POD_HINDERED,
                "No node is bought for it because " + pod.hindrance().get() + "."));
      } else if (due.isAfter(now)) {
        plan.revisitAt(due)
            .waiting(
                pod.id(),
                Reason.of(
                    Reason.Code.BATCHING,
                    "It asks that no node be bought for it before " + due + "."));
      } else {
        eligible.add(pod);
      }
    }
    eligible.sort(Evictions.SCHEDULING_ORDER);
    return eligible;
  }
}
