package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.testkit.controlplane.Component;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** A deployment scales up and down, heeds the brake and outlasts a restart of the API server. */
@RequiresControlPlane({Component.SCHEDULER, Component.CONTROLLER_MANAGER})
class RunTest extends RunningDeployment {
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
  void theLoopRecoversWhenTheApiServerRestartsAndLogsLittle() throws IOException {
    int loggedBefore = first.log().length();
    cluster.plane.stopApiServer();
    LiveCluster.eventually()
        .untilAsserted(() -> assertThat(first.get("/readyz")).startsWith("503 not ready"));
    LiveCluster.eventually()
        .untilAsserted(() -> assertThat(first.get("/healthz")).startsWith("200"));
    cluster.plane.startApiServer();

    cluster.replicas("anchor", 1, "cpu: 13");

    assertThat(cluster.awaitRunning("anchor", 1)).singleElement().asString().startsWith("cpu-");
    first.awaitReady("leading");
    assertThat(first.log().substring(loggedBefore).lines())
        .anyMatch(line -> line.contains("Cannot follow"))
        .allMatch(
            line -> line.matches("\\d{4}-\\d\\d-\\d\\dT\\S+ (INFO|WARN|ERROR) .*"),
            "timestamps and no traces")
        .hasSizeLessThan(20);
  }

  @Test
  @Order(5)
  void theSchedulerPutsNoEvictedPodOnANodeThatGoesNext() throws IOException {
    brake("pause-scale-down: 'true'");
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
    assertThat(first.log().lines())
        .filteredOn(line -> line.contains("EVICT default/small-"))
        .hasSize(5);
  }

  @Test
  @Order(6)
  void theApiServerAcceptsTheDeployment() throws IOException {
    cluster.apply(Files.readString(LiveCluster.ROOT.resolve("deploy/deployment.yaml")));

    LiveCluster.eventually()
        .untilAsserted(
            () ->
                assertThat(cluster.admin.pods().inNamespace("nodekeel").list().getItems())
                    .hasSize(2));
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
