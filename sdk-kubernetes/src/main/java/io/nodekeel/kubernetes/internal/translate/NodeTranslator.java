package io.nodekeel.kubernetes.internal.translate;

import com.google.common.collect.Lists;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.kubernetes.internal.facts.Lookup;
import io.nodekeel.kubernetes.internal.facts.NodeFacts;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Puts a node and its pods together, and numbers the GPUs that they share. */
final class NodeTranslator {
  private NodeTranslator() {}

  /** {@code uids} is told of each pod of the result. */
  static Node translate(
      NodeFacts facts, Collection<Translated> pods, Lookup lookup, BiConsumer<Pod, String> uids) {
    NodeShape shape = DraRules.shapeOf(facts, lookup);
    List<String> sharedDevices =
        pods.stream().flatMap(pod -> pod.gpuGroups().stream()).distinct().sorted().toList();
    List<Pod> placed = new ArrayList<>(pods.size());
    for (Translated each : pods) {
      Pod pod = onDevices(each, shape, sharedDevices);
      // Only in a drain, since on a ready node it would be taken for overhead of the whole group.
      if (shape.taints().contains(Taint.REMOVING) && (each.isOverdue() || returnsInVain(pod))) {
        pod =
            pod.toBuilder()
                .mobility(Pod.Mobility.NODE_BOUND)
                .evictedLast(!each.isOverdue())
                .build();
      }
      uids.accept(pod, each.uid());
      placed.add(pod);
    }
    Node.Builder node =
        Node.builder(facts.name(), facts.providerId(), shape)
            .createdAt(facts.createdAt())
            .ready(facts.ready())
            .cordoned(facts.cordoned())
            .deletionDelayed(facts.deletionDelayed())
            .pods(placed);
    Optional.ofNullable(facts.protection()).ifPresent(node::protectedBecause);
    return node.build();
  }

  /** Whether it is expendable, and its successors would keep a drain from ever ending. */
  private static boolean returnsInVain(Pod pod) {
    return pod.mobility() == Pod.Mobility.MOVABLE
        && pod.hindrance().isPresent()
        && pod.shape().tolerates(Taint.REMOVING)
        && pod.shape().unevaluatedConstraint().isEmpty()
        && pod.disruptionBudgets().isEmpty()
        && pod.gang().filter(Gang::hasSeveralPods).isEmpty();
  }

  private static Pod onDevices(Translated translated, NodeShape node, List<String> sharedDevices) {
    Pod pod = translated.pod();
    List<Integer> devices = Lists.transform(translated.gpuGroups(), sharedDevices::indexOf);
    // A node that has lost GPUs may have fewer than its pods name.
    boolean known =
        !devices.isEmpty()
            && devices.size() == pod.shape().gpus().devices()
            && Collections.max(devices) < node.gpus();
    return known ? pod.toBuilder().devices(devices).build() : pod;
  }
}
