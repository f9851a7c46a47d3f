package io.nodekeel.kubernetes.internal.translate;

import com.google.common.collect.Lists;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.kubernetes.internal.objects.NodeInfo;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Puts a node and its pods together, and numbers the GPUs that they share. */
public final class NodeTranslator {
  private NodeTranslator() {}

  /** {@code uids} is told of each pod of the result. */
  public static Node translate(
      NodeInfo info,
      Collection<TranslatedPod> pods,
      NodeAttachments attachments,
      BiConsumer<Pod, String> uids) {
    NodeShape shape = attachments.shapeOf(info, pods);
    List<String> sharedDevices =
        pods.stream().flatMap(pod -> pod.gpuGroups().stream()).distinct().sorted().toList();
    List<Pod> placed = new ArrayList<>(pods.size());
    for (TranslatedPod each : pods) {
      Pod pod = onDevices(each, shape, sharedDevices);
      // This applies only during a drain. On a ready node, a node-bound pod would be counted as
      // overhead of the whole group.
      if (shape.taints().contains(Taint.REMOVING)
          && (each.isOverdue() || wouldBeRecreatedHere(pod))) {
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
        Node.builder(info.name(), info.providerId(), shape)
            .createdAt(info.createdAt())
            .ready(info.ready())
            .cordoned(info.cordoned())
            .deletionDelayed(info.deletionDelayed())
            .replacementRequested(info.replacementRequested())
            .conditions(info.conditions())
            .excludedFromLoadBalancers(info.excludedFromLoadBalancers())
            .pods(placed);
    Optional.ofNullable(info.protection()).ifPresent(node::protectedBecause);
    return node.build();
  }

  /**
   * Whether the pod is expendable and its replacements would land on this node again, so that a
   * drain would never end.
   */
  private static boolean wouldBeRecreatedHere(Pod pod) {
    return pod.mobility() == Pod.Mobility.MOVABLE
        && pod.hindrance().isPresent()
        && pod.shape().tolerates(Taint.REMOVING)
        && pod.shape().unevaluatedConstraint().isEmpty()
        && pod.disruptionBudgets().isEmpty()
        && pod.gang().filter(Gang::hasSeveralPods).isEmpty();
  }

  private static Pod onDevices(
      TranslatedPod translated, NodeShape node, List<String> sharedDevices) {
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
