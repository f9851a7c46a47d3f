package io.nodekeel.cli.explain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.io.Resources;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.cli.Run;
import io.nodekeel.cli.SharedCluster;
import io.nodekeel.cli.plan.ReadOnlyNodeGroup;
import io.nodekeel.kubernetes.KubernetesAutoscaler;
import io.nodekeel.kubernetes.internal.store.ConfigMaps;
import io.nodekeel.simulator.internal.workload.NodeGroupsFile;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code nodekeel explain} where an autoscaler runs or has run. */
@RequiresControlPlane
class ExplainLiveTest {
  private static final String GPU_POD =
      """
      apiVersion: v1
      kind: Pod
      metadata: {name: wants-gpu, namespace: default}
      spec: {containers: [{name: main, image: none, resources: {limits: {nvidia.com/gpu: 1}}}]}
      """;

  @TempDir Path folder;
  private Path groups;

  @BeforeEach
  void makeACluster() throws IOException {
    groups =
        Files.write(
            folder.resolve("groups.csv"),
            Resources.toByteArray(Run.class.getResource("groups.csv")));
    SharedCluster.addNode("idle", "nodekeel.io/node-group: cpu", 0);
    SharedCluster.create(GPU_POD);
  }

  @AfterEach
  void clear() {
    SharedCluster.clear();
  }

  @Test
  void withoutAnAutoscalerItSaysWhatIsNotKnown() {
    SharedCluster.create(
        GPU_POD
            .replace("wants-gpu", "gated")
            .replace("spec: {", "spec: {schedulingGates: [{name: later}], "));

    assertThat(said("wants-gpu"))
        .contains("would now buy 1 node of group h100", "No autoscaler's ConfigMap");
    assertThat(said("gated")).contains("gates are removed: later.");
  }

  @Test
  void takesInWhatARealAutoscalerHasStoredAndWritesNothing() {
    SharedCluster.CLIENT
        .pods()
        .inNamespace("default")
        .withName("wants-gpu")
        .editStatus(
            pod ->
                pod.edit()
                    .editStatus()
                    .addNewCondition()
                    .withType("PodScheduled")
                    .withStatus("False")
                    .withReason("Unschedulable")
                    .endCondition()
                    .endStatus()
                    .build());
    runAnAutoscalerAt(Instant.now().minusSeconds(100).truncatedTo(ChronoUnit.SECONDS));
    String stored = data("nodekeel-status").get("status").replaceAll("\\s+", " ");
    String due = stored.replaceAll(".*goes at [\\\\ ]*([-:T\\d]+Z).*", "$1");
    List<ConfigMap> before =
        SharedCluster.CLIENT.configMaps().inNamespace("default").list().getItems();

    assertThat(said("idle"))
        .containsPattern("Why +It is unneeded, and goes at " + due)
        .contains("autoscaler default/nodekeel");
    assertThat(said("wants-gpu")).containsPattern("Why +A node of group h100 is on its way");
    assertThat(SharedCluster.CLIENT.configMaps().inNamespace("default").list().getItems())
        .isEqualTo(before);
  }

  @Test
  void quotesTheScheduler() {
    String words = "0/1 nodes are available: 1 Insufficient nvidia.com/gpu.";
    SharedCluster.CLIENT
        .pods()
        .inNamespace("default")
        .withName("wants-gpu")
        .editStatus(
            pod ->
                pod.edit()
                    .editStatus()
                    .addNewCondition()
                    .withType("PodScheduled")
                    .withStatus("False")
                    .withReason("Unschedulable")
                    .withMessage(words)
                    .endCondition()
                    .endStatus()
                    .build());

    assertThat(said("wants-gpu")).containsPattern("Scheduler +" + words);
  }

  @Test
  void takesInABackoffAndTheBrakeOfAnAutoscalerThatHasFallenSilent() {
    addMap(
        "nodekeel-status",
        "status",
        "formatVersion: 1\ntime: '2024-01-01T00:00:00Z'\ngroups: {h100: {size: 1}}");
    addMap(
        "nodekeel-state",
        "engine.journal",
        "nodekeel-state 1\nbackoff h100 " + Instant.now() + " PT1H Sold+out.\n");
    addMap("nodekeel-brake", "pause-scale-down", "true");

    assertThat(said("wants-gpu"))
        .contains("rests until", "Sold out.", "There is no current report");
    assertThat(said("idle")).containsPattern("Why .*pause");
  }

  @Test
  void saysSoIfTheStoredStateIsOfALaterRelease() {
    addMap("nodekeel-status", "status", "[");
    addMap("nodekeel-state", "engine.journal", "nodekeel-state 2\n");

    assertThat(said("idle")).contains("stays for now", "not in format 1");
  }

  @Test
  void anAccountThatMayOnlyListStillGetsAnAnswer() throws IOException {
    SharedCluster.create(
        """
        apiVersion: v1
        kind: ServiceAccount
        metadata: {name: viewer, namespace: default}
        ---
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: {name: viewer}
        rules:
        - apiGroups: [""]
          resources: [nodes, pods, namespaces, persistentvolumes, persistentvolumeclaims]
          verbs: [list]
        - apiGroups: [apps, policy, storage.k8s.io, scheduling.k8s.io, resource.k8s.io, scheduling.run.ai, kai.scheduler]
          resources: ["*"]
          verbs: [list]
        ---
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: {name: viewer}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: viewer}
        subjects: [{kind: ServiceAccount, name: viewer, namespace: default}]
        """);
    String token =
        SharedCluster.CLIENT
            .serviceAccounts()
            .inNamespace("default")
            .withName("viewer")
            .tokenRequest()
            .getStatus()
            .getToken();
    Path viewer =
        Files.writeString(folder.resolve("viewer"), SharedCluster.PLANE.kubeconfigWithToken(token));

    await()
        .untilAsserted(
            () ->
                assertThat(
                        Run.of("explain", "idle", "--groups", groups, "--kubeconfig", viewer)
                            .succeeded())
                    .contains("stays for now", "may not read the autoscaler's ConfigMaps"));
  }

  /** Until it has ordered a node and started the idle one's timer. */
  private void runAnAutoscalerAt(Instant time) {
    Map<String, GroupState> declared = NodeGroupsFile.read(groups).groups();
    GroupState cpu =
        declared.get("cpu").toBuilder()
            .targetSize(1)
            .instances(List.of(Instance.of("test://idle", Instance.State.RUNNING)))
            .build();
    GroupState h100 = declared.get("h100").toBuilder().targetSize(1).build();
    List<NodeGroup> cloud =
        List.of(new ReadOnlyNodeGroup("cpu", cpu), new ReadOnlyNodeGroup("h100", h100));
    try (KubernetesAutoscaler autoscaler =
        KubernetesAutoscaler.builder(SharedCluster.CLIENT)
            .settings(Settings.of(Map.of("kubernetes.namespace", "default")))
            .clock(Clock.fixed(time, ZoneOffset.UTC))
            .engine(engine -> engine.provider(() -> cloud))
            .start()) {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () ->
                  autoscaler.health().isLeading()
                      && data("nodekeel-status").toString().contains("unneeded_too_briefly")
                      && data("nodekeel-state").toString().contains("timer"));
    }
  }

  private static Map<String, String> data(String name) {
    ConfigMap map = SharedCluster.CLIENT.configMaps().inNamespace("default").withName(name).get();
    return map == null ? Map.of() : map.getData();
  }

  private static void addMap(String name, String key, String text) {
    SharedCluster.CLIENT
        .resource(ConfigMaps.named("default", name).addToData(key, text).build())
        .create();
  }

  private String said(String name) {
    return Run.of(
            "explain",
            name,
            "--groups",
            groups,
            "--kubeconfig",
            SharedCluster.PLANE.kubeconfigFile())
        .succeeded();
  }
}
