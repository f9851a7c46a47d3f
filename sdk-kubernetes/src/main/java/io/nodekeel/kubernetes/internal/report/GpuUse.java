package io.nodekeel.kubernetes.internal.report;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import java.util.HashMap;
import java.util.Map;

/**
 * The GPUs that a group's registered nodes offer, and those that no pod requests.
 *
 * @param idleCostPerHour the idle GPUs' share of their nodes' price
 */
record GpuUse(double offered, double idle, double idleCostPerHour) {
  static final GpuUse NONE = new GpuUse(0, 0, 0);

  /** By the id of each group that has GPUs, or whose new nodes would. */
  static Map<String, GpuUse> byGroup(ClusterSnapshot snapshot) {
    Map<String, GpuUse> uses = new HashMap<>();
    snapshot.groups().values().stream()
        .filter(group -> group.template().filter(shape -> shape.gpus() > 0).isPresent())
        .forEach(group -> uses.put(group.id(), NONE));
    for (NodeView view : snapshot.nodes()) {
      GroupView group = view.groupId().map(snapshot.groups()::get).orElse(null);
      if (group != null && view.node().shape().gpus() > 0) {
        uses.merge(
            group.id(), of(view.node(), group.state().pricePerHour().orElse(0)), GpuUse::plus);
      }
    }
    return uses;
  }

  private static GpuUse of(Node node, double price) {
    NodeShape shape = node.shape();
    long requested =
        node.pods().stream()
            .map(pod -> pod.shape().gpus())
            .mapToLong(
                request ->
                    (long) request.devices()
                        * Math.min(GpuRequest.WHOLE, request.shareOf(shape.gpuMemoryMib())))
            .sum();
    double idle = Math.max(0, shape.gpus() - (double) requested / GpuRequest.WHOLE);
    return new GpuUse(shape.gpus(), idle, price * idle / shape.gpus());
  }

  private GpuUse plus(GpuUse other) {
    return new GpuUse(
        offered + other.offered, idle + other.idle, idleCostPerHour + other.idleCostPerHour);
  }
}
