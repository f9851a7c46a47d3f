package io.nodekeel.kubernetes.internal.translate;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import java.util.HashMap;
import java.util.Map;

/** The amounts that are left on a node, with its GPUs as one sum. Not thread-safe. */
final class FreeResources {
  private final long gpuMemoryMib;

  /** Doubles, since a sum of requests may not fit 63 bits. */
  private final Map<String, Double> left;

  FreeResources(NodeShape node) {
    gpuMemoryMib = node.gpuMemoryMib();
    left = amounts(node.allocatable(), node.maxPods(), (double) node.gpus() * GpuRequest.WHOLE);
  }

  void take(PodShape pod) {
    amounts(pod).forEach((name, amount) -> left.merge(name, -amount, Double::sum));
  }

  boolean fits(PodShape pod) {
    return amounts(pod).entrySet().stream()
        .allMatch(asked -> asked.getValue() <= Math.max(0, left.getOrDefault(asked.getKey(), 0.0)));
  }

  private Map<String, Double> amounts(PodShape pod) {
    return amounts(
        pod.requests(), 1, (double) pod.gpus().devices() * pod.gpus().shareOf(gpuMemoryMib));
  }

  private static Map<String, Double> amounts(Resources resources, int pods, double gpuShares) {
    Map<String, Double> amounts = new HashMap<>();
    resources.extended().forEach((name, amount) -> amounts.put(name, (double) amount));
    amounts.put("cpu", (double) resources.cpuMillis());
    amounts.put("memory", (double) resources.memoryBytes());
    amounts.put("pods", (double) pods);
    amounts.put("gpus", gpuShares);
    return amounts;
  }
}
