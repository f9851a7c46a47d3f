package io.nodekeel.benchmarks.speed;

import static com.google.common.base.Preconditions.checkState;

import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.engine.PassResult;
import java.util.stream.IntStream;

/** One empty group, and pending pods that each need a fiftieth of a node. */
final class ScaleUpBenchmark extends PlanBenchmark {
  private static final int PODS_PER_NODE = 50;

  private final int nodes;
  private final ClusterState cluster;

  ScaleUpBenchmark(int nodes) {
    this.nodes = nodes;
    environment.addGroup(
        "workers", NodeShape.builder(Resources.ofMib(50_000, 50_000)).build(), 1, 0);
    PodShape shape = PodShape.of(Resources.ofMib(1_000, 1_000), GpuRequest.NONE);
    cluster =
        ClusterState.EMPTY.withPendingPods(
            IntStream.range(0, nodes * PODS_PER_NODE)
                .mapToObj(
                    i ->
                        Pod.builder("default/pod-" + i, shape)
                            .createdAt(SimulatedEnvironment.LONG_AGO)
                            .build())
                .toList());
  }

  @Override
  ClusterState cluster() {
    return cluster;
  }

  @Override
  public String check(PassResult result) {
    int bought = SimulatedEnvironment.nodesBought(result);
    int placed = result.plan().assignments().size();
    String outcome = placed + " pods on " + bought + " new nodes";
    checkState(bought == nodes && placed == nodes * PODS_PER_NODE, "wrong plan: %s", outcome);
    return outcome;
  }
}
