package io.nodekeel.gcp;

import static io.nodekeel.gcp.Rig.deletion;
import static io.nodekeel.gcp.Rig.resize;
import static io.nodekeel.gcp.emulator.GroupDefinition.zonal;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StandbyTest {
  @AutoClose private final Rig rig = new Rig();
  private final ComputeEmulator compute = rig.compute;

  private NodeGroup group;
  private List<String> standby;

  @BeforeEach
  void addGroupWithTwoRunningAndTwoOnStandby() throws CloudException {
    group = rig.manage(zonal("l4", "g2-standard-8").size(2));
    standby =
        List.of(
            compute.addStandby(group.id(), "STOPPED"), compute.addStandby(group.id(), "SUSPENDED"));
  }

  @Test
  void theStandbyPoolIsNeitherCountedNorListedEvenWhileItBoots() throws CloudException {
    for (GroupState state : List.of(group.refresh(), rig.later(group))) {
      assertThat(state.targetSize()).isEqualTo(2);
      assertThat(state.instances())
          .extracting(Instance::providerId)
          .hasSize(2)
          .doesNotContainAnyElementsOf(standby);
    }
  }

  @Test
  void aStandbyVmIsNotDeletedOnRequest() throws CloudException {
    rig.later(group);

    Map<String, CloudError> refused = group.delete(deletion(standby.get(0)));

    assertThat(refused).containsOnlyKeys(standby.get(0));
    assertThat(refused.get(standby.get(0)).message()).contains("standby pool");
    assertThat(rig.changes()).isEmpty();
  }

  @Test
  void growthAndWithdrawalPassTheStandbyPoolBy() throws CloudException {
    group.grow(resize(2, 3));
    group.withdraw(resize(3, 0));

    assertThat(rig.later(group).targetSize()).isZero();
    assertThat(compute.instances(group.id())).containsExactlyInAnyOrderElementsOf(standby);
  }

  @Test
  void aVmThatStoppedByItselfIsStillTheGroupsOwn() throws CloudException {
    String stopped = rig.later(group).instances().get(0).providerId();
    compute.shutDown(stopped, Duration.ZERO);

    assertThat(rig.later(group).instances().get(0).state()).isEqualTo(Instance.State.STOPPED);
    assertThat(group.delete(deletion(stopped))).isEmpty();
    assertThat(compute.targetSize(group.id())).isOne();
  }
}
