package io.nodekeel.engine.internal.policy.scaleup;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.explain.Eligibility;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.plan.PlanStep;
import io.nodekeel.engine.internal.policy.provisioning.Provisioner;
import java.time.Duration;
import java.util.List;

/**
 * Finds nodes for the pods that the scheduler could not place, and says why each of the others
 * waits.
 */
public final class PendingPods implements PlanStep {
  private final PlanState plan;
  private final Duration batchDelay;

  public PendingPods(PlanState plan, Duration batchDelay) {
    this.plan = plan;
    this.batchDelay = batchDelay;
  }

  @Override
  public void run() {
    List<Pod> eligible =
        Eligibility.sift(plan.snapshot().cluster().pendingPods(), plan.now(), plan.output());
    if (eligible.isEmpty()) {
      return;
    }
    int start = plan.fleet().placements().size();
    JobPlanner jobs = new JobPlanner(plan, Provisioner.preferringUntriedGroups(plan), List.of());
    jobs.place(eligible);
    jobs.waiting().forEach((pod, reason) -> plan.output().waiting(pod.id(), reason));
    new Assignments(plan, batchDelay)
        .record(plan.fleet().placementsSince(start), jobs.gangMembers());
  }
}
