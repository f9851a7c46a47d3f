package io.nodekeel.nebius;

import static io.nodekeel.nebius.Rig.h100;
import static io.nodekeel.nebius.Rig.resize;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.nebius.emulator.CallFault;
import io.nodekeel.nebius.emulator.EmulatedNode;
import io.nodekeel.nebius.emulator.GroupDefinition;
import io.nodekeel.nebius.emulator.Method;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.nebius.emulator.Quirk;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TemplateTest {

  @AutoClose private final Rig rig = new Rig();
  private final NebiusEmulator nebius = rig.nebius;

  @Test
  void describesANodeOfAnEmptyGroupAsItTurnsOut() throws CloudException {
    rig.set("region", NebiusEmulator.REGION);
    NodeGroup group =
        rig.connect(
            rig.manage(
                h100("train")
                    .gpuCluster("computegpucluster-a")
                    .drivers("cuda13.0")
                    .preemptible()
                    .maxPods(64)
                    .nodeLabel("team", "ml")
                    .nodeLabel("node-role.kubernetes.io/gpu", "ignored")
                    .taint(Taint.parse("gpu=yes:NoExecute"))));

    NodeShape template = group.refresh().template().orElseThrow();
    group.grow(resize(0, 1));
    rig.clock.advance(ofMinutes(2));

    EmulatedNode node = Iterables.getOnlyElement(nebius.nodes());
    assertThat(Maps.filterKeys(template.labels(), key -> !key.equals(NodeLabels.GPU_FABRIC)))
        .isEqualTo(
            Maps.filterKeys(
                node.labels(),
                key -> !key.matches("kubernetes.io/hostname|nebius.com/node-version")));
    assertThat(template.labels()).containsEntry(NodeLabels.GPU_FABRIC, "computegpucluster-a");
    assertThat(template.taints()).isEqualTo(node.taints());
    assertThat(template.gpus()).isEqualTo(8);
    assertThat(template.gpuMemoryMib()).isEqualTo(81_559);
    assertThat(template.maxPods()).isEqualTo(64);
    assertThat(template.allocatable().cpuMillis()).isEqualTo(127_900);
    assertThat(template.allocatable().memoryBytes())
        .isCloseTo(node.allocatable().memoryBytes(), within(1L << 20));
    assertThat(template.gpuResource()).isEqualTo(GpuRequest.NVIDIA);
    assertThat(template.devices()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "gpu-l40s-d, 1gpu-16vcpu-96gb, 256, 90908712, 237558652533",
    "cpu-d3, 16vcpu-64gb, 64, 65216564, 57827490924"
  })
  void promisesWhatRecordedNodesHadAndNoMore(
      String platform, String preset, int diskGib, long memoryKib, long storage)
      throws CloudException {
    Resources promised =
        rig.stateOf(
                GroupDefinition.of("one", platform, preset)
                    .bootDisk(diskGib, "NETWORK_SSD")
                    .fixedCount(1))
            .template()
            .orElseThrow()
            .allocatable();

    assertThat(Iterables.getOnlyElement(nebius.nodes()).allocatable())
        .isEqualTo(Resources.of(15_900, memoryKib << 10));
    assertThat(promised.cpuMillis()).isEqualTo(15_900);
    assertThat(promised.memoryBytes() >> 10).isBetween(memoryKib - 12, memoryKib);
    assertThat(promised.amountOf("ephemeral-storage")).isBetween(storage - (20 << 20), storage);
  }

  @Test
  void aGpuNodeOf128GibReservesWhatNebiusDocuments() throws CloudException {
    long onGpuNode = memoryOf(GroupDefinition.of("gpu", "gpu-l40s-a", "1gpu-32vcpu-128gb"));
    long onCpuNode = memoryOf(GroupDefinition.of("cpu", "cpu-d3", "32vcpu-128gb"));

    assertThat((onCpuNode - onGpuNode) >> 20).isEqualTo(9644 - 512);
  }

  @ParameterizedTest
  @CsvSource({"gpu-h200-sxm, 143771", "gpu-l40s-a, 46068", "gpu-rtx6000, 97887", "gpu-next, 0"})
  void gpuMemoryIsWhatTheDriverReports(String platform, long mib) throws CloudException {
    nebius.enable(Quirk.GPU_MEMORY_IS_MISSING);

    GroupState state = rig.stateOf(GroupDefinition.of("one", platform, "1gpu-16vcpu-200gb"));

    assertThat(state.template().orElseThrow().gpuMemoryMib()).isEqualTo(mib);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "cuda13.0"})
  void aDraGroupOffersDevicesAndNotThePlugInsResource(String drivers) throws CloudException {
    NodeShape template = rig.stateOf(h100("dra").drivers(drivers).dra()).template().orElseThrow();

    assertThat(template.gpuResource()).isEqualTo(GpuRequest.DRA);
    assertThat(template.gpus()).isEqualTo(8);
    assertThat(template.devices())
        .hasSize(8)
        .last()
        .satisfies(
            gpu -> {
              assertThat(gpu.id()).isEqualTo("gpu.nvidia.com/gpu-7");
              assertThat(gpu.attributes()).containsEntry("productName", "NVIDIA H100 80GB HBM3");
              assertThat(gpu.capacities().get("memory").amount().longValueExact())
                  .isEqualTo(81_559L << 20);
            });
  }

  @Test
  void anImageWithoutDriversHasNoneOfTheirLabels() throws CloudException {
    NodeShape template = rig.stateOf(h100("bare").drivers("")).template().orElseThrow();

    assertThat(template.labels().keySet()).noneMatch(key -> key.matches(".*(driver|operands).*"));
    assertThat(template.gpus()).isEqualTo(8);
  }

  @Test
  void aCpuGroupHasNoTraceOfGpus() throws CloudException {
    GroupState state = rig.stateOf(GroupDefinition.of("web", "cpu-d3", "16vcpu-64gb"));

    NodeShape template = state.template().orElseThrow();
    assertThat(template.gpus()).isZero();
    assertThat(template.maxPods()).isEqualTo(110);
    assertThat(template.labels().keySet()).noneMatch(key -> key.contains("gpu"));
    assertThat(state.quotaPool()).isEmpty();
  }

  @Test
  void anUnlistedPresetIsReadFromItsName() throws CloudException {
    NodeShape template =
        rig.stateOf(GroupDefinition.of("arm", "gpu-gb300", "4gpu-112vcpu-800gb"))
            .template()
            .orElseThrow();

    assertThat(template.gpus()).isEqualTo(4);
    assertThat(template.allocatable().cpuMillis()).isEqualTo(111_900);
    assertThat(template.labels()).containsEntry("kubernetes.io/arch", "arm64");
    assertThat(rig.stateOf(GroupDefinition.of("odd", Rig.H100, "large")).template()).isEmpty();
  }

  @Test
  void tellsHowEachGroupIsBought() throws CloudException {
    List<GroupState> states =
        List.of(
            rig.stateOf(h100("plain")),
            rig.stateOf(h100("spot").preemptible()),
            rig.stateOf(h100("held").reserved()));

    assertThat(states)
        .extracting(
            GroupState::capacityType,
            state -> state.pricePerHour().orElseThrow(),
            state -> state.quotaPool().orElse(""))
        .containsExactly(
            tuple(CapacityType.ON_DEMAND, 23.6128, "compute.instance.gpu.h100"),
            tuple(CapacityType.SPOT, 11.8128, "compute.instance.gpu.h100 (preemptible)"),
            tuple(CapacityType.RESERVED, 23.6128, ""));
  }

  @Test
  void theLastPriceAndTemplateOutliveAFailedLookUp() throws CloudException {
    NodeGroup group = rig.connect(rig.manage(h100("train")));
    GroupState before = group.refresh();
    nebius.takeCalls();
    nebius.inject(CallFault.UNAVAILABLE, 99, Method.ESTIMATE_PRICE);
    nebius.inject(CallFault.UNAVAILABLE, 99, Method.GET_PLATFORM);

    rig.clock.advance(ofHours(1));

    assertThat(rig.run(group, ofMinutes(4)).saysTheSameAs(before)).isTrue();
    assertThat(rig.takeCalls(Method.ESTIMATE_PRICE)).hasSize(1);
  }

  @Test
  void declaresStrictShrinkingOnRequest() throws CloudException {
    rig.set("groups.careful.strict", true);

    assertThat(rig.stateOf(h100("careful")).has(GroupState.Trait.STRICT_SHRINKING)).isTrue();
    assertThat(rig.stateOf(h100("usual")).has(GroupState.Trait.STRICT_SHRINKING)).isFalse();
  }

  private long memoryOf(GroupDefinition definition) throws CloudException {
    return rig.stateOf(definition).template().orElseThrow().allocatable().memoryBytes();
  }
}
