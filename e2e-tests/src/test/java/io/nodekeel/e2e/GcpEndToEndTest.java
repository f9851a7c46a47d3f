package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.nodekeel.api.config.Settings;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import io.nodekeel.gcp.emulator.Delay;
import io.nodekeel.gcp.emulator.EmulatedVm;
import io.nodekeel.gcp.machinepool.GcpMachinePool;
import io.nodekeel.gcp.machinepool.MachinePoolController;
import io.nodekeel.kubernetes.KubernetesAutoscaler;
import io.nodekeel.testkit.controlplane.Component;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The autoscaler and the machine pool controller on one group, each with its shipped rights. */
@RequiresControlPlane({Component.SCHEDULER, Component.CONTROLLER_MANAGER})
class GcpEndToEndTest {
  private static final String CAPI = "cluster.x-k8s.io";

  @AutoClose private final ComputeEmulator compute = ComputeEmulator.start(Clock.systemUTC());
  @AutoClose private LiveCluster cluster;

  @Test
  void pendingPodsGrowAPoolWhichFollowsAndShrinksAgain() throws IOException {
    cluster = new LiveCluster("rbac.yaml", "../examples/machinepool/rbac.yaml");
    Stream.of(Delay.CREATION, Delay.BOOT, Delay.DELETION)
        .forEach(delay -> compute.setDelay(delay, Duration.ofMillis(300)));
    addExamplePool();
    Map<String, String> connection =
        Map.of(
            "endpoint",
            compute.endpoint(),
            "access-token",
            ComputeEmulator.TOKEN,
            "resync-interval",
            "500ms");

    try (KubernetesClient forPools =
            LiveCluster.clientOf(cluster.kubeconfigOf("nodekeel-machinepool"));
        KubernetesClient forScaling = LiveCluster.clientOf(cluster.kubeconfigOf("nodekeel"));
        MachinePoolController controller =
            MachinePoolController.start(forPools, Settings.of(connection))) {
      LiveCluster.eventually().until(() -> pool().getStatus().ready);
      cluster.replicas("train", 3, "nvidia.com/gpu: 1");

      try (KubernetesAutoscaler autoscaler =
          KubernetesAutoscaler.builder(forScaling).settings(autoscalerSettings()).start()) {
        awaitPoolOf(2);
        assertThat(cluster.awaitRunning("train", 3)).hasSameElementsAs(cluster.nodes());

        cluster.replicas("train", 0, "nvidia.com/gpu: 1");
        awaitPoolOf(0);
        assertThat(autoscaler.health().problems()).isEmpty();
        assertThat(controller.isHealthy()).isTrue();
      }
    }
    assertThat(compute.takeCalls())
        .as("one purchase, which nothing undid")
        .filteredOn(call -> call.is("createInstances"))
        .hasSize(1);
  }

  private Settings autoscalerSettings() {
    return Settings.of(compute.providerSettings())
        .overriddenBy(
            Settings.of(
                Map.of(
                    "provider.name-prefixes", "lab-l4-",
                    "provider.group-defaults.max-size", 4,
                    "kubernetes.namespace", "nodekeel",
                    "cloud.busy-refresh-interval", "1s",
                    "scale-down.settle-time", "1s",
                    "group-defaults.unneeded-time", "3s")));
  }

  /** Installs loose stand-ins for Cluster API's CRDs, and does what its controllers would. */
  private void addExamplePool() throws IOException {
    cluster.admin.resource(GcpMachinePool.definition()).create();
    cluster.addKind(CAPI, "v1beta2", "Cluster");
    cluster.addKind(CAPI, "v1beta2", "MachinePool");
    cluster.addKind("infrastructure." + CAPI, "v1beta1", "GCPCluster");
    String manifests =
        Files.readString(LiveCluster.ROOT.resolve("examples/machinepool/pool.yaml"))
            + """
            ---
            apiVersion: cluster.x-k8s.io/v1beta2
            kind: Cluster
            metadata: {name: lab, namespace: default}
            spec: {infrastructureRef: {kind: GCPCluster, name: lab}}
            ---
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
            kind: GCPCluster
            metadata: {name: lab, namespace: default}
            spec: {project: emulated-project, region: us-central1}
            ---
            apiVersion: v1
            kind: Secret
            metadata: {name: l4-bootstrap, namespace: default}
            stringData: {value: join}
            """;
    LiveCluster.eventually().untilAsserted(() -> cluster.apply(manifests));
    GcpMachinePool pool = pool();
    pool.addOwnerReference(machinePool());
    cluster.admin.resource(pool).update();
  }

  private void awaitPoolOf(int size) {
    LiveCluster.eventually()
        .untilAsserted(
            () -> {
              cluster.playKubelets(
                  Lists.transform(compute.runningVms(), GcpEndToEndTest::machine), "train");
              List<String> instances = compute.instances(compute.groupIds().get(0));
              assertThat(instances).hasSize(size).isEqualTo(pool().getSpec().providerIDList);
              assertThat(machinePool().<Integer>get("spec", "replicas")).isEqualTo(size);
              assertThat(cluster.nodes()).hasSize(size);
              assertThat(cluster.pods("train"))
                  .allMatch(pod -> pod.getStatus().getPhase().equals("Running"));
            });
  }

  private static LiveCluster.Machine machine(EmulatedVm vm) {
    return new LiveCluster.Machine(
        vm.name(), vm.providerId(), vm.labels(), vm.vcpus(), vm.memoryMib(), vm.gpus());
  }

  private GcpMachinePool pool() {
    return cluster
        .admin
        .resources(GcpMachinePool.class)
        .inNamespace("default")
        .withName("l4")
        .require();
  }

  private GenericKubernetesResource machinePool() {
    return cluster
        .admin
        .genericKubernetesResources(CAPI + "/v1beta2", "MachinePool")
        .inNamespace("default")
        .withName("l4")
        .require();
  }
}
