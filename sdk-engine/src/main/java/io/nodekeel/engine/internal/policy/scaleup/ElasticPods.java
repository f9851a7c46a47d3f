package io.nodekeel.engine.internal.policy.scaleup;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.provisioning.NodeScope;
import io.nodekeel.engine.internal.policy.provisioning.Provisioner;
import io.nodekeel.engine.internal.policy.quota.QuotaLedger;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Keeps a place only for those of a gang's pods beyond its minimums that its scheduler would start.
 */
final class ElasticPods {
  private final PlanState plan;
  private final Provisioner provisioner;
  private final QuotaLedger ledger;
  private final BiConsumer<Pod, Reason> waiting;

  ElasticPods(
      PlanState plan,
      Provisioner provisioner,
      QuotaLedger ledger,
      BiConsumer<Pod, Reason> waiting) {
    this.plan = plan;
    this.provisioner = provisioner;
    this.ledger = ledger;
    this.waiting = waiting;
  }

  /**
   * @param planner admits and places as many of some pods as it can
   */
  void plan(PendingGang gang, List<Pod> pods, Consumer<List<Pod>> planner) {
    int mark = plan.fleet().mark();
    int start = plan.fleet().placements().size();
    if (gang.gang().podOrder().isEmpty()) {
      planner.accept(pods);
    } else {
      planUpToFirstFailure(gang.inOrder(pods), planner);
    }
    if (!gang.gang().domainChecks().isEmpty()) {
      refusalOf(gang, List.copyOf(plan.fleet().placementsSince(start)))
          .ifPresent(
              reason -> {
                undo(mark, start);
                pods.forEach(pod -> waiting.accept(pod, reason));
              });
    }
  }

  /**
   * Pods are packed together, which is cheaper. If one is passed over, those after it are taken
   * back.
   */
  private void planUpToFirstFailure(List<Pod> pods, Consumer<List<Pod>> planner) {
    int from = 0;
    int to = pods.size();
    while (from < pods.size()) {
      int mark = plan.fleet().mark();
      int start = plan.fleet().placements().size();
      List<Pod> tried = pods.subList(from, to);
      planner.accept(tried);
      Set<Pod> placed =
          plan.fleet().placementsSince(start).stream()
              .map(Fleet.Placed::pod)
              .collect(toImmutableSet());
      int failure = Iterables.indexOf(tried, pod -> !placed.contains(pod));
      if (failure < 0) {
        from = to;
        to = pods.size();
      } else if (failure < placed.size()) {
        undo(mark, start);
        to = from + failure + 1;
      } else {
        Pod head = tried.get(failure);
        Reason behind =
            Reason.of(
                Reason.Code.SCHEDULER_REFUSES,
                "Its scheduler tries it only after pod "
                    + head
                    + " of the same gang, which cannot start; see why that waits, or delete it.");
        for (int i = from + failure + 1; i < pods.size(); i++) {
          // A pod that was tried beside it, and is like it, has the same reason already.
          if (i >= to || !pods.get(i).shape().equals(head.shape())) {
            waiting.accept(pods.get(i), behind);
          }
        }
        return;
      }
    }
  }

  /** Each pod is a step of its own, so one of each set stands for the others. */
  private Optional<Reason> refusalOf(PendingGang gang, List<Fleet.Placed> placements) {
    Set<String> sets = new HashSet<>();
    for (Fleet.Placed placed : placements) {
      if (sets.add(placed.pod().podSet())) {
        Optional<Reason> refusal =
            new DomainChecks(plan, provisioner, gang.gang(), List.of(placed))
                .pass(NodeScope.of(gang.gang()));
        if (refusal.isPresent()) {
          return refusal;
        }
      }
    }
    return Optional.empty();
  }

  private void undo(int mark, int start) {
    ledger.refund(Lists.transform(plan.fleet().placementsSince(start), Fleet.Placed::pod));
    plan.fleet().rollBack(mark);
  }
}
