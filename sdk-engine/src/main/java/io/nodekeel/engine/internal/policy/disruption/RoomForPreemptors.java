package io.nodekeel.engine.internal.policy.disruption;

import com.google.common.base.Suppliers;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.NodeSummary;
import io.nodekeel.engine.internal.placement.Room;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.quota.QuotaLedger;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Finds the nodes that must stay open. A scheduler that sees no open room evicts running work for a
 * pod that outranks it, sooner than a closed node could be opened. So room stays open for as many
 * such pods as came lately.
 */
final class RoomForPreemptors {

  private RoomForPreemptors() {}

  static Set<Bin> in(PlanState plan) {
    List<Pod> preemptors = preemptors(plan);
    if (preemptors.isEmpty()) {
      return Set.of();
    }
    // Nodes that are open anyway are used first.
    List<Bin> bins =
        plan.fleet().existing().stream()
            .filter(
                bin ->
                    (bin.isClosed() || bin.view().phase() == NodeView.Phase.READY)
                        && !plan.isRemoved(bin))
            .sorted(Comparator.comparing(Bin::isClosed).thenComparing(Bin::isIdle))
            .toList();
    Map<Bin, Room> used = new HashMap<>();
    for (Pod pod : preemptors) {
      bins.stream()
          .filter(bin -> used.getOrDefault(bin, bin.roomNow()).accepts(pod.shape()))
          .findFirst()
          .ifPresent(bin -> used.put(bin, used.getOrDefault(bin, bin.roomNow()).take(pod.shape())));
    }
    return used.keySet();
  }

  private static List<Pod> preemptors(PlanState plan) {
    ClusterSnapshot snapshot = plan.snapshot();
    List<Pod> able =
        plan.costs().recent().sample().stream()
            .filter(pod -> pod.mayPreempt() && !pod.shape().tolerates(Taint.CLOSED))
            .toList();
    if (able.isEmpty()) {
      return able;
    }
    int lowest =
        snapshot.nodes().stream()
            .mapToInt(view -> NodeSummary.of(view).lowestPriority())
            .min()
            .orElse(Integer.MAX_VALUE);
    Supplier<List<String>> borrowers = Suppliers.memoize(() -> borrowers(snapshot));
    return able.stream()
        .filter(
            pod ->
                pod.priority() > lowest
                    || pod.queue()
                        .filter(
                            own -> borrowers.get().stream().anyMatch(other -> !other.equals(own)))
                        .isPresent())
        .toList();
  }

  /** The queues that are beyond their guarantee, and so could be reclaimed from. */
  private static List<String> borrowers(ClusterSnapshot snapshot) {
    QuotaLedger ledger = new QuotaLedger(snapshot);
    return snapshot.cluster().queues().values().stream()
        .filter(
            queue -> queue.guarantee().isPresent() && !ledger.isWithinGuarantee(queue, List.of()))
        .map(Queue::name)
        .toList();
  }
}
