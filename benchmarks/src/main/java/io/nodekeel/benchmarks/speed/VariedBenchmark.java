package io.nodekeel.benchmarks.speed;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.PassResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Clusters with the variety of real ones, where few pods share a shape. */
final class VariedBenchmark extends PlanBenchmark {
  private static final int FEW_GROUPS = 12;
  private static final int MANY_GROUPS = 400;
  private static final int PODS_PER_NODE = 20;
  private static final int REPLICAS = 6;

  private final Random random = new Random(1);
  private final List<Pod> pending = new ArrayList<>();
  private final ClusterState cluster;
  private final Predicate<ScalingPlan> expected;
  private int serial;

  private VariedBenchmark(
      Function<VariedBenchmark, ClusterState> builder, Predicate<ScalingPlan> expected) {
    cluster = builder.apply(this).withPendingPods(pending);
    this.expected = expected;
  }

  /** Nodes that are 40% used by services which spread over zones and hosts. Over half can go. */
  static VariedBenchmark spreadServices(int nodes) {
    return new VariedBenchmark(
        world -> world.runServices(nodes, FEW_GROUPS, true), plan -> 2 * unneeded(plan) > nodes);
  }

  /** Jobs of one GPU and distinct sizes, in a queue with room for eight, and no GPU to be had. */
  static VariedBenchmark longQueue(int jobs) {
    return new VariedBenchmark(
        world -> {
          VariedGroups.addTo(world.environment, FEW_GROUPS, VariedGroups.Kind.GPU, 0, false);
          for (int i = 0; i < jobs; i++) {
            world.pending.add(
                world
                    .pod(PodShape.of(Resources.ofMib(2_000 + i, 16_000), GpuRequest.whole(1)))
                    .queue("team")
                    .build());
          }
          return ClusterState.EMPTY.withQueues(
              List.of(
                  Queue.named("team")
                      .withLimit(Quota.ofGpus(8))
                      .withFairShare(Quota.UNLIMITED, 1, 0)));
        },
        plan -> allWait(plan, jobs));
  }

  /**
   * Gangs of two that must share a node, on a fleet at its maximum with a GPU free here and there.
   */
  static VariedBenchmark gangBacklog(int nodes) {
    return new VariedBenchmark(
        world -> {
          List<Node> fleet = new ArrayList<>();
          for (Node.Builder node :
              VariedGroups.addTo(
                  world.environment, FEW_GROUPS, VariedGroups.Kind.GPU, nodes, false)) {
            PodShape job =
                PodShape.of(
                    Resources.ofMib(8_000, 9_000), GpuRequest.whole(fleet.size() % 4 == 0 ? 7 : 8));
            fleet.add(node.pods(List.of(world.pod(job).build())).build());
          }
          for (int i = 0; i < nodes / 2; i++) {
            world.submitGang("gang-" + i);
          }
          return ClusterState.EMPTY.withNodes(fleet);
        },
        plan -> allWait(plan, nodes));
  }

  /** Pending pods that each have requests of their own, as under a vertical autoscaler. */
  static VariedBenchmark ownShapes(int pods) {
    return new VariedBenchmark(
        world -> {
          for (int i = 0; i < pods; i++) {
            world.pending.add(world.pod(world.shapeUpTo(4_000, 12_000)).build());
          }
          return world.runServices(0, MANY_GROUPS, false);
        },
        plan -> plan.assignments().size() == pods);
  }

  /** Pending pods of distinct sizes that are too large for every group. */
  static VariedBenchmark noFit(int pods) {
    return new VariedBenchmark(
        world -> {
          for (int i = 0; i < pods; i++) {
            world.pending.add(
                world
                    .pod(PodShape.of(Resources.ofMib(300_000 + i, 1_000), GpuRequest.NONE))
                    .build());
          }
          return world.runServices(pods / 10, MANY_GROUPS, false);
        },
        plan -> allWait(plan, pods));
  }

  @Override
  ClusterState cluster() {
    return cluster;
  }

  @Override
  public String check(PassResult result) {
    ScalingPlan plan = result.plan();
    String outcome =
        "%d of %d pods placed, %d nodes bought, %d of %d unneeded"
            .formatted(
                plan.assignments().size(),
                pending.size(),
                SimulatedEnvironment.nodesBought(result),
                unneeded(plan),
                cluster.nodes().size());
    checkState(expected.test(plan), "wrong plan: %s", outcome);
    return outcome;
  }

  /** A service's replicas are on nodes of each zone in turn. */
  private ClusterState runServices(int nodes, int groups, boolean spread) {
    List<Node.Builder> fleet =
        VariedGroups.addTo(environment, groups, VariedGroups.Kind.MEDIUM, nodes, true);
    ListMultimap<Integer, Pod> pods = ArrayListMultimap.create();
    int perZone = nodes / VariedGroups.ZONES;
    for (int first = 0; first < nodes * PODS_PER_NODE; first += REPLICAS) {
      PodShape shape = spread ? spreadAs("service-" + first) : shapeUpTo(1_200, 4_000);
      for (int i = first; i < first + REPLICAS; i++) {
        pods.put(
            i % VariedGroups.ZONES * perZone + i / VariedGroups.ZONES % perZone,
            pod(shape).mobility(Pod.Mobility.MOVABLE).scoring(Pod.Scoring.SPREAD).build());
      }
    }
    return ClusterState.EMPTY.withNodes(
        IntStream.range(0, nodes).mapToObj(i -> fleet.get(i).pods(pods.get(i)).build()).toList());
  }

  private PodShape spreadAs(String service) {
    return shapeUpTo(1_200, 4_000)
        .withTags(Set.of(service))
        .withNeighborRules(
            Stream.of(NodeLabels.ZONE, NodeLabels.HOSTNAME)
                .map(key -> new NeighborRule.Spread(service, key, 1, 1, NodeSelector.ANY, false))
                .toList());
  }

  private void submitGang(String id) {
    int gpus = 1 << random.nextInt(3);
    PodShape shape =
        PodShape.of(
            Resources.ofMib(gpus * (4_000L + random.nextInt(8_000)), gpus * 16_000L),
            GpuRequest.whole(gpus));
    Gang gang =
        Gang.builder(id)
            .requiredSet(Gang.DEFAULT_POD_SET, 2)
            .topologyKeys(List.of(NodeLabels.HOSTNAME))
            .build();
    pending.add(pod(shape).gang(gang).build());
    pending.add(pod(shape).gang(gang).build());
  }

  private PodShape shapeUpTo(int cpuMillis, int mib) {
    return PodShape.of(
        Resources.ofMib(random.nextInt(100, cpuMillis), random.nextInt(128, mib)), GpuRequest.NONE);
  }

  private Pod.Builder pod(PodShape shape) {
    return Pod.builder("default/pod-" + serial++, shape).createdAt(SimulatedEnvironment.LONG_AGO);
  }

  private static boolean allWait(ScalingPlan plan, int pods) {
    return plan.assignments().isEmpty() && plan.waitingPods().size() == pods;
  }

  private static long unneeded(ScalingPlan plan) {
    return plan.keptNodes().values().stream()
        .filter(reason -> reason.code() == Reason.Code.UNNEEDED_TOO_BRIEFLY)
        .count();
  }
}
