package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.KubernetesAutoscaler;
import io.nodekeel.nebius.emulator.Delay;
import io.nodekeel.nebius.emulator.EmulatedNode;
import io.nodekeel.nebius.emulator.GroupDefinition;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.nebius.emulator.Shortage;
import io.nodekeel.testkit.controlplane.Component;
import io.nodekeel.testkit.controlplane.ControlPlane;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * A real Kueue, scheduler and Job controller, with the autoscaler under its shipped roles and the
 * Nebius emulator as its cloud. It needs {@code -Dnodekeel.kueue=BINARY}, and {@code
 * -Dnodekeel.kueue.crds=FOLDER} for Kueue's {@code config/components/crd/bases}.
 */
@EnabledIfSystemProperty(
    named = "nodekeel.kueue",
    matches = ".+",
    disabledReason = "-Dnodekeel.kueue and -Dnodekeel.kueue.crds name no real Kueue")
@RequiresControlPlane({Component.SCHEDULER, Component.CONTROLLER_MANAGER})
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class KueueEndToEndTest {
  private static final String QUEUE =
      """
      apiVersion: kueue.x-k8s.io/v1beta2
      kind: ResourceFlavor
      metadata: {name: gpus}
      ---
      apiVersion: kueue.x-k8s.io/v1beta2
      kind: ProvisioningRequestConfig
      metadata: {name: nodekeel}
      spec:
        provisioningClassName: best-effort-atomic-scale-up.autoscaling.x-k8s.io
        retryStrategy: {backoffLimitCount: 10, backoffBaseSeconds: 1, backoffMaxSeconds: 2}
      ---
      apiVersion: kueue.x-k8s.io/v1beta2
      kind: AdmissionCheck
      metadata: {name: nodes}
      spec:
        controllerName: kueue.x-k8s.io/provisioning-request
        parameters: {apiGroup: kueue.x-k8s.io, kind: ProvisioningRequestConfig, name: nodekeel}
      ---
      apiVersion: kueue.x-k8s.io/v1beta2
      kind: ClusterQueue
      metadata: {name: all}
      spec:
        namespaceSelector: {}
        admissionChecksStrategy: {admissionChecks: [{name: nodes}]}
        resourceGroups:
          - coveredResources: [nvidia.com/gpu]
            flavors: [{name: gpus, resources: [{name: nvidia.com/gpu, nominalQuota: 64}]}]
      ---
      apiVersion: kueue.x-k8s.io/v1beta2
      kind: LocalQueue
      metadata: {name: team, namespace: default}
      spec: {clusterQueue: all}
      """;

  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private NebiusEmulator nebius;
  private LiveCluster cluster;
  private KubernetesClient client;
  private String small;
  private String large;

  @BeforeAll
  void start(@TempDir Path folder) throws IOException {
    String crds = System.getProperty("nodekeel.kueue.crds");
    assertThat(crds).as("-Dnodekeel.kueue.crds").isNotNull();
    nebius = keep(NebiusEmulator.start(Clock.systemUTC()));
    Stream.of(
            Delay.CREATE, Delay.STOCKOUT, Delay.JOIN, Delay.DELETE, Delay.NOTICE_LOSS, Delay.DRAIN)
        .forEach(delay -> nebius.setDelay(delay, Duration.ofMillis(500)));
    small = nebius.addGroup(group("small"));
    large = nebius.addGroup(group("large"));
    cluster =
        keep(
            new LiveCluster(
                ControlPlane.builder()
                    .withScheduler()
                    .withControllerManager("job-controller", "garbage-collector-controller"),
                "rbac.yaml"));
    cluster.apply(
        Files.readString(
            Path.of(
                System.getProperty("nodekeel.shared"),
                "data/batch/autoscaling.x-k8s.io_provisioningrequests.yaml")));
    client = keep(LiveCluster.clientOf(cluster.kubeconfigOf("nodekeel")));
    keep(new Kueue(cluster, Path.of(System.getProperty("nodekeel.kueue")), Path.of(crds), folder))
        .awaitStart();
    cluster.apply(QUEUE);
  }

  @AfterAll
  void stop() throws Exception {
    for (AutoCloseable each : started) {
      each.close();
    }
  }

  @Test
  void aSuspendedJobGetsItsNodesOnOneFabricRunsAndGivesThemBack() {
    try (KubernetesAutoscaler first = autoscaler()) {
      submit("train", 3, "");
      // No kubelet works yet, so the machines run but no node is ready.
      LiveCluster.eventually()
          .untilAsserted(
              () -> {
                assertThat(checkOf("train")).contains("Pending", "It waits for 3 nodes");
                assertThat(nebius.nodes()).hasSize(3);
              });
      assertThat(cluster.pods("train")).isEmpty();
      assertThat(first.health().problems()).isEmpty();
    }

    try (KubernetesAutoscaler second = autoscaler()) {
      awaitRunning("train", 3);
      assertThat(nebius.nodes())
          .extracting(EmulatedNode::groupId)
          .containsExactly(large, large, large);
      assertThat(nebius.group(small).target()).isZero();
      LiveCluster.eventually()
          .untilAsserted(
              () -> assertThat(requestsOf("train").toString()).contains("CapacityBookingConsumed"));

      finish("train");
      assertThat(second.health().problems()).isEmpty();
    }
  }

  @Test
  void aStockoutFailsTheRequestAndKueuesNextAttemptIsServed() {
    nebius.setShortage(large, Shortage.STOCKOUT);
    try (KubernetesAutoscaler autoscaler = autoscaler()) {
      submit("retried", 3, "provreq.kueue.x-k8s.io/ValidUntilSeconds: '20'");
      whileKubeletsWork(
          "retried",
          () ->
              assertThat(checkOf("retried")).contains("Pending", "nothing is bought", "capacity"));
      whileKubeletsWork(
          "retried",
          () ->
              assertThat(requestsOf("retried"))
                  .anyMatch(each -> each.getMetadata().getName().endsWith("-2")));
      assertThat(cluster.pods("retried")).isEmpty();
      assertThat(nebius.group(small).target()).isZero();

      nebius.setShortage(large, Shortage.NONE);
      awaitRunning("retried", 3);
      assertThat(nebius.nodes()).hasSize(3);

      finish("retried");
      assertThat(autoscaler.health().problems()).isEmpty();
    } finally {
      nebius.setShortage(large, Shortage.NONE);
    }
  }

  @Test
  void deletingAJobThatWaitsReleasesItsNodes() {
    try (KubernetesAutoscaler autoscaler = autoscaler()) {
      submit("dropped", 2, "");
      LiveCluster.eventually().untilAsserted(() -> assertThat(nebius.nodes()).hasSize(2));

      cluster.admin.batch().v1().jobs().inNamespace("default").withName("dropped").delete();

      LiveCluster.eventually().untilAsserted(() -> assertThat(requestsOf("dropped")).isEmpty());
      awaitNothingLeft("dropped");
      assertThat(autoscaler.health().problems()).isEmpty();
    }
  }

  private static GroupDefinition group(String name) {
    return GroupDefinition.of(name, "gpu-h100-sxm", "8gpu-128vcpu-1600gb").gpuCluster(name);
  }

  private KubernetesAutoscaler autoscaler() {
    return KubernetesAutoscaler.builder(client)
        .settings(Settings.of(nebius.providerSettings()))
        .settings(
            Settings.of(
                Map.of(
                    "provider.cache-time", "1s",
                    "provider.groups.small", Map.of("max-size", 2, "price-per-hour", 20),
                    "provider.groups.large", Map.of("max-size", 4, "price-per-hour", 30),
                    "kubernetes", Map.of("namespace", "nodekeel", "provisioning-requests", true),
                    "cloud.busy-refresh-interval", "1s",
                    "scale-up", Map.of("backoff", "5s", "max-backoff", "5s"),
                    "scale-down", Map.of("settle-time", "1s", "headroom", false),
                    "group-defaults.unneeded-time", "2s")))
        .start();
  }

  private void submit(String job, int pods, String annotations) {
    cluster.apply(
        """
        apiVersion: batch/v1
        kind: Job
        metadata:
          name: %1$s
          namespace: default
          labels: {kueue.x-k8s.io/queue-name: team}
          annotations: {%3$s}
        spec:
          suspend: true
          parallelism: %2$d
          completions: %2$d
          template:
            metadata: {labels: {app: %1$s}}
            spec:
              restartPolicy: Never
              containers: [{name: main, image: none, resources: {limits: {nvidia.com/gpu: 8}}}]
        """
            .formatted(job, pods, annotations));
  }

  private void awaitRunning(String job, int pods) {
    whileKubeletsWork(
        job,
        () ->
            assertThat(cluster.pods(job))
                .hasSize(pods)
                .allMatch(pod -> pod.getStatus().getPhase().equals("Running"))
                .allMatch(
                    pod ->
                        pod.getMetadata()
                            .getAnnotations()
                            .containsKey("autoscaling.x-k8s.io/consume-provisioning-request")));
  }

  private void finish(String job) {
    for (Pod pod : cluster.pods(job)) {
      pod.getStatus().setPhase("Succeeded");
      cluster.admin.resource(pod).updateStatus();
    }
    awaitNothingLeft(job);
  }

  private void awaitNothingLeft(String job) {
    whileKubeletsWork(
        job,
        () -> {
          assertThat(requestsOf(job)).isEmpty();
          assertThat(cluster.nodes()).isEmpty();
          assertThat(List.of(nebius.group(small), nebius.group(large)))
              .allMatch(group -> group.target() == 0 && group.instances().isEmpty());
        });
  }

  /** The state and message of the admission check, as Kueue shows them on the Job's Workload. */
  private String checkOf(String job) {
    Object checks =
        objectsOf(job, "kueue.x-k8s.io/v1beta2", "Workload")
            .get(0)
            .get("status", "admissionChecks");
    return checks.toString();
  }

  private List<GenericKubernetesResource> requestsOf(String job) {
    return objectsOf(job, "autoscaling.x-k8s.io/v1", "ProvisioningRequest");
  }

  private List<GenericKubernetesResource> objectsOf(String job, String apiVersion, String kind) {
    return cluster
        .admin
        .genericKubernetesResources(apiVersion, kind)
        .inNamespace("default")
        .list()
        .getItems()
        .stream()
        .filter(object -> object.getMetadata().getName().startsWith("job-" + job))
        .toList();
  }

  private void whileKubeletsWork(String job, ThrowingRunnable assertion) {
    LiveCluster.eventually()
        .untilAsserted(
            () -> {
              cluster.playKubelets(
                  Lists.transform(nebius.nodes(), NebiusEndToEndTest::machine), job);
              assertion.run();
            });
  }

  private <T extends AutoCloseable> T keep(T resource) {
    started.push(resource);
    return resource;
  }
}
