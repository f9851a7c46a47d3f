package io.nodekeel.cli.run;

import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.cli.plan.ReadOnlyNodeGroup;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.PassResult;
import io.nodekeel.simulator.internal.FixedCluster;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Plans a small made-up cluster while the real one is being listed, so that the JVM has linked and
 * compiled the planner by the first real plan. It shares nothing with the real autoscaler.
 */
final class WarmUp {
  private static final int ROUNDS = 4;
  private static final int NODES = 60;
  private static final int PENDING_PODS = 600;

  private static final Settings SETTINGS =
      Settings.of(
          Map.of("group-defaults.unneeded-time", "0s", "group-defaults.disruption-budget", "100%"));

  private WarmUp() {}

  static void startInBackground() {
    Thread thread = new Thread(WarmUp::run, "nodekeel-warm-up");
    thread.setDaemon(true);
    thread.start();
  }

  private static void run() {
    for (int round = 0; round < ROUNDS; round++) {
      planScaleUp();
      planScaleDown();
    }
  }

  static PassResult planScaleUp() {
    List<NodeGroup> groups = new ArrayList<>();
    for (int size = 1; size <= 8; size *= 2) {
      groups.add(group("cpu-" + size, shape(size, 0), List.of()));
      groups.add(group("gpu-" + size, shape(size, size), List.of()));
    }
    List<Pod> pods =
        IntStream.range(0, PENDING_PODS)
            .mapToObj(
                i ->
                    pod(
                        "pending-" + i,
                        PodShape.of(
                            Resources.ofMib(1_000L * (1 + i % 5), 2_048L * (1 + i % 3)),
                            i % 2 == 0 ? GpuRequest.NONE : GpuRequest.whole(1))))
            .toList();
    return plan(ClusterState.EMPTY.withPendingPods(pods), groups);
  }

  static PassResult planScaleDown() {
    NodeShape shape = shape(2, 0);
    PodShape small = PodShape.of(Resources.ofMib(1_000, 2_048), GpuRequest.NONE);
    List<Node> nodes = new ArrayList<>();
    for (int i = 0; i < NODES; i++) {
      String name = "node-" + i;
      nodes.add(
          Node.builder(name, name, shape)
              .createdAt(Instant.EPOCH)
              .ready(true)
              .pods(IntStream.range(0, 8).mapToObj(n -> pod(name + "-" + n, small)).toList())
              .build());
    }
    return plan(ClusterState.EMPTY.withNodes(nodes), List.of(group("cpu", shape, nodes)));
  }

  private static PassResult plan(ClusterState cluster, List<NodeGroup> groups) {
    try (Autoscaler autoscaler =
        Autoscaler.builder()
            .cluster(new FixedCluster(cluster))
            .provider(() -> groups)
            .settings(SETTINGS)
            .executor(Runnable::run)
            .build()) {
      return autoscaler.plan();
    }
  }

  private static NodeShape shape(int size, int gpus) {
    return NodeShape.builder(Resources.ofMib(12_000L * size, 32_768L * size)).gpus(gpus).build();
  }

  private static NodeGroup group(String id, NodeShape shape, List<Node> nodes) {
    return new ReadOnlyNodeGroup(
        id,
        GroupState.builder(0, PENDING_PODS)
            .template(shape)
            .targetSize(nodes.size())
            .instances(
                nodes.stream()
                    .map(node -> Instance.of(node.providerId(), Instance.State.RUNNING))
                    .toList())
            .build());
  }

  private static Pod pod(String id, PodShape shape) {
    return Pod.builder(id, shape)
        .createdAt(Instant.EPOCH)
        .mobility(Pod.Mobility.MOVABLE)
        .scoring(Pod.Scoring.SPREAD)
        .build();
  }
}
