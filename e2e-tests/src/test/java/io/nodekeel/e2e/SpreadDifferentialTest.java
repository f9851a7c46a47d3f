package io.nodekeel.e2e;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.Pod.Scoring;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.simulator.Replay;
import io.nodekeel.simulator.ReplayEvent;
import io.nodekeel.simulator.Workload;
import io.nodekeel.testkit.controlplane.Component;
import io.nodekeel.testkit.controlplane.ControlPlane;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The simulator's {@code spread} scheduler chooses nodes as the real kube-scheduler does.
 *
 * <p>The real one rounds its scores down to whole points and breaks ties at random, so the two
 * would soon drift apart. It therefore goes first, and the simulator is asked about each pod with
 * all earlier ones where the real one put them.
 */
@RequiresControlPlane(Component.SCHEDULER)
class SpreadDifferentialTest {
  private static final Logger LOG = LoggerFactory.getLogger(SpreadDifferentialTest.class);

  private static final long SEED = Long.getLong("nodekeel.seed", 1);
  private static final int ROUNDS = Integer.getInteger("nodekeel.rounds", 8);
  private static final int NODES_IN_A_ROUND = 6;
  private static final int PODS_IN_A_ROUND = 50;

  /** Rounding takes less than 1.5 points off one score and less than 1 off the other. */
  private static final int ROUNDING = 2;

  /** A node, or a pod that selects the nodes of its round. */
  private record Item(String name, String round, long cpuMillis, long memoryMib, int gpus) {
    Map<String, Quantity> resources() {
      return Map.of(
          "cpu",
          new Quantity(cpuMillis + "m"),
          "memory",
          new Quantity(memoryMib + "Mi"),
          "nvidia.com/gpu",
          new Quantity(Integer.toString(gpus)));
    }

    Item less(Item pod) {
      return new Item(
          name, round, cpuMillis - pod.cpuMillis, memoryMib - pod.memoryMib, gpus - pod.gpus);
    }
  }

  private final Random random = new Random(SEED);
  private final List<Item> nodes = new ArrayList<>();
  private final List<Item> pods = new ArrayList<>();

  @TempDir Path folder;

  @Test
  void differsFromKubeSchedulerOnlyByRoundingAndTies() throws IOException {
    for (int round = 0; round < ROUNDS; round++) {
      draw("r" + round);
    }

    Map<String, String> real = kubeSchedulersChoices();
    Map<String, String> spread = simulatorsChoices(Scoring.SPREAD, real);
    Multiset<Long> pointsLost = pointsLost(spread, real);
    int same = Maps.difference(spread, real).entriesInCommon().size();

    LOG.info(
        "Seed {}: {} of {} pods fit, {} on the same node; points lost: {}",
        SEED,
        real.size(),
        pods.size(),
        same,
        pointsLost);
    assertThat(real.size()).isBetween(pods.size() / 2, pods.size() * 19 / 20);
    assertThat(spread.keySet()).isEqualTo(real.keySet());
    assertThat(pointsLost(real, real).elementSet())
        .as("the real scores are not those that this test computes")
        .containsExactly(0L);
    assertThat(pointsLost.elementSet()).allMatch(points -> points <= ROUNDING);
    assertThat(same).isGreaterThan(real.size() * 8 / 10);
    assertThat(pointsLost(simulatorsChoices(Scoring.PACK, real), real))
        .as("a scheduler that packs must fail this comparison")
        .filteredOn(points -> points > ROUNDING)
        .hasSizeGreaterThan(real.size() / 3);
  }

  /** Nodes of three shapes, so that some tie, and more pods than they hold. */
  private void draw(String round) {
    for (int i = 0; i < NODES_IN_A_ROUND; i += 2) {
      long cpus = 16L * random.nextInt(1, 7);
      long memoryMib = (cpus * 1024) << random.nextInt(1, 4);
      int gpus = 4 * random.nextInt(3);
      nodes.add(new Item(round + "-node-" + i, round, cpus * 1000, memoryMib, gpus));
      nodes.add(new Item(round + "-node-" + (i + 1), round, cpus * 1000, memoryMib, gpus));
    }
    for (int i = 0; i < PODS_IN_A_ROUND; i++) {
      int gpus = random.nextInt(3) == 0 ? random.nextInt(1, 3) : 0;
      pods.add(
          new Item(
              round + "-pod-" + i,
              round,
              random.nextInt(100, 12_000),
              random.nextInt(200, 48_000),
              gpus));
    }
  }

  /**
   * The node of each pod that was bound. The scheduler takes pods in the order in which they were
   * created.
   */
  private Map<String, String> kubeSchedulersChoices() throws IOException {
    try (LiveCluster cluster = new LiveCluster(ControlPlane.builder().withScheduler())) {
      KubernetesClient client = cluster.admin;
      nodes.forEach(node -> createNode(client, node));
      // Once this is bound to the last node, the scheduler has seen them all.
      Item last = new Item("last", "last", 1000, 1024, 0);
      createNode(client, last);
      createPod(client, last);
      LiveCluster.eventually().until(() -> listPods(client).get(0).getSpec().getNodeName() != null);

      pods.forEach(pod -> createPod(client, pod));
      return LiveCluster.eventually()
          .until(
              () -> listPods(client),
              all -> all.stream().noneMatch(pod -> pod.getStatus().getConditions().isEmpty()))
          .stream()
          .filter(
              pod ->
                  pod.getSpec().getNodeName() != null
                      && !pod.getMetadata().getName().equals(last.name()))
          .collect(
              toImmutableMap(
                  pod -> pod.getMetadata().getName(), pod -> pod.getSpec().getNodeName()));
    }
  }

  private static List<Pod> listPods(KubernetesClient client) {
    return client.pods().inNamespace("default").list().getItems();
  }

  private static void createNode(KubernetesClient client, Item node) {
    client
        .resource(
            new NodeBuilder()
                .withNewMetadata()
                .withName(node.name())
                .addToLabels("round", node.round())
                .endMetadata()
                .withNewStatus()
                .addToCapacity(node.resources())
                .addToCapacity("pods", new Quantity("110"))
                .endStatus()
                .build())
        .create();
  }

  private static void createPod(KubernetesClient client, Item pod) {
    client
        .resource(
            new PodBuilder()
                .withNewMetadata()
                .withName(pod.name())
                .withNamespace("default")
                .endMetadata()
                .withNewSpec()
                .addToNodeSelector("round", pod.round())
                .addNewContainer()
                .withName("main")
                .withImage("none")
                .withNewResources()
                .withLimits(pod.resources())
                .endResources()
                .endContainer()
                .endSpec()
                .build())
        .create();
  }

  /**
   * Each pod runs for a second where the simulator likes. A copy then takes its room on the real
   * scheduler's node.
   */
  private Map<String, String> simulatorsChoices(Scoring scoring, Map<String, String> real)
      throws IOException {
    List<String> groups =
        Lists.newArrayList(
            "name,cpu_milli,memory_mib,gpus,gpu_model,max_pods,min,max,price_per_hour,boot_s,labels");
    for (Item node : nodes) {
      groups.add(
          "%s,%s,%s,%s,,110,1,1,1,1,round=%s"
              .formatted(
                  node.name(), node.cpuMillis(), node.memoryMib(), node.gpus(), node.round()));
    }
    List<String> jobs =
        Lists.newArrayList(
            "name,queue,submit_s,duration_s,replicas,cpu_milli,memory_mib,gpus,gpu_models,movable,node_selector");
    for (int i = 0; i < pods.size(); i++) {
      Item pod = pods.get(i);
      int submit = 10 * (1 + i % PODS_IN_A_ROUND);
      jobs.add(job(pod.name(), pod, submit, 1, "round=" + pod.round()));
      if (real.containsKey(pod.name())) {
        // The copies of a round end together, long after its last pod has had its turn.
        jobs.add(
            job(
                "copy-" + pod.name(),
                pod,
                submit + 5,
                2 * 10 * PODS_IN_A_ROUND - submit,
                NodeLabels.NODE_GROUP + "=" + real.get(pod.name())));
      }
    }
    Map<String, String> groupOfNode = new HashMap<>();
    Map<String, String> choices = new HashMap<>();
    Replay.of(
            Workload.read(
                Files.write(folder.resolve("jobs.csv"), jobs),
                Files.write(folder.resolve("groups.csv"), groups)))
        .scheduler(scoring)
        .policy((snapshot, context) -> ScalingPlan.builder().build())
        .onEvent(
            event -> {
              if (event.kind() == ReplayEvent.Kind.REQUEST) {
                groupOfNode.put(event.node(), event.group());
              } else if (event.kind() == ReplayEvent.Kind.BIND
                  && !event.job().startsWith("copy-")
                  && event.time().toSeconds() <= 10 * PODS_IN_A_ROUND) {
                choices.put(event.job(), groupOfNode.get(event.node()));
              }
            })
        .run();
    return choices;
  }

  private static String job(String name, Item pod, int submit, int duration, String selector) {
    return "%s,,%s,%s,1,%s,%s,%s,,false,%s"
        .formatted(name, submit, duration, pod.cpuMillis(), pod.memoryMib(), pod.gpus(), selector);
  }

  /** For each pod that was bound, how far the chosen node's real score is below the best. */
  private Multiset<Long> pointsLost(Map<String, String> chosen, Map<String, String> real) {
    Map<String, Item> free = new HashMap<>(Maps.uniqueIndex(nodes, Item::name));
    Multiset<Long> lost = TreeMultiset.create();
    for (Item pod : Iterables.filter(pods, each -> real.containsKey(each.name()))) {
      Map<String, Long> scores = new HashMap<>();
      for (Item node : nodes) {
        Item left = free.get(node.name()).less(pod);
        if (node.round().equals(pod.round())
            && left.cpuMillis() >= 0
            && left.memoryMib() >= 0
            && left.gpus() >= 0) {
          scores.put(node.name(), realScore(node, left));
        }
      }
      lost.add(Collections.max(scores.values()) - scores.get(chosen.get(pod.name())));
      free.compute(real.get(pod.name()), (name, room) -> room.less(pod));
    }
    return lost;
  }

  /**
   * NodeResourcesFit plus NodeResourcesBalancedAllocation, up to Kubernetes 1.35. From 1.36 the
   * second scores the change in balance, and this test will fail.
   */
  private static long realScore(Item node, Item left) {
    long leastAllocated =
        (100 * left.cpuMillis() / node.cpuMillis() + 100 * left.memoryMib() / node.memoryMib()) / 2;
    double cpuUsed = (double) (node.cpuMillis() - left.cpuMillis()) / node.cpuMillis();
    double memoryUsed = (double) (node.memoryMib() - left.memoryMib()) / node.memoryMib();
    return leastAllocated + (long) ((1 - Math.abs(cpuUsed - memoryUsed) / 2) * 100);
  }
}
