package io.nodekeel.engine.internal.classic;

import com.google.common.collect.Comparators;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.internal.explain.Diagnosis;
import io.nodekeel.engine.internal.explain.Eligibility;
import io.nodekeel.engine.internal.explain.Wording;
import io.nodekeel.engine.internal.placement.EmptyRoom;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.GrowthLimits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * Cluster Autoscaler's scale-up: filter the pods that fit, estimate each group, grow the expander's
 * choice.
 */
final class ClassicScaleUp {
  private static final Duration POD_BUFFER = Duration.ofSeconds(2);
  private static final Duration GPU_POD_BUFFER = Duration.ofSeconds(30);
  private static final int EXPENDABLE_BELOW_PRIORITY = -10;
  private static final int MAX_NODES_PER_SCALE_UP = 1000;

  private static final Reason EXPENDABLE =
      Reason.of(
          Reason.Code.OTHER,
          "Its priority is below -10, so no node is bought for it; raise its priority.");
  private static final Reason NEXT_PASS =
      Reason.of(
          Reason.Code.BATCHING, "One group grows in each pass; its turn comes in a later one.");

  private static final Reason UNHEALTHY =
      Reason.of(
          Reason.Code.NODE_NOT_READY,
          "The groups that suit it have too many nodes that are not ready; repair them.");

  private final ClusterSnapshot snapshot;
  private final Instant now;
  private final Expander expander;
  private final Fleet fleet;
  private final HintedPlacer placer;
  private final ScalingPlan.Builder plan;
  private final GrowthLimits growthLimits;

  ClassicScaleUp(
      ClusterSnapshot snapshot,
      Instant now,
      Expander expander,
      Fleet fleet,
      HintedPlacer placer,
      ScalingPlan.Builder plan) {
    this.snapshot = snapshot;
    this.now = now;
    this.expander = expander;
    this.fleet = fleet;
    this.placer = placer;
    this.plan = plan;
    growthLimits = new GrowthLimits(snapshot);
  }

  /** Returns whether a group grows. */
  boolean plan() {
    Map<PodShape, List<Pod>> unschedulable = filterOutSchedulable();
    boolean grew =
        !unschedulable.isEmpty()
            && !isBatching(unschedulable.values())
            && growOneGroup(unschedulable);
    for (Fleet.Placed placed : fleet.placements()) {
      plan.assign(placed.assignment()).waiting(placed.pod().id(), Wording.placedOn(placed.bin()));
    }
    return grew;
  }

  private Map<PodShape, List<Pod>> filterOutSchedulable() {
    Map<PodShape, List<Pod>> unschedulable = new LinkedHashMap<>();
    for (Pod pod : Eligibility.sift(snapshot.cluster().pendingPods(), now, plan)) {
      if (pod.priority() < EXPENDABLE_BELOW_PRIORITY) {
        plan.waiting(pod.id(), EXPENDABLE);
      } else if (unschedulable.containsKey(pod.shape()) || !placer.place(pod, bin -> true)) {
        unschedulable.computeIfAbsent(pod.shape(), shape -> new ArrayList<>()).add(pod);
      }
    }
    return unschedulable;
  }

  private boolean isBatching(Collection<List<Pod>> podsByShape) {
    List<Pod> pods = podsByShape.stream().flatMap(List::stream).toList();
    Instant due =
        Comparators.max(
            oldest(pods.stream()).plus(POD_BUFFER),
            oldest(pods.stream().filter(pod -> pod.shape().gpus().devices() > 0))
                .plus(GPU_POD_BUFFER));
    if (!due.isAfter(now)) {
      return false;
    }
    Reason reason =
        Reason.of(
            Reason.Code.BATCHING, "Nodes are chosen at " + due + ", in case more pods follow.");
    pods.forEach(pod -> plan.waiting(pod.id(), reason));
    plan.revisitAt(due);
    return true;
  }

  private static Instant oldest(Stream<Pod> pods) {
    return pods.map(Pod::createdAt).min(Comparator.naturalOrder()).orElse(Instant.MIN);
  }

  private boolean growOneGroup(Map<PodShape, List<Pod>> unschedulable) {
    List<GroupView> growable =
        snapshot.groups().values().stream()
            .filter(group -> growthLimits.remaining(group) > 0 && isHealthy(group))
            .toList();
    unschedulable.forEach(
        (shape, pods) -> {
          boolean servable = growable.stream().anyMatch(group -> wouldTake(group, shape));
          boolean barred =
              snapshot.groups().values().stream()
                  .anyMatch(group -> growthLimits.remaining(group) > 0 && wouldTake(group, shape));
          Reason reason =
              servable
                  ? NEXT_PASS
                  : barred
                      ? UNHEALTHY
                      : Diagnosis.of(
                          shape, snapshot.groups().values(), snapshot, growthLimits, fleet);
          pods.forEach(pod -> plan.waiting(pod.id(), reason));
        });
    List<Estimate> options = new ArrayList<>();
    for (GroupView group : growable) {
      int mark = fleet.mark();
      Estimate estimate = fill(group, unschedulable.values());
      fleet.rollBack(mark);
      if (estimate.nodes() > 0) {
        options.add(estimate);
      }
    }
    if (options.isEmpty()) {
      return false;
    }
    Estimate chosen = fill(choose(options).group(), unschedulable.values());
    plan.add(
        new Action.Grow(chosen.group().id(), chosen.nodes(), Wording.boughtFor(chosen.pods())));
    return true;
  }

  private Estimate fill(GroupView group, Collection<List<Pod>> podsByShape) {
    return Estimate.fill(
        fleet, group, podsByShape, Math.min(growthLimits.remaining(group), MAX_NODES_PER_SCALE_UP));
  }

  private boolean wouldTake(GroupView group, PodShape shape) {
    return Diagnosis.suits(group, shape)
        && fleet.ruleAgainstNewNode(shape, group, EmptyRoom.of(group).orElseThrow()).isEmpty();
  }

  private boolean isHealthy(GroupView group) {
    Optional<String> id = Optional.of(group.id());
    return !ClassicPolicy.isUnhealthy(
        snapshot.nodes().stream().filter(view -> view.groupId().equals(id)).toList());
  }

  /** Ties are broken at random in the original; seeding with the time keeps results repeatable. */
  private Estimate choose(List<Estimate> options) {
    List<Estimate> tied = expander.best(options, snapshot);
    return tied.get(new SplittableRandom(now.toEpochMilli()).nextInt(tied.size()));
  }
}
