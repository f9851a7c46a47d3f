package io.nodekeel.gcp;

import static io.nodekeel.gcp.Rig.resize;
import static io.nodekeel.gcp.emulator.GroupDefinition.regional;
import static io.nodekeel.gcp.emulator.GroupDefinition.zonal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.Iterables;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.ConditionRule;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.gcp.emulator.CallFault;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import io.nodekeel.gcp.emulator.Delay;
import io.nodekeel.gcp.emulator.GroupDefinition;
import io.nodekeel.gcp.emulator.Shortage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Drift, notices, preemption and repair conditions. */
class LifecycleTest {
  @AutoClose private final Rig rig = new Rig();
  private final ComputeEmulator compute = rig.compute;

  @Test
  void driftNamesBothTemplates() throws CloudException {
    NodeGroup group = running(zonal("l4", "g2-standard-8"));
    String first = compute.templates().get(0).getName();

    // An equal template counts too: its image family may have moved on.
    String second = compute.changeTemplate(group.id(), vm -> {});

    assertThat(only(group).drift().orElseThrow()).containsSubsequence(first, second);
  }

  @Test
  void neitherVersionOfACanaryIsOutdated() throws CloudException {
    NodeGroup group = running(zonal("l4", "g2-standard-8"));
    String canary = compute.group(group.id()).getInstanceTemplate();
    compute.changeTemplate(group.id(), vm -> {});
    compute.editGroup(
        group.id(),
        edited ->
            edited
                .addVersionsBuilder()
                .setInstanceTemplate(canary)
                .getTargetSizeBuilder()
                .setFixed(1));

    assertThat(only(group).drift()).isEmpty();
  }

  @Test
  void aMachinePoolsNewJoinTokenIsNoDriftButItsNewImageIs() throws CloudException {
    NodeGroup group =
        running(zonal("l4", "g2-standard-8").editTemplate(vm -> vm.putLabels("capg-role", "node")));

    compute.changeTemplate(
        group.id(),
        vm -> {
          vm.putLabels("capg-config-hash", "another");
          vm.getMetadataBuilder().setFingerprint("another").getItemsBuilder(0).setValue("token 2");
        });
    assertThat(only(group).drift()).isEmpty();
    assertThat(only(rig.reconnect(group.id())).drift()).isEmpty();

    compute.changeTemplate(
        group.id(), vm -> vm.getDisksBuilder(0).getInitializeParamsBuilder().setSourceImage("new"));
    assertThat(only(group).drift()).isPresent();
  }

  @Test
  void aMachinePoolsVmWhoseTemplateCannotBeReadIsNotCalledOutdated() throws CloudException {
    NodeGroup group =
        running(zonal("l4", "g2-standard-8").editTemplate(vm -> vm.putLabels("capg-role", "node")));
    String first = compute.templates().get(0).getName();
    compute.changeTemplate(group.id(), vm -> vm.putLabels("team", "ml"));
    compute.inject(CallFault.UNAVAILABLE, 1, call -> call.is(first));
    NodeGroup restarted = rig.reconnect(group.id());

    assertThat(only(restarted).drift()).isEmpty();
    assertThat(only(restarted).drift()).isPresent();
  }

  @Test
  void aFlexStartVmHasNoticeOfItsEndOrOfEarlierMaintenance() throws CloudException {
    Instant end = rig.clock.instant().plusSeconds(10).plus(Duration.ofDays(7));
    NodeGroup group = running(zonal("h100", "a3-highgpu-8g").flexStart());
    assertThat(only(group).notice().orElseThrow().deadline()).isEqualTo(end);

    compute.scheduleMaintenance(only(group).providerId(), end.plusSeconds(1));
    assertThat(only(group).notice().orElseThrow().deadline()).isEqualTo(end);

    compute.scheduleMaintenance(only(group).providerId(), end.minusSeconds(1));
    Instance.Notice notice = only(group).notice().orElseThrow();
    assertThat(notice.deadline()).isEqualTo(end.minusSeconds(1));
    assertThat(notice.cause()).isEqualTo("host maintenance");
  }

  @Test
  void maintenanceIsNoNoticeForAVmThatMigrates() throws CloudException {
    NodeGroup group = running(zonal("cpu", "n2-standard-8"));

    compute.scheduleMaintenance(only(group).providerId(), rig.clock.instant().plusSeconds(3600));

    assertThat(only(group).notice()).isEmpty();
  }

  @Test
  void aNoticeOutlastsAFailedListingAndEndsWithTheMaintenance() throws CloudException {
    NodeGroup group = running(regional("l4", "g2-standard-8"));
    compute.scheduleMaintenance(only(group).providerId(), rig.clock.instant().plusSeconds(3600));
    assertThat(only(group).notice()).isPresent();

    compute.inject(CallFault.UNAVAILABLE, 1, call -> call.is("instances"));
    assertThat(only(group).notice()).isPresent();

    rig.clock.advance(Duration.ofHours(5));
    assertThat(only(group).notice()).isEmpty();
  }

  @Test
  void aVmThatIsMadeAgainDoesNotInheritTheNotice() throws CloudException {
    NodeGroup group = running(zonal("l4", "g2-standard-8"));
    String id = only(group).providerId();
    compute.scheduleMaintenance(id, rig.clock.instant().plusSeconds(3600));
    assertThat(only(group).notice()).isPresent();

    compute.inject(CallFault.UNAVAILABLE, 9, call -> call.is("instances"));
    compute.preempt(id);

    assertThat(only(group).notice()).isEmpty();
  }

  @Test
  void aVmInPendingStopIsNotRunningAndHasItsDeadline() throws CloudException {
    NodeGroup group = running(zonal("l4", "g2-standard-8"));
    String id = only(group).providerId();
    Instant deadline = rig.clock.instant().plusSeconds(600);

    compute.shutDown(id, Duration.ofMinutes(10));

    Instance stopping = only(group);
    assertThat(stopping.state()).isEqualTo(Instance.State.STOPPED);
    assertThat(stopping.notice().orElseThrow().deadline()).isEqualTo(deadline);
  }

  @Test
  void onlyASpotVmCountsAsPreempted() throws CloudException {
    NodeGroup repaired = running(zonal("repaired", "g2-standard-8").spot());
    NodeGroup stopped =
        running(
            zonal("stopped", "g2-standard-8")
                .spot()
                .editGroup(
                    group ->
                        group
                            .getInstanceLifecyclePolicyBuilder()
                            .setDefaultActionOnFailure("DO_NOTHING")));
    NodeGroup onDemand = running(zonal("on-demand", "g2-standard-8"));
    compute.setDelay(Delay.CREATION, Duration.ofHours(1));

    compute.runningVms().forEach(vm -> compute.preempt(vm.providerId()));

    assertThat(List.of(only(repaired), only(stopped), only(onDemand)))
        .extracting(Instance::state, Instance::isPreempted)
        .containsExactly(
            tuple(Instance.State.REPAIRING, true),
            tuple(Instance.State.STOPPED, true),
            tuple(Instance.State.REPAIRING, false));
  }

  @Test
  void aSpotVmThatCouldNotBeMadeWasNotPreempted() throws CloudException {
    NodeGroup group = rig.manage(zonal("spot", "g2-standard-8").spot());
    compute.setShortage(group.id(), Shortage.STOCKOUT);
    group.grow(resize(0, 1));

    assertThat(only(group).isPreempted()).isFalse();
  }

  @Test
  void groupsWithGpusAreRepairedOnTheDevicePluginsCondition() throws CloudException {
    assertThat(rig.manage(zonal("l4", "g2-standard-8")).refresh().repairConditions())
        .containsExactly(ConditionRule.of("XidCriticalError", "True", Duration.ofMinutes(10)));
    assertThat(rig.manage(zonal("cpu", "n2-standard-8")).refresh().repairConditions()).isEmpty();
  }

  private NodeGroup running(GroupDefinition definition) throws CloudException {
    NodeGroup group = rig.manage(definition.size(1));
    rig.later(group);
    return group;
  }

  private Instance only(NodeGroup group) throws CloudException {
    return Iterables.getOnlyElement(rig.later(group).instances());
  }
}
