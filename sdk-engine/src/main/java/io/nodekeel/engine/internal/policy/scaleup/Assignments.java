package io.nodekeel.engine.internal.policy.scaleup;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.explain.Wording;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Writes into the plan where each pending pod goes, and orders the new nodes among those. */
final class Assignments {
  private static final String BATCH_TIMER = "batch";

  private final PlanState plan;
  private final Duration batchDelay;

  Assignments(PlanState plan, Duration batchDelay) {
    this.plan = plan;
    this.batchDelay = batchDelay;
  }

  /**
   * @param gangMembers the pods that were placed as an all-or-nothing step
   */
  void record(List<Fleet.Placed> placements, Set<Pod> gangMembers) {
    Map<String, List<Fleet.Placed>> onBoughtNodes =
        placements.stream()
            .filter(placed -> plan.purchases().isBought(placed.bin()))
            .collect(groupingBy(placed -> placed.bin().group().id()));
    onBoughtNodes.forEach((groupId, inGroup) -> order(groupId, inGroup, gangMembers));
    Optional<Reason> wait = batchWait(onBoughtNodes.values());
    if (wait.isPresent()) {
      plan.growth().postpone();
    }

    for (Fleet.Placed placed : placements) {
      String podId = placed.pod().id();
      if (wait.isPresent() && plan.purchases().isBought(placed.bin())) {
        plan.output().waiting(podId, wait.get());
        continue;
      }

      plan.output().assign(placed.assignment()).waiting(podId, Wording.placedOn(placed.bin()));
      plan.nominate(placed);
    }
  }

  private void order(String groupId, List<Fleet.Placed> placements, Set<Pod> gangMembers) {
    List<Pod> pods = Lists.transform(placements, Fleet.Placed::pod);
    Optional<Gang> gang =
        pods.stream()
            .filter(gangMembers::contains)
            .flatMap(pod -> pod.gang().stream())
            .filter(Gang::hasSeveralPods)
            .findFirst();
    if (gang.isPresent()) {
      plan.growth().makeAtomic(groupId);
    }
    Reason reason =
        gang.isEmpty()
            ? Wording.boughtFor(pods)
            : Reason.of(
                Reason.Code.PENDING_PODS,
                "For "
                    + Wording.count(pods.size(), "pending pod")
                    + ", so that gang "
                    + gang.get()
                    + " can start.");
    Reason noted = PurchaseNotes.addTo(reason, plan, placements);
    placements.forEach(placed -> plan.growth().order(placed.bin(), noted));
  }

  /** Present while every pod that needs a new node is younger than the delay. */
  private Optional<Reason> batchWait(Collection<List<Fleet.Placed>> placements) {
    Optional<Instant> oldest =
        placements.stream()
            .flatMap(List::stream)
            .map(placed -> placed.pod().createdAt())
            .min(Comparator.naturalOrder());
    if (oldest.isEmpty()) {
      return Optional.empty();
    }
    // The timer bounds the wait when the cluster's clock runs ahead of ours.
    Instant due = Comparators.min(oldest.get(), plan.since(BATCH_TIMER)).plus(batchDelay);
    if (!due.isAfter(plan.now())) {
      return Optional.empty();
    }
    plan.output().timer(BATCH_TIMER).revisitAt(due);
    return Optional.of(
        Reason.of(
            Reason.Code.BATCHING, "Nodes are chosen at " + due + ", in case more pods follow."));
  }
}
