package io.nodekeel.engine.internal.policy.scaleup;

import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.provisioning.NodeScope;
import io.nodekeel.engine.internal.policy.provisioning.Provisioner;
import io.nodekeel.engine.internal.policy.quota.FairShareOrder;
import io.nodekeel.engine.internal.policy.quota.QuotaLedger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/** Goes through waiting work in the scheduler's order, charging queues and finding nodes. */
public final class JobPlanner {
  /** In a larger backlog each priority packs well by itself, and a second attempt costs more. */
  private static final int MOST_PACKED_ACROSS_PRIORITIES = 500;

  private final PlanState plan;
  private final Provisioner provisioner;
  private final Supplier<QuotaLedger> ledgers;
  private final Set<Pod> gangMembers = Sets.newIdentityHashSet();
  private final Map<Pod, Reason> waiting = new LinkedHashMap<>();

  /**
   * @param planned the pods that earlier work has placed, which use quota too
   */
  public JobPlanner(PlanState plan, Provisioner provisioner, List<Pod> planned) {
    this.plan = plan;
    this.provisioner = provisioner;
    ledgers =
        () -> {
          QuotaLedger ledger = new QuotaLedger(plan.snapshot());
          ledger.charge(planned);
          return ledger;
        };
  }

  /** The pods that were placed as an all-or-nothing step. */
  public Set<Pod> gangMembers() {
    return gangMembers;
  }

  /** Why each pod that has no place waits. */
  public Map<Pod, Reason> waiting() {
    return waiting;
  }

  /** Places what it can of the pods, which are sorted by priority and age. */
  public void place(List<Pod> pods) {
    if (pods.isEmpty() || placeAcrossPriorities(pods)) {
      return;
    }
    int start = plan.fleet().mark();
    int placedBefore = plan.fleet().placements().size();
    placeOnce(pods, Pod::priority);
    if (pods.stream().anyMatch(pod -> pod.gang().isPresent() && !gangMembers.contains(pod))
        && plan.purchases().splitRequests().admitLargeGangs(plan.purchases().limits())) {
      rollBack(start);
      placeOnce(pods, Pod::priority);
    }
    if (!waiting.isEmpty()) {
      // A pod that its queue refused at first may have got the quota of one that found no node.
      plan.fleet().placementsSince(placedBefore).forEach(placed -> waiting.remove(placed.pod()));
    }
  }

  /**
   * Priority decides only who goes without, and packing all pods together is cheaper. Returns
   * false, with nothing changed, if some pod that a group suits would wait or preempt.
   */
  private boolean placeAcrossPriorities(List<Pod> pods) {
    if (pods.size() > MOST_PACKED_ACROSS_PRIORITIES
        || pods.get(0).priority() == pods.get(pods.size() - 1).priority()) {
      return false;
    }
    int start = plan.fleet().mark();
    if (!placeOnce(pods, any -> 0).hasVictims()
        && waiting.values().stream().allMatch(why -> why.code() == Reason.Code.NO_GROUP_FITS)) {
      return true;
    }
    rollBack(start);
    return false;
  }

  private void rollBack(int mark) {
    plan.fleet().rollBack(mark);
    gangMembers.clear();
    waiting.clear();
  }

  private Preemption placeOnce(List<Pod> pods, ToIntFunction<Pod> rank) {
    QuotaLedger ledger = ledgers.get();
    Preemption preemption = new Preemption(plan, ledger);
    SinglePods singlePods = new SinglePods(plan, provisioner, ledger, preemption, waiting::put);
    Gangs gangs = new Gangs(plan, provisioner, ledger, preemption, singlePods, pods, waiting::put);
    for (List<Pod> tier : tiers(pods, rank, ledger)) {
      // Pods between two gangs are packed together, which is cheaper than one by one.
      List<Pod> run = new ArrayList<>();
      for (Pod pod : tier) {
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
    return preemption;
  }

  /**
   * The pods of each rank. Those of fair-share queues make one tier, in the place of the first of
   * them.
   */
  private Collection<List<Pod>> tiers(List<Pod> pods, ToIntFunction<Pod> rank, QuotaLedger ledger) {
    ClusterState cluster = plan.snapshot().cluster();
    Map<OptionalInt, List<Pod>> tiers = new LinkedHashMap<>();
    for (Pod pod : pods) {
      tiers
          .computeIfAbsent(
              FairShareOrder.appliesTo(pod, cluster, ledger)
                  ? OptionalInt.empty()
                  : OptionalInt.of(rank.applyAsInt(pod)),
              key -> new ArrayList<>())
          .add(pod);
    }
    tiers.computeIfPresent(
        OptionalInt.empty(),
        (key, shared) -> FairShareOrder.sort(shared, cluster, ledger, attainableGpus()));
    return tiers.values();
  }

  private double attainableGpus() {
    return plan.fleet().bins().stream().mapToDouble(bin -> bin.roomNow().shape().gpus()).sum()
        + plan.snapshot().groups().values().stream()
            .mapToDouble(
                group ->
                    (double) plan.purchases().limits().remaining(group)
                        * group.template().map(NodeShape::gpus).orElse(0))
            .sum();
  }
}
