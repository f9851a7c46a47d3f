package io.nodekeel.gcp;

import static io.nodekeel.gcp.Rig.resize;
import static io.nodekeel.gcp.emulator.GroupDefinition.regional;
import static io.nodekeel.gcp.emulator.GroupDefinition.zonal;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import io.nodekeel.gcp.emulator.GroupDefinition;
import java.util.OptionalInt;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reservations, quota and capacity advice. */
class CapacityTest {
  private static final String A100 = "a2-highgpu-2g";

  @AutoClose private final Rig rig = new Rig();
  private final ComputeEmulator compute = rig.compute;

  @Test
  void aVmThatAnAutomaticReservationTookIsReserved() throws CloudException {
    compute.addReservation("open", A100, 2, false);

    GroupState state = rig.later(rig.manage(zonal("pool", A100).size(3)));

    assertThat(state.capacityType()).isEqualTo(CapacityType.ON_DEMAND);
    assertThat(state.instances())
        .extracting(Instance::isReserved)
        .containsExactly(true, true, false);
  }

  @Test
  void aNamedReservationPromisesWhatIsLeftOfIt() throws CloudException {
    compute.addReservation("block", A100, 5, true);
    compute.addReservation("other", A100, 9, true);
    compute.setQuota("NVIDIA_A100_GPUS", 0, 0);
    NodeGroup group = rig.manage(zonal("pool", A100).reservation("block").size(2));

    GroupState state = rig.later(group);
    assertThat(state.capacityType()).isEqualTo(CapacityType.RESERVED);
    assertThat(state.capacityHint()).hasValue(3);

    group.grow(resize(2, 6));
    GroupState full = rig.muchLater(group);
    assertThat(full.capacityHint()).hasValue(0);
    assertThat(full.instances().stream().flatMap(instance -> instance.error().stream()))
        .extracting(CloudError::kind)
        .containsExactly(CloudError.Kind.OUT_OF_CAPACITY);
  }

  @Test
  void aSharedReservationThatCannotBeReadGivesNoHint() throws CloudException {
    assertThat(hintOf(zonal("pool", A100).reservation("projects/owner/reservations/block")))
        .isEmpty();
    assertThat(compute.takeCalls())
        .anyMatch(call -> call.path().endsWith("/owner/zones/us-central1-a/reservations"));
  }

  @Test
  void quotaIsCountedInWholeVmsAndOpenReservationsComeOnTop() throws CloudException {
    compute.setQuota("NVIDIA_A100_GPUS", 16, 9);
    compute.setQuota("N2_CPUS", 24, 0);
    compute.addReservation("open", A100, 4, false);
    compute.addReservation("named", A100, 9, true);
    compute.addReservation("larger", "a2-highgpu-4g", 9, false);

    assertThat(hintOf(zonal("gpu", A100))).hasValue(3 + 4);
    assertThat(hintOf(zonal("cpu", "n2-standard-8"))).hasValue(3);
    assertThat(hintOf(zonal("unlisted", "a3-highgpu-8g"))).isEmpty();
  }

  /** The limits are those of a recorded project: 1 A100 on demand, in use, and 16 preemptible. */
  @Test
  void spotAndFlexStartUseThePreemptibleQuotaIfThereIsAny() throws CloudException {
    compute.setQuota("NVIDIA_A100_GPUS", 1, 1);
    compute.setQuota("PREEMPTIBLE_NVIDIA_A100_GPUS", 16, 0);
    compute.setQuota("PREEMPTIBLE_CPUS", 0, 0);
    compute.setQuota("CPUS", 200, 0);

    assertThat(hintOf(zonal("on-demand", "a2-highgpu-1g"))).hasValue(0);
    assertThat(hintOf(zonal("spot", "a2-highgpu-1g").spot())).hasValue(16);
    assertThat(hintOf(zonal("flex", "a2-highgpu-1g").flexStart())).hasValue(16);
    assertThat(hintOf(zonal("cpu", "e2-standard-8").spot())).hasValue(25);
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "1, 1", "12, 10", "20, 20", "500, 20"})
  void adviceGivesTheLargestSizeAskedForThatIsLikely(int obtainable, int hint)
      throws CloudException {
    compute.setObtainable(A100, obtainable);

    NodeGroup group = rig.reconnect(rig.add(regional("pool", A100).spot(), 0, 20));

    assertThat(group.refresh().capacityHint()).hasValue(hint);
  }

  @Test
  void adviceIsNoVetoAndIsForgottenWhenItCannotBeRenewed() throws CloudException {
    compute.setObtainable(A100, 0);
    NodeGroup group = rig.manage(zonal("pool", A100).spot());
    GroupState state = group.refresh();
    assertThat(state.capacityHint()).hasValue(0);
    assertThat(state.growthPause()).isEmpty();

    group.grow(resize(0, 2));
    compute.revoke("compute.advice.capacity");

    assertThat(rig.muchLater(group).capacityHint()).isEmpty();
    assertThat(compute.runningVms()).hasSize(2);
  }

  private OptionalInt hintOf(GroupDefinition definition) throws CloudException {
    return rig.manage(definition).refresh().capacityHint();
  }
}
