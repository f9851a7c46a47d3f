package io.nodekeel.engine.internal.policy.scaleup;

import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.explain.Eligibility;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.plan.PlanStep;
import io.nodekeel.engine.internal.policy.provisioning.NodeScope;
import io.nodekeel.engine.internal.policy.provisioning.Provisioner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Goes through the pending work in the scheduler's order, charging queues and finding nodes. */
public final class PendingPods implements PlanStep {
  private final PlanState plan;
  private final Duration batchDelay;
  private final Set<Pod> gangMembers = Sets.newIdentityHashSet();

  public PendingPods(PlanState plan, Duration batchDelay) {
    this.plan = plan;
    this.batchDelay = batchDelay;
  }

  @Override
  public void run() {
    int start = plan.fleet().placements().size();
    placeEligiblePods();
    new Assignments(plan, batchDelay).record(plan.fleet().placementsSince(start), gangMembers);
  }

  private void placeEligiblePods() {
    List<Pod> pending =
        Eligibility.sift(plan.snapshot().cluster().pendingPods(), plan.now(), plan.output());
    if (pending.isEmpty()) {
      return;
    }
    int start = plan.fleet().mark();
    place(pending);
    if (pending.stream().anyMatch(pod -> pod.gang().isPresent() && !gangMembers.contains(pod))
        && plan.purchases().splitRequests().admitLargeGangs(plan.purchases().limits())) {
      plan.fleet().rollBack(start);
      gangMembers.clear();
      place(pending);
    }
  }

  private void place(List<Pod> pending) {
    Provisioner provisioner = Provisioner.preferringUntriedGroups(plan);
    QuotaLedger ledger = new QuotaLedger(plan.snapshot());
    SinglePods singlePods = new SinglePods(plan, provisioner, ledger);
    Gangs gangs = new Gangs(plan, provisioner, ledger, singlePods, pending);
    Map<Integer, List<Pod>> byPriority =
        pending.stream()
            .collect(Collectors.groupingBy(Pod::priority, LinkedHashMap::new, Collectors.toList()));
    for (List<Pod> equals : byPriority.values()) {
      // Pods between two gangs are packed together, which is cheaper than one by one.
      List<Pod> run = new ArrayList<>();
      for (Pod pod : equals) {
        if (pod.gang().isEmpty()) {
          run.add(pod);
        } else if (gangs.isUntried(pod.gang().get())) {
          singlePods.plan(run, NodeScope.ANYWHERE);
          run.clear();
          gangMembers.addAll(gangs.planMinimum(pod.gang().get()));
        }
      }
      singlePods.plan(run, NodeScope.ANYWHERE);
      gangMembers.addAll(gangs.planElasticSteps());
    }
  }
}
