package io.nodekeel.gcp;

import static io.nodekeel.api.provider.CloudError.Kind.CONFLICT;
import static io.nodekeel.api.provider.CloudError.Kind.QUOTA;
import static io.nodekeel.gcp.Rig.assertFails;
import static io.nodekeel.gcp.Rig.deletion;
import static io.nodekeel.gcp.Rig.resize;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import io.nodekeel.gcp.emulator.GroupDefinition;
import io.nodekeel.gcp.emulator.Shortage;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ResizeRequestTest {
  @AutoClose private final Rig rig = new Rig();
  private final ComputeEmulator compute = rig.compute;
  private NodeGroup group;

  @BeforeEach
  void addGroupWithoutCapacity() throws CloudException {
    group = rig.manage(h100("train").flexStart());
    compute.setShortage(group.id(), Shortage.STOCKOUT);
  }

  @Test
  void onlyGroupsThatMeetEveryConditionGrowAtomically() throws CloudException {
    assertThat(group.refresh().has(GroupState.Trait.ATOMIC_GROWTH)).isTrue();
    for (GroupDefinition other :
        List.of(
            h100("standard"),
            GroupDefinition.regional("regional", "a3-highgpu-8g").flexStart(),
            h100("repaired").flexStart().editGroup(edited -> edited.clearInstanceLifecyclePolicy()),
            h100("rolling")
                .flexStart()
                .editGroup(edited -> edited.getUpdatePolicyBuilder().setType("PROACTIVE")),
            h100("placed")
                .flexStart()
                .editTemplate(edited -> edited.addResourcePolicies("compact")))) {
      NodeGroup plain = rig.manage(other);
      assertThat(plain.refresh().has(GroupState.Trait.ATOMIC_GROWTH)).as(plain.id()).isFalse();
      assertFails(CONFLICT, "no resize requests", () -> plain.grow(resize(0, 2).atomically()));
    }
  }

  @Test
  void aRequestWaitsOutAStockoutAndHoldsOtherGrowth() throws CloudException {
    group.grow(resize(0, 4).atomically());

    GroupState waiting = rig.later(group);
    assertThat(waiting.instances()).hasSize(4).allMatch(instance -> instance.error().isEmpty());
    assertThat(waiting.growthPause().orElseThrow())
        .contains("4 VMs", "ZONE_RESOURCE_POOL_EXHAUSTED");
    assertFails(CONFLICT, "waits for 4", () -> group.grow(resize(4, 6).atomically()));

    compute.heal();
    assertThat(rig.later(group).growthPause()).isEmpty();
    assertThat(compute.runningVms()).hasSize(4);
  }

  @Test
  void deletingOneWaitingInstanceAfterARestartCancelsAll() throws CloudException {
    group.grow(resize(0, 4).atomically());
    List<String> waiting = compute.instances(group.id());
    NodeGroup restarted = rig.reconnect(group.id());

    assertThat(restarted.delete(deletion(waiting.get(0)))).isEmpty();
    assertThat(restarted.delete(deletion(waiting.get(1)))).isEmpty();

    assertThat(restarted.refresh().targetSize()).isZero();
    assertThat(compute.resizeRequests(group.id())).containsExactly("CANCELLED");
  }

  @Test
  void aFailedRequestIsReportedAndNotMadeAgain() throws CloudException {
    Resize request = resize(0, 4).atomically();
    group.grow(request);
    compute.failResizeRequests(group.id(), "QUOTA_EXCEEDED");

    GroupState state = rig.later(group);
    group.grow(request);

    assertThat(state.targetSize()).isZero();
    assertThat(state.growthFailure().orElseThrow().error().kind()).isEqualTo(QUOTA);
    assertThat(rig.later(group).growthFailure()).isEqualTo(state.growthFailure());
    assertThat(compute.resizeRequests(group.id())).containsExactly("FAILED");
  }

  @Test
  void someoneElsesRequestIsLeftAlone() throws CloudException {
    compute.addResizeRequest(group.id(), "by-hand", 2);

    assertFails(CONFLICT, "someone else's", () -> group.withdraw(resize(2, 0)));
    compute.heal();
    rig.clock.advance(Duration.ofDays(2));
    group.refresh();
    group.advance();

    assertThat(compute.resizeRequests(group.id())).containsExactly("SUCCEEDED");
  }

  @Test
  void finishedRequestsAreDeletedAfterADayButNotByReading() throws CloudException {
    compute.heal();
    group.grow(resize(0, 1).atomically());
    rig.later(group);
    group.advance();
    rig.clock.advance(Duration.ofDays(1));
    group.refresh();
    assertThat(compute.resizeRequests(group.id())).containsExactly("SUCCEEDED");

    group.advance();

    assertThat(compute.resizeRequests(group.id())).isEmpty();
  }

  private static GroupDefinition h100(String name) {
    return GroupDefinition.zonal(name, "a3-highgpu-8g");
  }
}
