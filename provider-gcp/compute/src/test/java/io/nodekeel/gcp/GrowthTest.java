package io.nodekeel.gcp;

import static io.nodekeel.api.provider.CloudError.Kind.CONFLICT;
import static io.nodekeel.api.provider.CloudError.Kind.TRANSIENT;
import static io.nodekeel.gcp.Rig.assertFails;
import static io.nodekeel.gcp.Rig.deletion;
import static io.nodekeel.gcp.Rig.resize;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.gcp.emulator.Call;
import io.nodekeel.gcp.emulator.CallFault;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import io.nodekeel.gcp.emulator.Delay;
import io.nodekeel.gcp.emulator.GroupDefinition;
import io.nodekeel.gcp.emulator.Shortage;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GrowthTest {
  @AutoClose private final Rig rig = new Rig();
  private final ComputeEmulator compute = rig.compute;
  private NodeGroup group;

  @BeforeEach
  void addGroup() throws CloudException {
    group = rig.manage(GroupDefinition.zonal("l4", "g2-standard-8"));
  }

  @Test
  void aSlowOperationIsResumedAfterARestartAndBuysOnce() throws CloudException {
    compute.setDelay(Delay.OPERATION, Duration.ofMinutes(2));
    Resize request = resize(0, 2);

    assertFails(TRANSIENT, "still running", () -> group.grow(request));
    NodeGroup restarted = rig.reconnect(group.id());
    assertFails(TRANSIENT, "still running", () -> restarted.grow(request));
    rig.clock.advance(Duration.ofMinutes(3));
    restarted.grow(request);

    List<Call> sent = rig.changes();
    assertThat(sent).hasSize(2).containsOnly(sent.get(0));
    assertThat(sent.get(0).query()).containsKey("requestId");
    assertThat(compute.runningVms()).hasSize(2);
  }

  @Test
  void anUnfinishedOperationPausesGrowthUntilItIsDone() throws CloudException {
    compute.setDelay(Delay.OPERATION, Duration.ofSeconds(90));
    assertFails(TRANSIENT, "still running", () -> group.grow(resize(0, 2)));

    assertThat(rig.later(group).growthPause()).isPresent();
    compute.inject(CallFault.UNAVAILABLE, 1, call -> call.path().contains("/operations/"));
    assertThat(group.refresh().growthPause()).isPresent();

    GroupState done = rig.later(group);
    assertThat(done.growthPause()).isEmpty();
    assertThat(done.targetSize()).isEqualTo(2);
  }

  @Test
  void aSuccessorFindsTheSlowOperationThatItsPredecessorBegan() throws CloudException {
    compute.setDelay(Delay.OPERATION, Duration.ofSeconds(90));
    assertFails(TRANSIENT, "still running", () -> group.grow(resize(0, 2)));

    NodeGroup successor = rig.reconnect(group.id());

    assertThat(rig.later(successor).growthPause()).isPresent();
    assertThat(rig.later(successor).growthPause()).isEmpty();
  }

  @Test
  void anOperationWhoseReplyWasLostPausesGrowth() throws CloudException {
    group.refresh();
    compute.setDelay(Delay.OPERATION, Duration.ofSeconds(90));
    compute.inject(CallFault.LOST_REPLY, 9, Call::isChange);
    assertFails(TRANSIENT, "", () -> group.grow(resize(0, 2)));

    assertThat(group.refresh().growthPause()).isPresent();
  }

  @Test
  void anAccountThatMayNotListOperationsStillGrows() throws CloudException {
    compute.inject(CallFault.FORBIDDEN, 9, call -> call.is("operations"));

    assertThat(rig.reconnect(group.id()).refresh().growthPause()).isEmpty();
  }

  @Test
  void aRepeatedWithdrawalDeletesOnceThoughItChoosesOthers() throws CloudException {
    compute.setShortage(group.id(), Shortage.STOCKOUT);
    compute.resize(group.id(), 1);
    rig.later(group);
    compute.setDelay(Delay.CREATION, Duration.ofHours(1));
    compute.resize(group.id(), 2);
    compute.setDelay(Delay.OPERATION, Duration.ofMinutes(5));
    Resize request = resize(2, 1);
    assertFails(TRANSIENT, "still running", () -> group.withdraw(request));

    // The first choice gets its VM, so the repeat takes the other.
    compute.heal();
    rig.later(group);
    assertFails(TRANSIENT, "still running", () -> group.withdraw(request));
    rig.clock.advance(Duration.ofMinutes(10));

    assertThat(rig.changes()).extracting(Call::body).hasSize(2).doesNotHaveDuplicates();
    assertThat(compute.targetSize(group.id())).isOne();
    assertThat(group.refresh().has(GroupState.Trait.BEST_EFFORT_WITHDRAWAL)).isTrue();
  }

  @Test
  void aVmThatBootsAfterAStockoutHasNoError() throws CloudException {
    compute.setShortage(group.id(), Shortage.STOCKOUT);
    group.grow(resize(0, 1));
    rig.later(group);
    compute.setDelay(Delay.BOOT, Duration.ofHours(1));
    compute.heal();

    Instance booting = Iterables.getOnlyElement(rig.later(group).instances());
    assertThat(booting.state()).isEqualTo(Instance.State.CREATING);
    assertThat(booting.error()).isEmpty();
  }

  @Test
  void growthBeyondOneBatchResumesWhereItStopped() throws CloudException {
    compute.setPageSize(400);
    compute.inject(
        CallFault.UNAVAILABLE, 1, call -> call.isChange() && call.body().length() < 1000);
    Resize request = resize(0, 1003);

    assertFails(TRANSIENT, "503", () -> group.grow(request));
    assertThat(compute.targetSize(group.id())).isEqualTo(1000);
    rig.reconnect(group.id()).grow(request);

    assertThat(rig.later(group).instances()).hasSize(1003);
  }

  @Test
  void theLongestBaseNameGivesValidInstanceNames() throws CloudException {
    rig.manage(GroupDefinition.zonal("n".repeat(63), "n2-standard-4")).grow(resize(0, 1));
    rig.later(group);

    assertThat(compute.runningVms())
        .singleElement()
        .satisfies(vm -> assertThat(vm.name()).hasSize(63));
  }

  @ParameterizedTest
  @CsvSource({
    "UNAVAILABLE, TRANSIENT, HTTP 503",
    "RATE_LIMITED, THROTTLED, Queries",
    "TOO_MANY_REQUESTS, THROTTLED, HTTP 429",
    "FORBIDDEN, DENIED, Required permission",
    "OPERATION_OVER_QUOTA, QUOTA, NVIDIA_L4_GPUS",
    "OPERATION_FAILS, TRANSIENT, INTERNAL_ERROR"
  })
  void aFailureSaysWhatToDoAndARepeatSucceeds(CallFault fault, CloudError.Kind kind, String words)
      throws CloudException {
    compute.inject(fault, 1, Call::isChange);
    Resize request = resize(0, 1);

    assertFails(kind, words, () -> group.grow(request));
    assertThat(group.refresh().targetSize()).isZero();

    group.grow(request);
    assertThat(compute.targetSize(group.id())).isOne();
  }

  @Test
  void anOperationThatCannotBeReadLeavesTheOutcomeOpen() {
    compute.inject(CallFault.FORBIDDEN, 1, call -> call.path().contains("/operations/"));

    assertFails(TRANSIENT, "Required permission", () -> group.grow(resize(0, 1)));
    assertThat(compute.targetSize(group.id())).isOne();
  }

  @ParameterizedTest
  @CsvSource({"STOCKOUT, OUT_OF_CAPACITY", "QUOTA, QUOTA"})
  void aShortageShowsOnTheInstanceWhichCanBeDeleted(Shortage shortage, CloudError.Kind kind)
      throws CloudException {
    compute.setShortage(group.id(), shortage);
    group.grow(resize(0, 1));

    Instance failed = Iterables.getOnlyElement(rig.later(group).instances());
    assertThat(failed.state()).isEqualTo(Instance.State.CREATING);
    assertThat(failed.error().map(CloudError::kind)).contains(kind);

    assertThat(group.delete(deletion(failed.providerId()))).isEmpty();
    assertThat(compute.targetSize(group.id())).isZero();
  }

  @Test
  void aPreemptedVmIsNeitherUnfulfilledGrowthNorCapacityOnItsWay() throws CloudException {
    NodeGroup spot = rig.manage(GroupDefinition.zonal("spot", "g2-standard-8").spot().size(1));
    assertThat(rig.later(spot).capacityType()).isEqualTo(CapacityType.SPOT);
    compute.setShortage(spot.id(), Shortage.STOCKOUT);

    compute.preempt(compute.instances(spot.id()).get(0));

    assertThat(spot.refresh().instances())
        .extracting(Instance::state)
        .containsExactly(Instance.State.REPAIRING);
    assertThat(rig.later(spot).instances())
        .extracting(Instance::state)
        .containsExactly(Instance.State.STOPPED);
    assertFails(CONFLICT, "await a VM", () -> spot.withdraw(resize(1, 0)));
  }

  @Test
  void aCallWithoutAReplyEndsAtTheTimeout() throws CloudException {
    rig.settings.put("timeout", "1s");
    compute.inject(CallFault.HANG, 1, call -> true);

    assertFails(TRANSIENT, "cannot list the groups", () -> rig.connect().nodeGroups());
  }

  @Test
  @Timeout(60)
  void anInterruptEndsACall() {
    rig.settings.put("timeout", "1h");
    Thread caller = Thread.currentThread();
    compute.inject(
        CallFault.HANG,
        1,
        call -> {
          caller.interrupt();
          return true;
        });

    assertFails(TRANSIENT, "interrupted", () -> rig.connect().nodeGroups());
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void pagesThatNeverEndAreAnError() {
    compute.resize(group.id(), 5);
    compute.setPageSize(2);
    compute.repeatPageTokens();

    assertFails(TRANSIENT, "do not end", group::refresh);
  }
}
