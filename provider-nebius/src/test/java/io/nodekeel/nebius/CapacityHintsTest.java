package io.nodekeel.nebius;

import static io.nodekeel.nebius.Rig.h100;
import static io.nodekeel.nebius.Rig.resize;
import static io.nodekeel.nebius.emulator.NebiusEmulator.PROJECT_ID;
import static io.nodekeel.nebius.emulator.NebiusEmulator.REGION;
import static io.nodekeel.nebius.emulator.NebiusEmulator.TENANT_ID;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.nebius.emulator.AdviceDefinition;
import io.nodekeel.nebius.emulator.Call;
import io.nodekeel.nebius.emulator.CallFault;
import io.nodekeel.nebius.emulator.GroupDefinition;
import io.nodekeel.nebius.emulator.Method;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.nebius.emulator.Quirk;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CapacityHintsTest {
  private static final String GPU_QUOTA = "compute.instance.gpu.h100";

  @AutoClose private final Rig rig = new Rig();
  private final NebiusEmulator nebius = rig.nebius;

  @Test
  void theRecordedAdviceGivesFourOnDemandAndNoSpot() throws CloudException {
    nebius.advise(AdviceDefinition.of("gpu-l40s-d", "1gpu-16vcpu-96gb", "").available(0, 4, 0));

    assertThat(hintOf(GroupDefinition.of("plain", "gpu-l40s-d", "1gpu-16vcpu-96gb"))).hasValue(4);
    assertThat(hintOf(GroupDefinition.of("spot", "gpu-l40s-d", "1gpu-16vcpu-96gb").preemptible()))
        .hasValue(0);
    assertThat(hintOf(GroupDefinition.of("other", "gpu-l40s-d", "2gpu-64vcpu-384gb"))).isEmpty();
  }

  @Test
  void eachGroupGetsTheAdviceForItsPolicyFabricAndRegion() throws CloudException {
    nebius.enable(Quirk.PAGES_OVERLAP);
    nebius.advise(h100On("fabric-9").region("us-central1").available(50, 50, 50));
    nebius.advise(
        AdviceDefinition.of("gpu-h200-sxm", Rig.EIGHT_GPUS, "fabric-2").available(50, 50, 50));
    nebius.advise(h100On("fabric-2").available(1, 2, 4));
    nebius.advise(h100On("fabric-3").available(8, 16, 32));
    nebius.addGpuCluster("computegpucluster-a", "fabric-2");

    assertThat(hintOf(h100("any"))).hasValue(27);
    assertThat(hintOf(h100("blocks").reserved())).hasValue(9);
    assertThat(hintOf(h100("plain").onDemandOnly())).hasValue(18);
    assertThat(hintOf(h100("spot").preemptible())).hasValue(36);
    assertThat(hintOf(h100("wired").gpuCluster("computegpucluster-a"))).hasValue(3);
  }

  @Test
  void staleAdviceIsNoHint() throws CloudException {
    nebius.advise(h100On("fabric-2").stale());

    assertThat(hintOf(h100("train"))).isEmpty();
  }

  @Test
  void theTightestQuotaOfTenantAndProjectCounts() throws CloudException {
    nebius.setQuota(TENANT_ID, "us-central1", GPU_QUOTA, OptionalLong.of(0), 0);
    nebius.setQuota(PROJECT_ID, REGION, GPU_QUOTA, OptionalLong.empty(), 8);
    tenantQuota(GPU_QUOTA, 64, 20);
    assertThat(hintOf(h100("a"))).hasValue(5);

    nebius.setQuota(PROJECT_ID, REGION, GPU_QUOTA, OptionalLong.of(32), 8);
    assertThat(hintOf(h100("b"))).hasValue(3);

    tenantQuota("compute.instance.count", 12, 13);
    assertThat(hintOf(h100("c"))).hasValue(0);
  }

  @Test
  void spotAndCpuNodesHaveQuotasOfTheirOwnAndBlocksNeedNone() throws CloudException {
    tenantQuota(GPU_QUOTA, 0, 0);
    tenantQuota("compute.instance.preemptible.count", 8, 1);
    tenantQuota("compute.instance.non-gpu.vcpu", 200, 68);
    String inBlock = rig.manage(h100("lucky").fixedCount(1));
    nebius.placeInBlock(rig.instances(inBlock).get(0));

    assertThat(hintOf(h100("plain"))).hasValue(0);
    assertThat(hintOf(h100("spot").preemptible())).hasValue(7);
    assertThat(hintOf(GroupDefinition.of("web", "cpu-d3", "16vcpu-64gb"))).hasValue(8);
    assertThat(hintOf(h100("blocks").reserved())).isEmpty();
    assertThat(rig.connect(inBlock).refresh().capacityHint()).isEmpty();
  }

  @Test
  void withoutTheTenantsRoleTheProjectsQuotaRemains() throws CloudException {
    nebius.advise(h100On("fabric-2"));
    nebius.setQuota(PROJECT_ID, REGION, GPU_QUOTA, OptionalLong.of(16), 0);
    nebius.inject(
        CallFault.DENIED,
        99,
        call -> call.method() == Method.LIST_ADVICE || call.subject().equals(TENANT_ID));

    assertThat(hintOf(h100("train"))).hasValue(2);
  }

  @ParameterizedTest
  @CsvSource({"DENIED, GET_PROJECT", "DENIED, LIST_ADVICE", "UNAVAILABLE, LIST_ADVICE"})
  void whatCannotBeReadLosesOnlyTheHintAndWarnsOnce(CallFault fault, Method method)
      throws CloudException {
    nebius.advise(h100On("fabric-2"));
    nebius.inject(fault, 99, method);
    NodeGroup group = rig.connect(rig.manage(h100("train")));

    try (Log log = new Log()) {
      group.grow(resize(0, 1));
      GroupState state = rig.run(group, ofMinutes(6));

      assertThat(state.capacityHint()).isEmpty();
      assertThat(state.instances())
          .extracting(Instance::state)
          .containsExactly(Instance.State.RUNNING);
      assertThat(rig.takeCalls(method)).hasSize(2);
      assertThat(log.text()).containsOnlyOnce("Cannot look up");
    }
  }

  @Test
  void aHintOfNoneForbidsNothingAndIsReadAgainEachMinute() throws CloudException {
    nebius.advise(h100On("fabric-2"));
    NodeGroup group = rig.connect(rig.manage(h100("train")));
    assertThat(group.refresh().capacityHint()).hasValue(0);
    assertThat(group.refresh().growthPause()).isEmpty();

    group.grow(resize(0, 1));
    nebius.advise(h100On("fabric-2").available(0, 2, 0));

    assertThat(rig.readAfter(group, ofMinutes(1)).capacityHint()).hasValue(2);
  }

  @Test
  void canBeTurnedOff() throws CloudException {
    nebius.advise(h100On("fabric-2"));
    rig.set("capacity-hints", false);

    assertThat(hintOf(h100("train"))).isEmpty();
    assertThat(nebius.takeCalls())
        .extracting(Call::method)
        .doesNotContain(Method.GET_PROJECT, Method.LIST_ADVICE, Method.LIST_QUOTAS);
  }

  @Test
  void settingsWithOnlyTheFirstFourEndpointsWorkAndCallNoOtherHost() throws CloudException {
    // Were a host taken from the domain, the call would still go to the emulator.
    rig.set(
        "domain",
        rig.settings.get("provider.endpoints.projects").replace("127.0.0.1", "localhost"));
    Stream.of("projects", "advisor", "quotas", "pricing")
        .forEach(host -> rig.unset("endpoints." + host));

    try (Log log = new Log()) {
      assertThat(rig.stateOf(h100("train")).pricePerHour()).isPresent();
      assertThat(log.text())
          .contains("'provider.endpoints.projects' is not set")
          .doesNotContain("localhost");
    }
  }

  private static AdviceDefinition h100On(String fabric) {
    return AdviceDefinition.of(Rig.H100, Rig.EIGHT_GPUS, fabric);
  }

  private void tenantQuota(String name, long limit, long usage) {
    nebius.setQuota(TENANT_ID, REGION, name, OptionalLong.of(limit), usage);
  }

  private OptionalInt hintOf(GroupDefinition definition) throws CloudException {
    return rig.stateOf(definition).capacityHint();
  }
}
