package io.nodekeel.engine.internal.policy.scaleup;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.policy.cost.SpotRules;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.provisioning.NodeScope;
import io.nodekeel.engine.internal.policy.provisioning.Provisioner;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives scarce nodes to the pods that a fair-share scheduler takes first. Packing pods together is
 * cheaper but ignores their order, so they are divided only if a later one has taken the place of
 * an earlier.
 */
final class PodsInTurn {
  private final PlanState plan;
  private final Provisioner provisioner;
  private final NodeScope scope;
  private final Set<SpotRules.Need> withoutRoom = new HashSet<>();

  private PodsInTurn(PlanState plan, Provisioner provisioner, NodeScope scope) {
    this.plan = plan;
    this.provisioner = provisioner;
    this.scope = scope;
  }

  /** As {@link Provisioner#place}, for pods in the scheduler's order. */
  static List<Pod> place(PlanState plan, Provisioner provisioner, List<Pod> pods, NodeScope scope) {
    Map<String, Queue> queues = plan.snapshot().cluster().queues();
    // A pod with rules about its neighbours may need one that comes after it.
    if (!pods.stream()
        .allMatch(
            pod ->
                pod.queue().map(queues::get).flatMap(Queue::guarantee).isPresent()
                    && pod.shape().neighborRules().isEmpty())) {
      return provisioner.place(pods, scope);
    }
    int start = plan.fleet().placements().size();
    new PodsInTurn(plan, provisioner, scope).place(pods);
    Set<Pod> placed =
        plan.fleet().placementsSince(start).stream()
            .map(Fleet.Placed::pod)
            .collect(toImmutableSet());
    return pods.stream().filter(pod -> !placed.contains(pod)).toList();
  }

  private void place(List<Pod> candidates) {
    List<Pod> pods = candidates.stream().filter(pod -> !withoutRoom.contains(needOf(pod))).toList();
    int mark = plan.fleet().mark();
    List<Pod> unplaced = provisioner.place(pods, scope);
    if (!isOutOfTurn(pods, Set.copyOf(unplaced))) {
      unplaced.forEach(pod -> withoutRoom.add(needOf(pod)));
      return;
    }
    plan.fleet().rollBack(mark);
    Set<SpotRules.Need> probed = new HashSet<>();
    int known = withoutRoom.size();
    for (Pod pod : unplaced) {
      if (probed.add(needOf(pod))
          && plan.purchases()
              .quote(() -> provisioner.place(List.of(pod), scope).isEmpty())
              .isEmpty()) {
        withoutRoom.add(needOf(pod));
      }
    }
    if (withoutRoom.size() > known) {
      place(pods);
    } else {
      place(pods.subList(0, pods.size() / 2));
      place(pods.subList(pods.size() / 2, pods.size()));
    }
  }

  private SpotRules.Need needOf(Pod pod) {
    return plan.costs().spot().needOf(pod);
  }

  /** Age alone is no reason to divide them. */
  private static boolean isOutOfTurn(List<Pod> pods, Set<Pod> unplaced) {
    Set<List<?>> passedOver = new HashSet<>();
    for (Pod pod : unplaced.isEmpty() ? List.<Pod>of() : pods) {
      List<?> rank = List.of(pod.queue(), pod.priority());
      if (unplaced.contains(pod)) {
        passedOver.add(rank);
      } else if (passedOver.size() > (passedOver.contains(rank) ? 1 : 0)) {
        return true;
      }
    }
    return false;
  }
}
