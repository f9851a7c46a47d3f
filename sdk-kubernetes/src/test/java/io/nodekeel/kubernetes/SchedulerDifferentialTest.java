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
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.kubernetes.fixtures.DraManifests;
import io.nodekeel.kubernetes.fixtures.Manifests;
import io.nodekeel.kubernetes.fixtures.Plans;
import io.nodekeel.testkit.controlplane.Component;
import io.nodekeel.testkit.controlplane.ControlPlane;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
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

  /**
   * So many worlds of each kind: those of the classic rules come first, then those with devices.
   */
  private static final int WORLDS = 50;

  private static final int ROUNDS = Integer.getInteger("nodekeel.rounds", 21);
  private static final String GATES =
      "--feature-gates=DRADeviceTaints=true,DRAPartitionableDevices=true,DRAConsumableCapacity=true,DRAExtendedResource=true";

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
          "olume",
          "exceed max volume count",
          "cannot allocate all claims",
          "resourceclaim not available",
          "CEL runtime error");

  private static final ScalingPolicy EACH_POD_ALONE =
      (snapshot, context) -> {
        ScalingPlan.Builder plan = ScalingPlan.builder();
        snapshot.cluster().pendingPods().stream()
            .filter(pod -> pod.hindrance().isEmpty())
            .forEach(pod -> context.newPlacement().place(pod).ifPresent(plan::assign));
        return plan.build();
      };

  private final RandomPods generator = new RandomPods(SEED);
  private final RandomAttachments attachments = new RandomAttachments(SEED);
  private final Random random = new Random(SEED);
  private final List<HasMetadata> fixed = new ArrayList<>();
  private final List<String> disagreements = new ArrayList<>();
  private final Multiset<String> outcomes = TreeMultiset.create();

  @Test
  void agreesWithKubeSchedulerOnWhatFits() {
    try (ControlPlane plane =
            ControlPlane.builder()
                .withScheduler()
                .withFlags(
                    Component.API_SERVER, GATES, "--runtime-config=resource.k8s.io/v1alpha3=true")
                .withFlags(Component.SCHEDULER, GATES)
                .start();
        KubernetesClient client =
            new KubernetesClientBuilder()
                .withConfig(Config.fromKubeconfig(plane.kubeconfig()))
                .build()) {
      fixed.addAll(create(client, RandomPods.namespaces()));
      fixed.addAll(create(client, RandomAttachments.classes()));
      fixed.addAll(
          create(
              client,
              IntStream.range(0, 2 * WORLDS)
                  .boxed()
                  .flatMap(
                      world ->
                          (world < WORLDS ? generator.world(world) : attachments.world(world))
                              .stream())
                  .toList()));
      List<Pod> neighbours = List.of();
      for (int round = 0; round < ROUNDS; round++) {
        neighbours = play(client, round, neighbours);
      }
    }

    LOG.info("Seed {}: {}", SEED, outcomes);
    assertThat(disagreements).as("seed %s", SEED).isEmpty();
    for (String kind : List.of("classic", "attachments")) {
      assertThat(outcomes.count(kind + " fit") + outcomes.count(kind + " do not fit"))
          .isGreaterThanOrEqualTo(1000);
      assertThat(List.of(" fit", " do not fit"))
          .allSatisfy(outcome -> assertThat(outcomes.count(kind + outcome)).isGreaterThan(300));
    }
    assertThat(REFUSALS)
        .allSatisfy(
            words -> assertThat(outcomes.count(words)).as(words).isGreaterThanOrEqualTo(10));
  }

  /**
   * It watches each kind apart, and must not judge a pod by nodes or claims that it has yet to see.
   */
  private static void awaitScheduler(KubernetesClient client, int round) {
    String name = "canary" + round;
    create(client, List.of(DraManifests.claim(name, "", "metadata: {namespace: red}")));
    HasMetadata canary =
        create(
                client,
                List.of(
                    Manifests.pod(
                        name,
                        "metadata: {namespace: red}",
                        DraManifests.claiming(name),
                        "spec: {nodeSelector: {kubernetes.io/hostname: w%snode2}}"
                            .formatted(2 * WORLDS - 1))))
            .get(0);
    await()
        .atMost(Duration.ofMinutes(1))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .until(() -> isBound((Pod) client.resource(canary).get()));
    client.resource(canary).withGracePeriod(0).delete();
  }

  /**
   * Deletes most claims whose pods have gone. The others keep their devices, as before their
   * controller has acted.
   */
  private void releaseClaims(KubernetesClient client, List<Pod> neighbours) {
    Set<String> uids =
        neighbours.stream().map(pod -> pod.getMetadata().getUid()).collect(toImmutableSet());
    claims(client).stream()
        .filter(
            claim ->
                !isAllocated(claim)
                    || (claim.getStatus().getReservedFor().stream()
                            .noneMatch(user -> uids.contains(user.getUid()))
                        && random.nextInt(4) > 0))
        .toList()
        .parallelStream()
        .forEach(
            claim -> {
              if (isAllocated(claim)) {
                client
                    .resource(claim)
                    .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        "{\"metadata\": {\"finalizers\": null}}");
              }
              client.resource(claim).delete();
            });
  }

  private static List<ResourceClaim> claims(KubernetesClient client) {
    return client.resources(ResourceClaim.class).inNamespace("red").list().getItems();
  }

  private static boolean isAllocated(ResourceClaim claim) {
    return claim.getStatus() != null && claim.getStatus().getAllocation() != null;
  }

  /** The pods and claims of a round. */
  private List<HasMetadata> nextObjects(int round, List<Pod> neighbours) {
    List<HasMetadata> objects = new ArrayList<>();
    for (int world = 0; world < WORLDS; world++) {
      objects.add(generator.nextPod(world, round));
      String prefix = "w" + (WORLDS + world) + "pod";
      List<String> inUse =
          neighbours.stream()
              .filter(pod -> pod.getMetadata().getName().startsWith(prefix))
              .flatMap(pod -> pod.getSpec().getResourceClaims().stream())
              .map(claim -> claim.getResourceClaimName())
              .toList();
      objects.addAll(
          attachments.nextPod(
              WORLDS + world, round, inUse, generator.neighbourRule(WORLDS + world)));
    }
    return objects;
  }

  /** Returns the pods that are left on nodes. */
  private List<Pod> play(KubernetesClient client, int round, List<Pod> neighbours) {
    releaseClaims(client, neighbours);
    Map<Boolean, List<HasMetadata>> next =
        nextObjects(round, neighbours).stream()
            .collect(Collectors.partitioningBy(object -> object.getKind().equals("Pod")));
    create(client, next.get(false));
    awaitScheduler(client, round);
    List<ResourceClaim> claims = claims(client);
    List<HasMetadata> pods = create(client, next.get(true));
    ScalingPlan plan =
        Plans.of(
            Autoscaler.builder().policy(EACH_POD_ALONE),
            Iterables.concat(fixed, claims, neighbours, pods),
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
            claims,
            pod,
            fitting.contains(pod.getMetadata().getNamespace() + "/" + pod.getMetadata().getName()));
      }
      (isBound(pod) && random.nextInt(isClassic(pod) ? 12 : 6) > 0 ? left : gone).add(pod);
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

  private void compare(
      KubernetesClient client, List<ResourceClaim> claims, Pod pod, boolean planned) {
    outcomes.add(
        (isClassic(pod) ? "classic" : "attachments") + (isBound(pod) ? " fit" : " do not fit"));
    String refusal = refusal(pod).orElse("");
    REFUSALS.stream().filter(refusal::contains).forEach(outcomes::add);
    if (planned != isBound(pod)) {
      disagreements.add(
          "%s %s %s%n%s%n%s%n"
              .formatted(
                  pod.getMetadata().getName(),
                  pod.getMetadata().getLabels(),
                  planned ? "was refused: " + refusal : "was bound",
                  client.getKubernetesSerialization().asJson(pod.getSpec()),
                  claims.stream()
                      .filter(
                          claim ->
                              claim
                                  .getMetadata()
                                  .getName()
                                  .startsWith(pod.getMetadata().getName() + "-"))
                      .map(claim -> client.getKubernetesSerialization().asJson(claim.getSpec()))
                      .toList()));
    }
  }

  /** With no kubelet, it stays terminating. */
  private static Pod terminate(KubernetesClient client, Pod pod) {
    client.resource(pod).withGracePeriod(3600).delete();
    return client.resource(pod).get();
  }

  private static boolean isClassic(Pod pod) {
    return pod.getSpec().getContainers().get(0).getName().equals("pin");
  }

  private static boolean isBound(Pod pod) {
    return pod.getSpec().getNodeName() != null;
  }

  private static Optional<String> refusal(Pod pod) {
    return pod.getStatus().getConditions().stream()
        .filter(
            condition ->
                Set.of("Unschedulable", "SchedulerError")
                    .contains(String.valueOf(condition.getReason())))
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
