package io.nodekeel.gcp;

import static io.nodekeel.api.provider.CloudError.Kind.CONFLICT;
import static io.nodekeel.gcp.Rig.assertFails;
import static io.nodekeel.gcp.Rig.deletion;
import static io.nodekeel.gcp.Rig.resize;
import static io.nodekeel.gcp.emulator.GroupDefinition.zonal;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.gcp.emulator.Call;
import io.nodekeel.gcp.emulator.CallFault;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import io.nodekeel.gcp.emulator.Delay;
import io.nodekeel.gcp.emulator.Shortage;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BulkModeTest {
  @AutoClose private final Rig rig = new Rig();
  private final ComputeEmulator compute = rig.compute;

  private NodeGroup group;

  @BeforeEach
  void addGroupWithoutCapacity() throws CloudException {
    group = rig.manage(zonal("train", "a3-highgpu-8g").bulk());
    compute.setShortage(group.id(), Shortage.STOCKOUT);
  }

  @Test
  void growthWaitsOutAStockoutAndArrivesWhole() throws CloudException {
    assertThat(group.refresh().has(GroupState.Trait.ATOMIC_GROWTH)).isTrue();
    group.grow(resize(0, 4).atomically());

    GroupState waiting = rig.later(group);
    assertThat(waiting.instances()).hasSize(4).allMatch(instance -> instance.error().isEmpty());
    assertThat(waiting.growthPause().orElseThrow())
        .contains("4 VMs", "ZONE_RESOURCE_POOL_EXHAUSTED");

    compute.heal();
    rig.later(group);
    assertThat(compute.runningVms()).hasSize(4);
    assertThat(compute.resizeRequests(group.id())).isEmpty();
  }

  @Test
  void aRepeatAfterALostReplyAndARestartBuysOnce() throws CloudException {
    Resize request = resize(0, 4).atomically();
    compute.inject(CallFault.LOST_REPLY, 9, Call::isChange);
    assertFails(CloudError.Kind.TRANSIENT, "", () -> group.grow(request));
    compute.heal();

    rig.reconnect(group.id()).grow(request);

    assertThat(compute.targetSize(group.id())).isEqualTo(4);
  }

  @Test
  void theGroupGrowsAgainOnlyOnceItIsEmpty() throws CloudException {
    compute.heal();
    group.grow(resize(0, 2));
    assertThat(rig.later(group).growthPause().orElseThrow()).contains("only from size 0");
    assertFails(CONFLICT, "only from size 0", () -> group.grow(resize(2, 3)));
    List<String> vms = compute.instances(group.id());

    assertThat(group.delete(deletion(vms.get(0)))).isEmpty();
    assertThat(rig.later(group).targetSize()).isOne();
    assertThat(group.delete(deletion(vms.get(1)))).isEmpty();

    assertThat(rig.later(group).growthPause()).isEmpty();
    group.grow(resize(0, 3));
    assertThat(compute.targetSize(group.id())).isEqualTo(3);
  }

  @Test
  void withdrawingAPartCancelsAll() throws CloudException {
    group.grow(resize(0, 4).atomically());

    group.withdraw(resize(4, 3));

    assertThat(group.refresh().targetSize()).isZero();
    assertThat(compute.targetSize(group.id())).isZero();
  }

  @Test
  void deletingOneWaitingInstanceCancelsAll() throws CloudException {
    group.grow(resize(0, 4).atomically());
    List<String> waiting = compute.instances(group.id());

    assertThat(group.delete(deletion(waiting.get(0)))).isEmpty();
    assertThat(group.delete(deletion(waiting.get(1)))).isEmpty();

    assertThat(compute.targetSize(group.id())).isZero();
  }

  @Test
  void vmsThatHaveBegunToBootAreNotCancelledForOneOfThem() throws CloudException {
    compute.heal();
    compute.setDelay(Delay.BOOT, Duration.ofHours(1));
    group.grow(resize(0, 2).atomically());
    String first = rig.later(group).instances().get(0).providerId();

    assertFails(CONFLICT, "await a VM", () -> group.withdraw(resize(2, 1)));
    assertFails(CONFLICT, "still making", () -> group.delete(deletion(first)));
    assertThat(compute.targetSize(group.id())).isEqualTo(2);
  }
}
