package io.nodekeel.engine.internal.refusal;

import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.internal.placement.NodeSummary;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The pending pods that a plan expects the scheduler to bind at once. */
final class PlannedFits {
  private final Map<String, String> nodeByPod = new LinkedHashMap<>();
  private final Map<String, NodeView> nodes = new HashMap<>();

  PlannedFits(ClusterSnapshot snapshot, ScalingPlan plan) {
    if (plan.assignments().stream()
        .noneMatch(each -> each.target() instanceof Assignment.ExistingNode)) {
      return;
    }
    // A pod rightly waits while its gang, or a pod that its rules count, waits for a node.
    Set<String> waitingGangs = new HashSet<>();
    Set<String> waitingTags = new HashSet<>();
    for (Assignment assignment : plan.assignments()) {
      if (assignment.target() instanceof Assignment.NewNode) {
        assignment.pod().gang().ifPresent(gang -> waitingGangs.add(gang.id()));
        waitingTags.addAll(assignment.pod().shape().tags());
      }
    }
    for (Assignment assignment : plan.assignments()) {
      Pod pod = assignment.pod();
      if (assignment.target() instanceof Assignment.ExistingNode node
          && !awaitsAnotherNode(plan, pod)
          && pod.gang().filter(gang -> waitingGangs.contains(gang.id())).isEmpty()
          && pod.shape().neighborRules().stream()
              .noneMatch(
                  rule ->
                      !(rule instanceof NeighborRule.Apart) && waitingTags.contains(rule.tag()))) {
        nodeByPod.put(pod.id(), node.name());
      }
    }
    Set<String> named = Set.copyOf(nodeByPod.values());
    snapshot.nodes().stream()
        .filter(view -> named.contains(view.node().name()))
        .forEach(view -> nodes.put(view.node().name(), view));
  }

  private static boolean awaitsAnotherNode(ScalingPlan plan, Pod pod) {
    Reason reason = plan.waitingPods().get(pod.id());
    return reason != null && reason.code() == Reason.Code.NODE_ON_ITS_WAY;
  }

  boolean isEmpty() {
    return nodeByPod.isEmpty();
  }

  /** The ready node that the pod seems to fit. */
  Optional<NodeView> nodeOf(String podId) {
    return Optional.ofNullable(nodeByPod.get(podId)).map(nodes::get);
  }

  /**
   * The earliest time since which the pod can have been refused on that node, going by the objects
   * alone. It may be too early, since they do not show when a finished pod freed its room.
   */
  Optional<Instant> refusedSince(Pod pod) {
    return nodeOf(pod.id())
        .filter(view -> !NodeSummary.of(view).terminating())
        .flatMap(
            view ->
                pod.unschedulableSince()
                    .map(
                        marked ->
                            Collections.max(
                                List.of(
                                    marked,
                                    view.node().createdAt(),
                                    NodeSummary.of(view).newestPod()))));
  }
}
