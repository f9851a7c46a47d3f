package io.nodekeel.engine.internal.policy.demand;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.explain.Wording;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.NodeSummary;
import io.nodekeel.engine.internal.policy.cost.SpotRules;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.provisioning.Provisioner;
import io.nodekeel.engine.internal.policy.scaleup.JobPlanner;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Places the stand-in pods of capacity requests, buys what they need, and answers each request. */
final class StandInPods {
  private final PlanState plan;
  private final Supplier<Provisioner> buying;

  StandInPods(PlanState plan) {
    this.plan = plan;
    buying = Suppliers.memoize(() -> Provisioner.preferringUntriedGroups(plan));
  }

  void serve(CapacityRequest request) {
    Optional<String> hindrance =
        request.pods().stream().flatMap(pod -> pod.hindrance().stream()).findFirst();
    if (hindrance.isPresent()) {
      plan.output()
          .answer(
              request.id(),
              Reason.of(
                  Reason.Code.POD_HINDERED,
                  "No node is bought for it because " + hindrance.get() + "."));
      return;
    }
    int start = plan.fleet().placements().size();
    JobPlanner jobs =
        new JobPlanner(
            plan,
            request.kind() == CapacityRequest.Kind.CHECK
                ? Provisioner.withoutBuying(plan)
                : buying.get(),
            plannedInQueues(request));
    jobs.place(
        request.kind() == CapacityRequest.Kind.BUFFER
            ? placeOnBusyNodes(request.pods())
            : ImmutableList.sortedCopyOf(Evictions.SCHEDULING_ORDER, request.pods()));
    List<Fleet.Placed> placements = plan.fleet().placementsSince(start);
    record(request, placements, jobs.gangMembers());
    plan.output()
        .answer(
            request.id(),
            jobs.waiting().values().stream()
                .findFirst()
                .map(cause -> refusal(request, cause))
                .orElseGet(() -> progress(placements)));
  }

  /** The pending pods and stand-ins that have a place already, and so use their queues' quota. */
  private List<Pod> plannedInQueues(CapacityRequest request) {
    if (request.pods().stream().allMatch(pod -> pod.queue().isEmpty())) {
      return List.of();
    }
    Set<Pod> displaced = Set.copyOf(plan.snapshot().displacedPods());
    return plan.fleet().placements().stream()
        .map(Fleet.Placed::pod)
        .filter(pod -> pod.queue().isPresent() && !displaced.contains(pod))
        .toList();
  }

  /**
   * Spare room beside running pods is free, and lets a node go that was bought for it. Returns the
   * other pods.
   */
  private List<Pod> placeOnBusyNodes(List<Pod> pods) {
    List<Pod> left = new ArrayList<>();
    Set<PodShape> full = new HashSet<>();
    SpotRules spot = plan.costs().spot();
    for (Pod pod : pods) {
      Pod alone =
          Pod.builder(pod.id(), pod.shape())
              .createdAt(pod.createdAt())
              .mobility(pod.mobility())
              .spot(pod.spot())
              .preferences(pod.preferences())
              .preferenceTags(pod.preferenceTags())
              .build();
      SpotRules.Access access = spot.accessOf(alone);
      if (full.contains(pod.shape())
          || !plan.fleet()
              .placeTightest(
                  alone,
                  bin ->
                      bin.exists()
                          && !NodeSummary.of(bin.view()).drained()
                          && spot.permits(access, bin))) {
        full.add(pod.shape());
        left.add(alone);
      }
    }
    return left;
  }

  private void record(
      CapacityRequest request, List<Fleet.Placed> placements, Set<Pod> gangMembers) {
    boolean buffer = request.kind() == CapacityRequest.Kind.BUFFER;
    Reason buy =
        Reason.of(
            buffer ? Reason.Code.WARM_SPARE : Reason.Code.PENDING_PODS,
            "For the " + Wording.count(request.pods().size(), "pod") + " of " + request + ".");
    Reason keep =
        Reason.of(
            buffer ? Reason.Code.WARM_SPARE : Reason.Code.ROOM_NEEDED,
            "It has room that is kept for " + request + ".");
    for (Fleet.Placed placed : placements) {
      boolean bought = plan.purchases().isBought(placed.bin());
      if (bought) {
        plan.growth().order(placed.bin(), buy);
        if (gangMembers.contains(placed.pod()) && gangMembers.size() > 1) {
          plan.growth().makeAtomic(placed.bin().group().id());
        }
      }
      if (!bought || !plan.growth().isPostponed()) {
        plan.nominate(placed);
      }
      plan.explainClaim(placed.bin(), keep);
    }
  }

  private static Reason refusal(CapacityRequest request, Reason cause) {
    return request.kind() == CapacityRequest.Kind.CHECK
            && cause.code() != Reason.Code.QUEUE_LIMIT
            && cause.code() != Reason.Code.QUEUE_INVALID
            && cause.code() != Reason.Code.UNEVALUATED_CONSTRAINT
        ? Reason.of(
            Reason.Code.NO_ROOM_ELSEWHERE,
            "The cluster has no room for its "
                + Wording.count(request.pods().size(), "pod")
                + ", and no node is bought for a check.")
        : cause;
  }

  private Reason progress(List<Fleet.Placed> placements) {
    List<Bin> coming =
        placements.stream().map(Fleet.Placed::bin).filter(bin -> !bin.exists()).distinct().toList();
    if (coming.isEmpty()
        && placements.stream().anyMatch(placed -> !placed.bin().gone().isEmpty())) {
      return Reason.of(
          Reason.Code.NODE_ON_ITS_WAY, "It waits for the room of pods that are ending.");
    } else if (coming.isEmpty()) {
      return Reason.of(
          Reason.Code.FITS_EXISTING_NODE,
          "Ready nodes have room for its " + Wording.count(placements.size(), "pod") + ".");
    } else if (plan.growth().isPostponed()
        && coming.stream().anyMatch(plan.purchases()::isBought)) {
      return Reason.of(
          Reason.Code.BATCHING,
          "Its nodes are ordered in a moment, with those for pods that are pending.");
    }
    return Reason.of(
        Reason.Code.NODE_ON_ITS_WAY,
        "It waits for "
            + Wording.count(coming.size(), "node")
            + " of group "
            + coming.stream().map(bin -> bin.group().id()).distinct().collect(joining(" and "))
            + ".");
  }
}
