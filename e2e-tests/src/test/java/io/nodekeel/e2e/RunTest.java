package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Taint;
import io.nodekeel.testkit.controlplane.Component;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * The life of a deployment, in order: real processes under the shipped RBAC, on a real control
 * plane, with the simulated cloud.
 */
@RequiresControlPlane({Component.SCHEDULER, Component.CONTROLLER_MANAGER})
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RunTest {
  private static final String GATED = "schedulingGates: [{name: test/hold}]";

  private LiveCluster cluster;
  private Path config;
  private Replica first;
  private Replica second;

  @BeforeAll
  void start(@TempDir Path folder) throws IOException {
    cluster = new LiveCluster("rbac.yaml", "rbac-simulated.yaml");
    Files.writeString(
        folder.resolve("groups.csv"),
        """
        name,cpu_milli,memory_mib,gpus,gpu_model,max_pods,min,max,price_per_hour,boot_s
        cpu,16000,65536,0,,110,0,10,1,0
        gpu,32000,262144,4,L4,110,0,10,4,1
        """);
    config =
        Files.writeString(
            folder.resolve("nodekeel.yaml"),
            """
            provider: {name: simulated, groups-file: groups.csv}
            kubernetes: {namespace: nodekeel, lease-duration: 6s}
            cloud: {busy-refresh-interval: 1s}
            # As headroom, a node would wait fifteen times as long before its drain.
            scale-down: {settle-time: 1s, headroom: false}
            group-defaults: {unneeded-time: 2s}
            """);
    first = new Replica(config, cluster.kubeconfigOf("nodekeel"));
    first.awaitReady("leading");
  }

  @AfterAll
  void stop() {
    Stream.of(first, second).filter(Objects::nonNull).forEach(Replica::close);
    cluster.close();
  }

  @Test
  @Order(1)
  void pendingPodsGetNodesAndTheOthersAreToldWhyNot() throws Exception {
    cluster.replicas("train", 3, "nvidia.com/gpu: 2");
    cluster.replicas("huge", 1, "nvidia.com/gpu: 8");

    assertThat(cluster.awaitRunning("train", 3)).containsOnly("gpu-1", "gpu-2");
    cluster.awaitEvent("Pod train-\\w+ TriggeredScaleUp: .*group gpu.*");
    cluster.awaitEvent("Pod huge-\\w+ NotTriggerScaleUp: .*too little GPU.*");
    cluster.awaitEvent("ConfigMap nodekeel-status ScaledUpGroup: Group gpu gets .*");
    LiveCluster.eventually()
        .untilAsserted(
            () -> assertThat(status()).contains("size: 2", "no_group_fits:", "default/huge-"));
    assertThat(first.get("/metrics"))
        .contains(
            "nodekeel_group_size{autoscaler=\"nodekeel\",group=\"gpu\"} 2.0",
            "nodekeel_leader{autoscaler=\"nodekeel\"} 1.0");
    assertThat(first.get("/healthz")).isEqualTo("200 leading");
    assertThat(first.get("/other")).startsWith("404");
  }

  @Test
  @Order(2)
  void theBrakeKeepsIdleNodesWhileADryRunWouldRemoveThem() throws Exception {
    brake("pause-scale-down: 'true'");
    cluster.awaitEvent(".* BrakeChanged: .*scale-down paused.*");
    cluster.replicas("train", 0, "cpu: 1");
    cluster.apply(
        """
        apiVersion: v1
        kind: ServiceAccount
        metadata: {name: viewer, namespace: nodekeel}
        ---
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: {name: viewer}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nodekeel-view}
        subjects: [{kind: ServiceAccount, name: viewer, namespace: nodekeel}]
        """);

    try (Replica dryRun = new Replica(config, cluster.kubeconfigOf("viewer"), "--dry-run")) {
      LiveCluster.eventually()
          .untilAsserted(
              () -> assertThat(dryRun.log()).contains("Would remove gpu-1", "Would remove gpu-2"));

      assertThat(dryRun.get("/readyz")).isEqualTo("200 leading");
      assertThat(dryRun.log()).doesNotContainIgnoringCase("forbidden");
    }
    assertThat(cluster.nodes())
        .hasSize(2)
        .allSatisfy(node -> assertThat(cluster.taintKeys(node)).isEmpty());
  }

  @Test
  @Order(3)
  void idleNodesGoOnceItIsReleased() {
    brake("pause-scale-down: 'false'");

    LiveCluster.eventually().untilAsserted(() -> assertThat(cluster.nodes()).isEmpty());
  }

  @Test
  @Order(4)
  void theLoopRecoversWhenTheApiServerRestarts() {
    cluster.plane.stopApiServer();
    LiveCluster.eventually()
        .untilAsserted(() -> assertThat(first.get("/readyz")).startsWith("503 not ready"));
    LiveCluster.eventually()
        .untilAsserted(() -> assertThat(first.get("/healthz")).startsWith("200"));
    cluster.plane.startApiServer();

    cluster.replicas("anchor", 1, "cpu: 13");

    assertThat(cluster.awaitRunning("anchor", 1)).singleElement().asString().startsWith("cpu-");
    first.awaitReady("leading");
  }

  @Test
  @Order(5)
  void aBudgetBlocksADrainAndThenAllowsIt() throws IOException {
    second = new Replica(config, cluster.kubeconfigOf("nodekeel"));
    String node = stallADrain("web");

    release("web");

    LiveCluster.eventually().untilAsserted(() -> assertThat(cluster.nodes()).doesNotContain(node));
    assertThat(cluster.awaitRunning("web", 2)).isSubsetOf(cluster.nodes());
    cluster.replicas("web", 0, "cpu: 1");
    LiveCluster.eventually().until(() -> cluster.pods("web").isEmpty());
  }

  @Test
  @Order(6)
  void theStandbyTakesOverFromALeaderKilledInMidDrain() throws IOException {
    second.awaitReady("standing by");
    String node = stallADrain("api");

    first.kill();

    second.awaitReady("leading");
    cluster.awaitEvent("Node " + node + " ScaleDownFailed: .*half drained.*");
    LiveCluster.eventually().untilAsserted(() -> assertThat(cluster.taintKeys(node)).isEmpty());

    release("api");
    LiveCluster.eventually()
        .untilAsserted(() -> assertThat(cluster.nodes()).hasSize(1).doesNotContain(node));
    cluster.awaitRunning("api", 2);
    assertThat(second.log()).doesNotContainIgnoringCase("forbidden");
  }

  @Test
  @Order(7)
  void theSchedulerPutsNoEvictedPodOnANodeThatGoesNext() throws IOException {
    brake("pause-scale-down: 'true'");
    cluster.replicas("api", 0, "cpu: 1");
    cluster.replicas("filler", 5, "cpu: 12");
    cluster.awaitRunning("filler", 5);
    cluster.replicas("small", 5, "cpu: 500m");
    assertThat(cluster.awaitRunning("small", 5))
        .doesNotHaveDuplicates()
        .doesNotContainAnyElementsOf(cluster.awaitRunning("anchor", 1));
    cluster.replicas("filler", 0, "cpu: 12");
    LiveCluster.eventually().until(() -> cluster.pods("filler").isEmpty());

    brake("pause-scale-down: 'false'");

    LiveCluster.eventually().untilAsserted(() -> assertThat(cluster.nodes()).hasSize(1));
    assertThat(second.log().lines())
        .filteredOn(line -> line.contains("EVICT default/small-"))
        .hasSize(5);
  }

  @Test
  @Order(8)
  void sigtermIsACleanStopThatFreesTheLease() throws InterruptedException {
    assertThat(second.stop()).isZero();

    assertThat(
            cluster
                .admin
                .leases()
                .inNamespace("nodekeel")
                .withName("nodekeel")
                .require()
                .getSpec()
                .getHolderIdentity())
        .isNullOrEmpty();
  }

  @Test
  @Order(9)
  void theApiServerAcceptsTheDeployment() throws IOException {
    cluster.apply(Files.readString(LiveCluster.ROOT.resolve("deploy/deployment.yaml")));

    LiveCluster.eventually()
        .untilAsserted(
            () ->
                assertThat(cluster.admin.pods().inNamespace("nodekeel").list().getItems())
                    .hasSize(2));
  }

  /** Leaves a node tainted, with one pod of two evicted and the other held by their budget. */
  private String stallADrain(String app) {
    cluster.replicas("filler", 1, "cpu: 3");
    cluster.awaitRunning("filler", 1);
    budget(app, 0);
    cluster.replicas(app, 2, "cpu: 1");
    String node = cluster.awaitRunning(app, 2).get(0);
    cluster.replicas(app, 2, "cpu: 1", GATED);
    cluster.replicas("filler", 0, "cpu: 3");
    cluster.awaitEvent(
        "Node " + node + " ScaleDownBlocked: Disruption budget default/" + app + " .*");
    assertThat(cluster.taintKeys(node)).isEmpty();

    budget(app, 1);

    assertThat(cluster.awaitRunning(app, 1)).containsExactly(node);
    cluster.awaitEvent("Pod " + app + "-\\w+ ScaleDown: .*");
    assertThat(cluster.taintKeys(node)).containsExactly(Taint.OWN_KEY);
    assertThat(cluster.awaitRunning(app, 1)).containsExactly(node);
    return node;
  }

  /** Lets the evicted pod's replacement start, which refills the budget. */
  private void release(String app) {
    cluster.replicas(app, 2, "cpu: 1");
    cluster.pods(app).stream()
        .filter(pod -> !pod.getSpec().getSchedulingGates().isEmpty())
        .forEach(pod -> cluster.admin.resource(pod).delete());
  }

  private void budget(String app, int maxUnavailable) {
    cluster.apply(
        """
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: %1$s, namespace: default}
        spec: {maxUnavailable: %2$d, selector: {matchLabels: {app: %1$s}}}
        """
            .formatted(app, maxUnavailable));
  }

  private void brake(String data) {
    cluster.apply(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: nodekeel-brake, namespace: nodekeel}\ndata: {"
            + data
            + "}");
  }

  private String status() {
    return cluster
        .admin
        .configMaps()
        .inNamespace("nodekeel")
        .withName("nodekeel-status")
        .require()
        .getData()
        .get("status");
  }
}
