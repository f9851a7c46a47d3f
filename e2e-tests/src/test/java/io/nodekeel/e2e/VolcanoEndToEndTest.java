package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.fabric8.kubernetes.api.model.Pod;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.KubernetesAutoscaler;
import io.nodekeel.nebius.emulator.Delay;
import io.nodekeel.nebius.emulator.EmulatedNode;
import io.nodekeel.nebius.emulator.GroupDefinition;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.testkit.controlplane.ControlPlane;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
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
 * A real Volcano, with the autoscaler under its shipped roles and the Nebius emulator as its cloud.
 * It needs {@code -Dnodekeel.volcano=FOLDER} with the binaries {@code scheduler} and {@code
 * controller-manager}, and {@code -Dnodekeel.volcano.crds=FOLDER} for Volcano's {@code
 * config/crd/volcano/bases}.
 */
@EnabledIfSystemProperty(
    named = "nodekeel.volcano",
    matches = ".+",
    disabledReason = "-Dnodekeel.volcano and -Dnodekeel.volcano.crds name no real Volcano")
@RequiresControlPlane
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class VolcanoEndToEndTest {
  private static final String SCHEDULING = "scheduling.volcano.sh/v1beta1";
  private static final String QUEUE_GATE = "scheduling.volcano.sh/queue-allocation-gate";

  /** Volcano counts only requests, and admits a Job with limits alone whatever the cluster has. */
  private static final String CONTAINERS =
      "containers: [{name: main, image: none, resources: {requests: {nvidia.com/gpu: 8}, limits: {nvidia.com/gpu: 8}}}]";

  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private NebiusEmulator nebius;
  private LiveCluster cluster;
  private KubernetesAutoscaler autoscaler;
  private String small;
  private String large;

  @BeforeAll
  void start(@TempDir Path folder) throws IOException {
    String crds = System.getProperty("nodekeel.volcano.crds");
    assertThat(crds).as("-Dnodekeel.volcano.crds").isNotNull();
    nebius = keep(NebiusEmulator.start(Clock.systemUTC()));
    Stream.of(
            Delay.CREATE, Delay.STOCKOUT, Delay.JOIN, Delay.DELETE, Delay.NOTICE_LOSS, Delay.DRAIN)
        .forEach(delay -> nebius.setDelay(delay, Duration.ofMillis(500)));
    small = nebius.addGroup(group("small"));
    large = nebius.addGroup(group("large"));
    cluster = keep(new LiveCluster(ControlPlane.builder(), "rbac.yaml"));
    keep(new Volcano(cluster, Path.of(System.getProperty("nodekeel.volcano")), folder))
        .start(Path.of(crds));
    autoscaler =
        keep(
            KubernetesAutoscaler.builder(
                    keep(LiveCluster.clientOf(cluster.kubeconfigOf("nodekeel"))))
                .settings(Settings.of(nebius.providerSettings()))
                .settings(
                    Settings.of(
                        Map.of(
                            "provider.cache-time", "1s",
                            "provider.groups.small", Map.of("max-size", 2, "price-per-hour", 20),
                            "provider.groups.large", Map.of("max-size", 8, "price-per-hour", 30),
                            "kubernetes.namespace", "nodekeel",
                            "cloud.busy-refresh-interval", "1s",
                            "scale-down", Map.of("settle-time", "1s", "headroom", false),
                            "group-defaults.unneeded-time", "10s")))
                .start());
  }

  @AfterAll
  void stop() throws Exception {
    for (AutoCloseable each : started) {
      each.close();
    }
  }

  @Test
  void aJobWithoutPodsGetsItsNodesOnOneFabricRunsAndGivesThemBack() {
    submit("train", "default");
    // No kubelet works yet, so the machines run but the cluster has no node.
    LiveCluster.eventually().untilAsserted(() -> assertThat(nebius.nodes()).hasSize(3));
    assertThat(cluster.pods("train")).isEmpty();

    awaitRunning("train", 3);
    assertThat(nebius.nodes())
        .extracting(EmulatedNode::groupId)
        .containsExactly(large, large, large);

    finish(cluster.pods("train"));
    awaitNothingLeft("train");
  }

  @Test
  void ofTwoJobsOnlyTheOneThatFitsTheQueuesCapabilityGetsNodes() {
    addQueue("research", 40);
    submit("first", "research");
    submit("second", "research");

    awaitRunning("first", 3);
    awaitQueueLimit("job/default/second");
    assertThat(nebius.nodes()).hasSize(3);
    assertThat(cluster.pods("second")).isEmpty();

    finish(cluster.pods("first"));
    awaitRunning("second", 3);
    assertThat(nebius.nodes()).hasSize(3);
    finish(cluster.pods("second"));
    awaitNothingLeft("second");
  }

  @Test
  void podsBehindTheQueuesGateGetNodesUpToItsCapability() {
    addQueue("gated", 24);
    cluster.apply(
        """
        apiVersion: %s
        kind: PodGroup
        metadata: {name: elastic, namespace: default}
        spec: {minMember: 3, queue: gated}
        """
            .formatted(SCHEDULING));
    for (int i = 0; i < 5; i++) {
      cluster.apply(
          """
          apiVersion: v1
          kind: Pod
          metadata:
            name: elastic-%1$d
            namespace: default
            labels: {app: elastic}
            annotations: {scheduling.k8s.io/group-name: elastic, %2$s: 'true'}
          spec: {schedulerName: volcano, schedulingGates: [{name: %2$s}], %3$s}
          """
              .formatted(i, QUEUE_GATE, CONTAINERS));
    }

    awaitRunning("elastic", 3);
    awaitQueueLimit("default/elastic-");
    assertThat(nebius.nodes())
        .extracting(EmulatedNode::groupId)
        .containsExactly(large, large, large);

    cluster
        .admin
        .pods()
        .inNamespace("default")
        .withLabel("app", "elastic")
        .withGracePeriod(0)
        .delete();
    awaitNothingLeft("elastic");
  }

  private static GroupDefinition group(String name) {
    return GroupDefinition.of(name, "gpu-h100-sxm", "8gpu-128vcpu-1600gb").gpuCluster(name);
  }

  private void addQueue(String name, int gpus) {
    cluster.apply(
        """
        apiVersion: %s
        kind: Queue
        metadata: {name: %s}
        spec: {weight: 1, capability: {nvidia.com/gpu: %d}}
        """
            .formatted(SCHEDULING, name, gpus));
  }

  private void submit(String job, String queue) {
    cluster.apply(
        """
        apiVersion: batch.volcano.sh/v1alpha1
        kind: Job
        metadata: {name: %1$s, namespace: default}
        spec:
          schedulerName: volcano
          queue: %2$s
          minAvailable: 3
          tasks:
            - name: worker
              replicas: 3
              minAvailable: 3
              template:
                metadata: {labels: {app: %1$s}}
                spec: {restartPolicy: Never, %3$s}
        """
            .formatted(job, queue, CONTAINERS));
  }

  private void awaitRunning(String app, int pods) {
    whileKubeletsWork(
        app,
        () ->
            assertThat(cluster.pods(app))
                .filteredOn(pod -> pod.getStatus().getPhase().equals("Running"))
                .hasSize(pods));
  }

  private void awaitQueueLimit(String waiting) {
    LiveCluster.eventually()
        .untilAsserted(
            () ->
                assertThat(
                        cluster
                            .admin
                            .configMaps()
                            .inNamespace("nodekeel")
                            .withName("nodekeel-status")
                            .require()
                            .getData()
                            .get("status"))
                    .contains("queue_limit", waiting));
  }

  private void finish(List<Pod> pods) {
    for (Pod pod : pods) {
      cluster
          .admin
          .resource(pod)
          .editStatus(
              current -> current.edit().editStatus().withPhase("Succeeded").endStatus().build());
    }
  }

  private void awaitNothingLeft(String app) {
    whileKubeletsWork(
        app,
        () -> {
          assertThat(cluster.nodes()).isEmpty();
          assertThat(List.of(nebius.group(small), nebius.group(large)))
              .allMatch(group -> group.target() == 0 && group.instances().isEmpty());
        });
    assertThat(autoscaler.health().problems()).isEmpty();
  }

  private void whileKubeletsWork(String app, ThrowingRunnable assertion) {
    LiveCluster.eventually()
        .untilAsserted(
            () -> {
              cluster.playKubelets(
                  Lists.transform(nebius.nodes(), NebiusEndToEndTest::machine), app);
              assertion.run();
            });
  }

  private <T extends AutoCloseable> T keep(T resource) {
    started.push(resource);
    return resource;
  }
}
