package io.nodekeel.nebius;

import static io.nodekeel.nebius.Rig.h100;
import static io.nodekeel.nebius.Rig.resize;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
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
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TemplateTest {
  private static final long GIB = 1L << 30;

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
        .isEqualTo(Maps.filterKeys(node.labels(), key -> !key.equals("kubernetes.io/hostname")));
    assertThat(template.labels()).containsEntry(NodeLabels.GPU_FABRIC, "computegpucluster-a");
    assertThat(template.taints()).isEqualTo(node.taints());
    assertThat(template.gpus()).isEqualTo(8);
    assertThat(template.gpuMemoryMib()).isEqualTo(76_293);
    assertThat(template.maxPods()).isEqualTo(64);
    assertThat(template.allocatable().cpuMillis()).isEqualTo(127_000);
    assertThat(template.allocatable().memoryBytes() / GIB).isEqualTo(1518);
    assertThat(template.allocatable().amountOf("ephemeral-storage") / GIB).isEqualTo(102);
  }

  @Test
  void aCpuGroupHasNoTraceOfGpus() throws CloudException {
    GroupState state = stateOf(GroupDefinition.of("web", "cpu-d3", "16vcpu-64gb"));

    NodeShape template = state.template().orElseThrow();
    assertThat(template.gpus()).isZero();
    assertThat(template.maxPods()).isEqualTo(110);
    assertThat(template.labels().keySet()).noneMatch(key -> key.contains("gpu"));
    assertThat(state.quotaPool()).isEmpty();
  }

  @Test
  void anUnlistedPresetIsReadFromItsName() throws CloudException {
    NodeShape template =
        stateOf(GroupDefinition.of("arm", "gpu-gb300", "4gpu-112vcpu-800gb"))
            .template()
            .orElseThrow();

    assertThat(template.gpus()).isEqualTo(4);
    assertThat(template.allocatable().cpuMillis()).isEqualTo(111_000);
    assertThat(template.labels()).containsEntry("kubernetes.io/arch", "arm64");
    assertThat(stateOf(GroupDefinition.of("odd", Rig.H100, "large")).template()).isEmpty();
  }

  @Test
  void tellsHowEachGroupIsBought() throws CloudException {
    List<GroupState> states =
        List.of(
            stateOf(h100("plain")),
            stateOf(h100("spot").preemptible()),
            stateOf(h100("held").reserved()));

    assertThat(states)
        .extracting(
            GroupState::capacityType,
            state -> state.pricePerHour().orElseThrow(),
            state -> state.quotaPool().orElse(""))
        .containsExactly(
            tuple(CapacityType.ON_DEMAND, 23.6, "compute.instance.gpu.h100"),
            tuple(CapacityType.SPOT, 11.8, "compute.instance.gpu.h100 (preemptible)"),
            tuple(CapacityType.RESERVED, 23.6, ""));
  }

  @Test
  void asksForContractPricesOrNoneAndPrefersAGivenOne() throws CloudException {
    rig.set("prices", "contract");
    assertThat(stateOf(h100("a")).pricePerHour()).hasValue(21.24);
    nebius.takeCalls();

    rig.set("groups.b.price-per-hour", "19.5");
    assertThat(stateOf(h100("b")).pricePerHour()).hasValue(19.5);
    rig.set("prices", "none");
    assertThat(stateOf(h100("c")).pricePerHour()).isEmpty();

    assertThat(rig.takeCalls(Method.ESTIMATE_PRICE)).isEmpty();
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

    assertThat(stateOf(h100("careful")).has(GroupState.Trait.STRICT_SHRINKING)).isTrue();
    assertThat(stateOf(h100("usual")).has(GroupState.Trait.STRICT_SHRINKING)).isFalse();
  }

  private GroupState stateOf(GroupDefinition definition) throws CloudException {
    return rig.connect(rig.manage(definition)).refresh();
  }
}
