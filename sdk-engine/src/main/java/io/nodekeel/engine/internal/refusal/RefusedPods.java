package io.nodekeel.engine.internal.refusal;

import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.engine.internal.explain.Diagnosis;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Rewrites the pods that the scheduler refuses, so that the policy needs no special case: a pod on
 * trial excludes the nodes that refused it, and the others are marked as hindered.
 */
final class RefusedPods {
  private RefusedPods() {}

  static ClusterState rewrite(ClusterSnapshot snapshot, Collection<StuckPods> stuckGroups) {
    Map<Pod, Pod> rewritten = new HashMap<>();
    for (StuckPods stuck : stuckGroups) {
      Map<PodShape, PodShape> shapes = new HashMap<>();
      for (int i = 0; i < stuck.members.size(); i++) {
        Pod pod = stuck.members.get(i);
        Pod.Builder changed =
            stuck.holdsBack(i)
                ? pod.toBuilder().hinderedBecause("the scheduler refuses it")
                : pod.toBuilder()
                    .shape(
                        shapes.computeIfAbsent(
                            pod.shape(), shape -> offRefusedNodes(shape, stuck, snapshot)));
        rewritten.put(pod, changed.build());
      }
    }
    return snapshot
        .cluster()
        .withPendingPods(
            snapshot.cluster().pendingPods().stream()
                .map(pod -> rewritten.getOrDefault(pod, pod))
                .toList());
  }

  /**
   * Excludes the refused nodes. A gang member that no group suits, such as a launcher, may still
   * use them.
   */
  private static PodShape offRefusedNodes(
      PodShape shape, StuckPods stuck, ClusterSnapshot snapshot) {
    Predicate<PodShape> canBeBoughtFor =
        any -> snapshot.groups().values().stream().anyMatch(group -> Diagnosis.suits(group, any));
    if (stuck.equivalenceGroup instanceof EquivalenceGroup.OfGang
        && !canBeBoughtFor.test(shape)
        && stuck.members.stream().map(Pod::shape).distinct().anyMatch(canBeBoughtFor)) {
      return shape;
    }
    LabelRequirement elsewhere =
        new LabelRequirement(
            NodeLabels.NAME,
            LabelRequirement.Operator.NOT_IN,
            ImmutableSet.copyOf(stuck.refusedNodes));
    return shape.withSelector(shape.selector().and(NodeSelector.allOf(List.of(elsewhere))));
  }
}
