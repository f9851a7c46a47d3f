package io.nodekeel.benchmarks.speed;

import static com.google.common.base.Preconditions.checkState;

import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Action;
import io.nodekeel.engine.PassResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Nodes that each run 40 movable pods of a hundredth of a node, so that three in five can go. */
final class ScaleDownBenchmark extends PlanBenchmark {
  private static final int PODS_PER_NODE = 40;

  private final ClusterState cluster;

  ScaleDownBenchmark(int size) {
    NodeShape shape = NodeShape.builder(Resources.ofMib(100_000, 100_000)).build();
    PodShape small = PodShape.of(Resources.ofMib(1_000, 1_000), GpuRequest.NONE);
    List<Node> nodes = new ArrayList<>();
    for (String providerId : environment.addGroup("workers", shape, 1, size)) {
      String name = "node-" + nodes.size();
      nodes.add(
          Node.builder(name, providerId, shape.toBuilder().label(NodeLabels.HOSTNAME, name).build())
              .createdAt(SimulatedEnvironment.LONG_AGO)
              .ready(true)
              .pods(
                  IntStream.range(0, PODS_PER_NODE)
                      .mapToObj(
                          i ->
                              Pod.builder("default/" + name + "-" + i, small)
                                  .createdAt(SimulatedEnvironment.LONG_AGO)
                                  .mobility(Pod.Mobility.MOVABLE)
                                  .build())
                      .toList())
              .build());
    }
    cluster = ClusterState.EMPTY.withNodes(nodes);
  }

  @Override
  ClusterState cluster() {
    return cluster;
  }

  /** With the defaults the same removals would be spread over many plans. */
  @Override
  Settings settings() {
    return Settings.of(
        Map.of("group-defaults.unneeded-time", "0s", "group-defaults.disruption-budget", "100%"));
  }

  @Override
  public String check(PassResult result) {
    int size = cluster.nodes().size();
    long removed = result.plan().actions().stream().filter(Action.Remove.class::isInstance).count();
    String outcome = removed + " of " + size + " nodes removed";
    checkState(
        removed == size * 3L / 5 && SimulatedEnvironment.nodesBought(result) == 0,
        "wrong plan: %s",
        outcome);
    return outcome;
  }
}
