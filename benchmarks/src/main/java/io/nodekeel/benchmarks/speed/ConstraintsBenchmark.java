package io.nodekeel.benchmarks.speed;

import static com.google.common.base.Preconditions.checkState;
import static io.nodekeel.api.cluster.NodeLabels.HOSTNAME;
import static io.nodekeel.api.cluster.NodeLabels.ZONE;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.engine.PassResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * Pods of 30 sizes over 400 groups in three zones. A fifth each is plain, spread over zones, spread
 * over hosts, drawn to one zone, and kept on hosts apart.
 */
final class ConstraintsBenchmark extends PlanBenchmark {
  private static final int GROUPS = 400;
  private static final int ZONES = 3;
  private static final int KINDS = 5;
  private static final int APPS_PER_KIND = 7;
  private static final ImmutableList<Integer> CPU_MILLIS =
      ImmutableList.of(100, 250, 500, 1_000, 1_500);
  private static final ImmutableList<Integer> MEMORY_MIB =
      ImmutableList.of(100, 256, 512, 1_024, 2_048, 4_096);

  private final ClusterState cluster;

  ConstraintsBenchmark(int size) {
    for (int cpus = 1; cpus <= GROUPS; cpus++) {
      NodeShape shape =
          NodeShape.builder(Resources.ofMib(cpus * 1_000L, cpus * 2_048L))
              .maxPods(cpus * 10)
              .label(ZONE, "zone-" + cpus % ZONES)
              .build();
      environment.addGroup("cpu-" + cpus, shape, cpus * 0.026, 0);
    }
    Random random = new Random(1);
    List<Pod> pods = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      pods.add(
          Pod.builder("default/pod-" + i, shape(i % KINDS, random))
              .createdAt(SimulatedEnvironment.LONG_AGO)
              .build());
    }
    cluster = ClusterState.EMPTY.withPendingPods(pods);
  }

  private static PodShape shape(int kind, Random random) {
    PodShape plain =
        PodShape.of(
            Resources.ofMib(
                CPU_MILLIS.get(random.nextInt(CPU_MILLIS.size())),
                MEMORY_MIB.get(random.nextInt(MEMORY_MIB.size()))),
            GpuRequest.NONE);
    String app = "app-" + kind + "-" + random.nextInt(APPS_PER_KIND);
    return switch (kind) {
      case 0 -> plain;
      case 1 -> under(plain, new NeighborRule.Spread(app, ZONE, 1, ZONES, NodeSelector.ANY, false));
      case 2 -> under(plain, new NeighborRule.Spread(app, HOSTNAME, 1, 1, NodeSelector.ANY, false));
      case 3 -> under(plain, new NeighborRule.Near(app, ZONE));
      default -> under(plain, new NeighborRule.Apart("loner", HOSTNAME));
    };
  }

  private static PodShape under(PodShape shape, NeighborRule rule) {
    return shape.withTags(Set.of(rule.tag())).withNeighborRules(List.of(rule));
  }

  @Override
  ClusterState cluster() {
    return cluster;
  }

  @Override
  public String check(PassResult result) {
    int size = cluster.pendingPods().size();
    int bought = SimulatedEnvironment.nodesBought(result);
    int placed = result.plan().assignments().size();
    String outcome = placed + " pods on " + bought + " new nodes";
    // The pods that keep apart need a node each.
    checkState(placed == size && bought >= size / KINDS, "wrong plan: %s", outcome);
    return outcome;
  }
}
