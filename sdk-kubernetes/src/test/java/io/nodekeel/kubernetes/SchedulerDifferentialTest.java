package io.nodekeel.kubernetes;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.kubernetes.fixtures.Manifests;
import io.nodekeel.kubernetes.fixtures.Plans;
import io.nodekeel.testkit.controlplane.ControlPlane;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The translation and the placement routine agree with the real kube-scheduler on whether a pod
 * fits a node. Pods that are bound stay for some rounds, as the neighbours of later ones.
 */
@RequiresControlPlane
class SchedulerDifferentialTest {
  private static final Logger LOG = LoggerFactory.getLogger(SchedulerDifferentialTest.class);

  private static final long SEED = Long.getLong("nodekeel.seed", 1);
  private static final int WORLDS = 50;
  private static final int ROUNDS = Integer.getInteger("nodekeel.rounds", 21);

  /** Words of the scheduler's refusals, each of which has to be met often. */
  private static final ImmutableList<String> REFUSALS =
      ImmutableList.of(
          "Insufficient cpu",
          "Insufficient nvidia.com/gpu",
          "free ports",
          "pod affinity rules",
          "match pod anti-affinity rules",
          "existing pods anti-affinity",
          "topology spread constraints",
          "olume");

  private static final ScalingPolicy EACH_POD_ALONE =
      (snapshot, context) -> {
        ScalingPlan.Builder plan = ScalingPlan.builder();
        snapshot.cluster().pendingPods().stream()
            .filter(pod -> pod.hindrance().isEmpty())
            .forEach(pod -> context.newPlacement().place(pod).ifPresent(plan::assign));
        return plan.build();
      };

  private final RandomPods generator = new RandomPods(SEED);
  private final Random random = new Random(SEED);
  private final List<HasMetadata> fixed = new ArrayList<>();
  private final List<String> disagreements = new ArrayList<>();
  private final Multiset<String> outcomes = TreeMultiset.create();

  @Test
  void agreesWithKubeSchedulerOnWhatFits() {
    try (ControlPlane plane = ControlPlane.builder().withScheduler().start();
        KubernetesClient client =
            new KubernetesClientBuilder()
                .withConfig(Config.fromKubeconfig(plane.kubeconfig()))
                .build()) {
      fixed.addAll(create(client, RandomPods.namespaces()));
      fixed.addAll(
          create(
              client,
              IntStream.range(0, WORLDS)
                  .boxed()
                  .flatMap(world -> generator.world(world).stream())
                  .toList()));
      awaitScheduler(client);
      List<Pod> neighbours = List.of();
      for (int round = 0; round < ROUNDS; round++) {
        neighbours = play(client, round, neighbours);
      }
    }

    LOG.info("Seed {}: {}", SEED, outcomes);
    assertThat(disagreements).as("seed %s", SEED).isEmpty();
    assertThat(outcomes.count("fits") + outcomes.count("does not fit"))
        .isGreaterThanOrEqualTo(1000);
    assertThat(List.of("fits", "does not fit"))
        .allSatisfy(outcome -> assertThat(outcomes.count(outcome)).isGreaterThan(300));
    assertThat(REFUSALS)
        .allSatisfy(
            words -> assertThat(outcomes.count(words)).as(words).isGreaterThanOrEqualTo(10));
  }

  /** It watches nodes apart from pods, and must not refuse a pod for a node it has yet to see. */
  private static void awaitScheduler(KubernetesClient client) {
    String world = "w" + (WORLDS - 1);
    HasMetadata canary =
        client
            .resource(
                Manifests.pod(
                    "canary",
                    "metadata: {namespace: red}",
                    "spec: {tolerations: [{operator: Exists}], nodeSelector: {kubernetes.io/hostname: %snode2}}"
                        .formatted(world)))
            .create();
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                client.pods().inNamespace("red").withName("canary").get().getSpec().getNodeName()
                    != null);
    client.resource(canary).withGracePeriod(0).delete();
  }

  /** Returns the pods that are left on nodes. */
  private List<Pod> play(KubernetesClient client, int round, List<Pod> neighbours) {
    List<HasMetadata> pods =
        create(
            client,
            IntStream.range(0, WORLDS).mapToObj(world -> generator.nextPod(world, round)).toList());
    ScalingPlan plan =
        Plans.of(
            Autoscaler.builder().policy(EACH_POD_ALONE),
            Iterables.concat(fixed, neighbours, pods),
            Clock.systemUTC());
    Set<String> fitting =
        plan.assignments().stream()
            .map(assignment -> assignment.pod().id())
            .collect(toImmutableSet());

    List<Pod> judged = new ArrayList<>(neighbours);
    judged.addAll(
        await()
            .atMost(Duration.ofMinutes(1))
            .pollDelay(Duration.ZERO)
            .until(
                () ->
                    client
                        .pods()
                        .inAnyNamespace()
                        .withLabel("round", "r" + round)
                        .list()
                        .getItems(),
                all -> all.stream().allMatch(pod -> isBound(pod) || refusal(pod).isPresent())));
    List<Pod> left = new ArrayList<>();
    List<Pod> gone = new ArrayList<>();
    for (Pod pod : judged) {
      if (pod.getMetadata().getName().endsWith("pod" + round)) {
        compare(
            client,
            pod,
            fitting.contains(pod.getMetadata().getNamespace() + "/" + pod.getMetadata().getName()));
      }
      (isBound(pod) && random.nextInt(12) > 0 ? left : gone).add(pod);
    }
    // Those that wait go first, or they would take the room that the others leave.
    for (String namespace : List.of("red", "blue")) {
      client.pods().inNamespace(namespace).withField("spec.nodeName", "").delete();
    }
    gone.stream()
        .filter(SchedulerDifferentialTest::isBound)
        .forEach(pod -> client.resource(pod).withGracePeriod(0).delete());
    left.replaceAll(pod -> random.nextInt(40) > 0 ? pod : terminate(client, pod));
    return left;
  }

  private void compare(KubernetesClient client, Pod pod, boolean planned) {
    outcomes.add(isBound(pod) ? "fits" : "does not fit");
    String refusal = refusal(pod).orElse("");
    REFUSALS.stream().filter(refusal::contains).forEach(outcomes::add);
    if (planned != isBound(pod)) {
      disagreements.add(
          "%s %s %s%n%s%n"
              .formatted(
                  pod.getMetadata().getName(),
                  pod.getMetadata().getLabels(),
                  planned ? "was refused: " + refusal : "was bound",
                  client.getKubernetesSerialization().asJson(pod.getSpec())));
    }
  }

  /** With no kubelet, it stays terminating. */
  private static Pod terminate(KubernetesClient client, Pod pod) {
    client.resource(pod).withGracePeriod(3600).delete();
    return client.resource(pod).get();
  }

  private static boolean isBound(Pod pod) {
    return pod.getSpec().getNodeName() != null;
  }

  private static Optional<String> refusal(Pod pod) {
    return pod.getStatus().getConditions().stream()
        .filter(condition -> "Unschedulable".equals(condition.getReason()))
        .map(PodCondition::getMessage)
        .findFirst();
  }

  private static List<HasMetadata> create(KubernetesClient client, List<HasMetadata> objects) {
    // For an untyped object the client would first ask the server about its kind.
    KubernetesSerialization json = client.getKubernetesSerialization();
    return objects.parallelStream()
        .map(object -> client.resource(json.convertValue(object, HasMetadata.class)).create())
        .toList();
  }
}
