package io.nodekeel.engine.internal.policy;

import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.explain.Eligibility;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Goes through the pending work in the scheduler's order, charging queues and finding nodes. */
final class ScaleUp {
  private final Draft draft;
  private final Set<Pod> gangMembers = Sets.newIdentityHashSet();

  ScaleUp(Draft draft) {
    this.draft = draft;
  }

  /** The pods that were placed as an all-or-nothing step. */
  Set<Pod> gangMembers() {
    return gangMembers;
  }

  void planPendingPods() {
    List<Pod> pending =
        Eligibility.sift(draft.snapshot.cluster().pendingPods(), draft.context.now(), draft.plan);
    if (pending.isEmpty()) {
      return;
    }
    int start = draft.fleet.mark();
    plan(pending);
    if (pending.stream().anyMatch(pod -> pod.gang().isPresent() && !gangMembers.contains(pod))
        && draft.splitRequests.admitLargeGangs(draft.growthLimits)) {
      draft.fleet.rollBack(start);
      gangMembers.clear();
      plan(pending);
    }
  }

  private void plan(List<Pod> pending) {
    Placer placer = Placer.preferringUntriedGroups(draft);
    QuotaLedger ledger = new QuotaLedger(draft.snapshot);
    LoosePods loosePods = new LoosePods(draft, placer, ledger);
    Gangs gangs = new Gangs(draft, placer, ledger, loosePods, pending);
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
          loosePods.plan(run, Scope.ANYWHERE);
          run.clear();
          gangMembers.addAll(gangs.planMinimum(pod.gang().get()));
        }
      }
      loosePods.plan(run, Scope.ANYWHERE);
      gangMembers.addAll(gangs.planElasticSteps());
    }
  }
}
