package io.nodekeel.kubernetes.internal.translate;

import com.google.common.math.LongMath;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.kubernetes.internal.facts.Lookup;
import io.nodekeel.kubernetes.internal.facts.NodeFacts;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collection;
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

  private static Pod onDevices(Translated translated, NodeShape node, List<String> sharedDevices) {
    GpuRequest gpus = translated.pod().shape().gpus();
    if (gpus.devices() == 0 || gpus.shareOf(0) == GpuRequest.WHOLE) {
      return translated.pod();
    }
    Pod.Builder pod = translated.pod().toBuilder();
    List<Integer> devices = translated.gpuGroups().stream().map(sharedDevices::indexOf).toList();
    // A node that has lost GPUs may have fewer than its pods name.
    if (devices.size() == gpus.devices()
        && devices.stream().allMatch(device -> device < node.gpus())) {
      pod.devices(devices);
    }
    int share = gpus.shareOf(node.gpuMemoryMib());
    if (gpus.isByMemory() && share <= GpuRequest.WHOLE) {
      // KAI rounds the part of each device up to a hundredth.
      pod.gpuCharge(
          LongMath.divide(share, GpuRequest.WHOLE / 100, RoundingMode.CEILING)
              * gpus.devices()
              / 100.0);
    }
    return pod.build();
  }
}
