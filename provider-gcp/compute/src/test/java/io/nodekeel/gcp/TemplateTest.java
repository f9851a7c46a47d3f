package io.nodekeel.gcp;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.compute.v1.InstanceGroupManagerInstanceFlexibilityPolicyInstanceSelection;
import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.gcp.emulator.EmulatedVm;
import io.nodekeel.gcp.emulator.GroupDefinition;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TemplateTest {
  private static final long MIB = 1 << 20;

  @AutoClose private final Rig rig = new Rig();

  @ParameterizedTest
  @CsvSource({
    "a3-highgpu-8g, 208, 8, amd64",
    "g2-standard-48, 48, 4, amd64",
    "g2-custom-8-40960, 8, 1, amd64",
    "n2-custom-6-24576-ext, 6, 0, amd64",
    "t2a-standard-16, 16, 0, arm64"
  })
  void aTemplateMatchesTheRealNode(String type, int cpus, int gpus, String arch)
      throws CloudException {
    NodeShape shape =
        rig.later(rig.manage(GroupDefinition.zonal("pool", type).size(1))).template().orElseThrow();

    EmulatedVm vm = rig.compute.runningVms().get(0);
    assertThat(shape.allocatable().cpuMillis()).isEqualTo(cpus * 1000L);
    assertThat(shape.allocatable().memoryBytes() / MIB)
        .isBetween(vm.memoryMib() * 95L / 100, vm.memoryMib() * 99L / 100);
    assertThat(shape.gpus()).isEqualTo(gpus);
    assertThat(shape.labels())
        .containsEntry("kubernetes.io/arch", arch)
        .isEqualTo(Maps.filterKeys(vm.labels(), key -> !key.equals(NodeLabels.HOSTNAME)));
  }

  @Test
  void onlyGkeNodesHaveGkesAcceleratorLabelButAllHaveTheDiskDriversZone() throws CloudException {
    rig.settings.put("group-defaults.allow-gke", "true");

    assertThat(shapeOf(GroupDefinition.zonal("own", "g2-standard-8")).labels())
        .containsEntry("topology.gke.io/zone", "us-central1-a")
        .doesNotContainKey("cloud.google.com/gke-accelerator");
    assertThat(shapeOf(GroupDefinition.zonal("gke", "g2-standard-8").gke("gpu")).labels())
        .containsEntry("topology.gke.io/zone", "us-central1-a")
        .containsEntry("cloud.google.com/gke-accelerator", "nvidia-l4");
  }

  @ParameterizedTest
  @CsvSource({
    "a3-highgpu-8g, 81559",
    "g4-standard-48, 97887",
    "g4-standard-12, 24471",
    "a4x-highgpu-4g, 189471"
  })
  void gpuMemoryIsWhatTheDriverReports(String type, int mib) throws CloudException {
    assertThat(shapeOf(GroupDefinition.zonal("pool", type)).gpuMemoryMib()).isEqualTo(mib);
  }

  @Test
  void gpusThatDraServesAreDescribedAsItsDriverPublishesThem() throws CloudException {
    NodeShape shape =
        shapeOf(
            GroupDefinition.zonal("dra", "a3-highgpu-2g")
                .metadata(
                    "kube-env", "NODE_LABELS: cloud.google.com/gke-nvidia-gpu-dra-driver=true"));

    assertThat(shape.gpuResource()).isEqualTo(GpuRequest.DRA);
    assertThat(shape.gpus()).isEqualTo(2);
    assertThat(shape.devices())
        .map(Device::id)
        .containsExactly("gpu.nvidia.com/gpu-0", "gpu.nvidia.com/gpu-1");
    assertThat(shape.devices().get(1).attributes())
        .containsEntry("type", "gpu")
        .containsEntry("productName", "NVIDIA H100 80GB HBM3")
        .containsEntry("cudaComputeCapability", new Device.Version("9.0.0"));
    assertThat(shape.devices().get(1).capacities().get("memory").amount())
        .isEqualByComparingTo(BigDecimal.valueOf(81_559 * MIB));
    assertThat(shapeOf(GroupDefinition.zonal("plug-in", "a3-highgpu-2g")).devices()).isEmpty();
  }

  @Test
  void attachedGpusAreNotAddedToBuiltInOnes() throws CloudException {
    assertThat(shapeOf(attach("n1-standard-8", "nvidia-tesla-t4", 2)).gpus()).isEqualTo(2);
    assertThat(shapeOf(attach("a2-highgpu-4g", "nvidia-tesla-a100", 4)).gpus()).isEqualTo(4);
  }

  @Test
  void aGroupOverSeveralZonesPromisesNone() throws CloudException {
    assertThat(shapeOf(GroupDefinition.regional("pool", "g2-standard-8")).labels())
        .doesNotContainKeys(NodeLabels.ZONE, "topology.gke.io/zone")
        .containsEntry("topology.kubernetes.io/region", "us-central1");
  }

  @Test
  void kubeEnvGivesLabelsTaintsAndReservations() throws CloudException {
    NodeShape shape =
        shapeOf(
            withKubeEnv(
                """
        NODE_LABELS: ignored=true
        KUBELET_TEST_ARGS: --v=2 --max-pods=32
        AUTOSCALER_ENV_VARS: kube_reserved=cpu=90m,memory=1Gi,ephemeral-storage=10Gi;node_labels='team=ml,
          cloud.google.com/gke-gpu-dra-driver=true';node_taints=gpu=yes:NoSchedule;
          evictionHard=memory.available=200Mi,nodefs.available=0%;extended_resources=acme.io/nic=4
        """));

    // 32768 - (512 + 16 + 64 + 57.3) - 1024 - 200, and 100 - (1.56 + 4.15 + 0.10) - 10.
    assertThat(shape.allocatable().memoryBytes() / MIB).isEqualTo(30_894);
    assertThat(shape.allocatable().amountOf("ephemeral-storage") >> 30).isEqualTo(84);
    assertThat(shape.allocatable().cpuMillis()).isEqualTo(7910);
    assertThat(shape.allocatable().amountOf("acme.io/nic")).isEqualTo(4);
    assertThat(shape.labels()).containsEntry("team", "ml").doesNotContainKey("ignored");
    assertThat(shape.taints()).containsExactly(Taint.parse("gpu=yes:NoSchedule"));
    assertThat(shape.maxPods()).isEqualTo(32);
    assertThat(shape.gpuResource()).isEqualTo(GpuRequest.DRA);
  }

  @Test
  void aGroupWhoseNodesCannotBeForeseenIsStillRead() throws CloudException {
    for (GroupDefinition definition :
        List.of(
            withKubeEnv("NODE_TAINTS: gpu=yes"),
            GroupDefinition.zonal("unknown", "z9-standard-8"),
            GroupDefinition.zonal("flexible", "g2-standard-8")
                .editGroup(
                    group ->
                        group
                            .getInstanceFlexibilityPolicyBuilder()
                            .putInstanceSelections(
                                "any",
                                InstanceGroupManagerInstanceFlexibilityPolicyInstanceSelection
                                    .newBuilder()
                                    .addMachineTypes("g2-standard-4")
                                    .build())))) {
      GroupState state = rig.manage(definition.size(1)).refresh();

      assertThat(state.template()).isEmpty();
      assertThat(state.instances()).hasSize(1);
    }
  }

  @Test
  void groupsShareAQuotaByRegionGpuAndCapacityType() throws CloudException {
    Optional<String> pool =
        rig.manage(GroupDefinition.zonal("small", "g2-standard-8")).refresh().quotaPool();

    assertThat(
            rig.manage(GroupDefinition.regional("large", "g2-standard-48")).refresh().quotaPool())
        .isEqualTo(pool);
    assertThat(rig.manage(GroupDefinition.zonal("a100", "a2-highgpu-1g")).refresh().quotaPool())
        .contains("us-central1/nvidia-tesla-a100/on_demand");
    assertThat(
            rig.manage(GroupDefinition.zonal("spot", "g2-standard-8").spot()).refresh().quotaPool())
        .isNotEqualTo(pool);
  }

  @Test
  void aGroupCostsTwoCallsAReadingAndAllShareTheRest() throws CloudException {
    rig.add(GroupDefinition.zonal("a", "g2-standard-8").size(1), 0, 1);
    rig.add(GroupDefinition.zonal("b", "g2-standard-8").size(1), 0, 1);
    List<NodeGroup> groups = rig.connect().nodeGroups();
    for (NodeGroup group : groups) {
      rig.later(group);
    }
    rig.compute.takeCalls();

    rig.later(groups.get(0));
    groups.get(1).refresh();

    assertThat(rig.compute.takeCalls())
        .map(call -> call.path().replaceFirst(".*/", ""))
        .containsExactlyInAnyOrder(
            "a", "listManagedInstances", "b", "listManagedInstances", "instances", "us-central1");
  }

  private NodeShape shapeOf(GroupDefinition definition) throws CloudException {
    return rig.manage(definition).refresh().template().orElseThrow();
  }

  private static GroupDefinition withKubeEnv(String text) {
    return GroupDefinition.zonal("pool", "g2-standard-8").metadata("kube-env", text);
  }

  private static GroupDefinition attach(String type, String gpu, int count) {
    return GroupDefinition.zonal(type, type)
        .editTemplate(
            vm ->
                vm.addGuestAcceleratorsBuilder()
                    .setAcceleratorType(gpu)
                    .setAcceleratorCount(count));
  }
}
