package io.nodekeel.nebius;

import static io.nodekeel.nebius.Rig.deletion;
import static io.nodekeel.nebius.Rig.errorOf;
import static io.nodekeel.nebius.Rig.h100;
import static io.nodekeel.nebius.Rig.resize;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudError.Kind;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.nebius.emulator.Call;
import io.nodekeel.nebius.emulator.CallFault;
import io.nodekeel.nebius.emulator.GroupView;
import io.nodekeel.nebius.emulator.Method;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.nebius.emulator.Quirk;
import io.nodekeel.nebius.emulator.Shortage;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResizeTest {
  @AutoClose private final Rig rig = new Rig();
  private final NebiusEmulator nebius = rig.nebius;
  private final String id =
      rig.manage(h100("train").label("team", "ml").taint(Taint.parse("gpu=yes:NoSchedule")));

  @ParameterizedTest
  @EnumSource(names = {"TEMPLATE_IS_REQUIRED", "ZERO_NEEDS_THE_MASK", "KEY_REUSE_IS_REFUSED"})
  void upAndDownToZeroDisturbsNothingElse(Quirk quirk) throws CloudException {
    nebius.enable(quirk);
    GroupView before = nebius.group(id);
    NodeGroup group = rig.connect(id);

    group.grow(resize(0, 2));
    rig.run(group, ofMinutes(3));
    group.delete(deletion(rig.instances(id).toArray(String[]::new)));

    GroupView after = nebius.group(id);
    assertThat(after.target()).isZero();
    assertThat(after.labels()).isEqualTo(before.labels());
    assertThat(after.restOfSpec()).isEqualTo(before.restOfSpec());
    assertThat(after.restOfSpec().toStringUtf8()).contains("keep me", NebiusEmulator.CLOUD_INIT);
    assertThat(rig.takeCalls(Method.UPDATE_GROUP))
        .extracting(Call::resetMask)
        .containsOnly("spec.fixed_node_count");
  }

  @Test
  void aChangeBetweenTheReadAndTheUpdateIsNotOverwritten() throws CloudException {
    NodeGroup group = rig.connect(id);
    nebius.inject(
        CallFault.UNAVAILABLE,
        1,
        call -> {
          if (call.isChange()) {
            nebius.resize(id, 7);
          }
          return call.isChange();
        });

    assertThat(errorOf(() -> group.grow(resize(0, 2))).kind()).isEqualTo(Kind.CONFLICT);

    assertThat(group.refresh().targetSize()).isEqualTo(7);
    assertThat(nebius.group(id).target()).isEqualTo(7);
  }

  @ParameterizedTest
  @CsvSource({
    "UNAVAILABLE, 3, TRANSIENT",
    "THROTTLED, 3, THROTTLED",
    "RETRY_CALL, 3, TRANSIENT",
    "RETRY_WORK, 1, CONFLICT",
    "RETRY_NOTHING, 1, INVALID",
    "DENIED, 1, DENIED",
    "UNAUTHENTICATED, 1, DENIED"
  })
  void retriesAsTheServiceSaysUnderOneKey(CallFault fault, int attempts, Kind kind)
      throws CloudException {
    NodeGroup group = rig.connect(id);
    nebius.inject(fault, 99, Method.UPDATE_GROUP);

    CloudError error = errorOf(() -> group.grow(resize(0, 1)));

    assertThat(error.kind()).isEqualTo(kind);
    assertThat(error.message())
        .startsWith("NodeGroupService/Update at 127.0.0.1:")
        .contains("(request ");
    List<Call> updates = rig.takeChanges();
    assertThat(updates).hasSize(attempts).containsOnly(updates.get(0));
    assertThat(updates.get(0).idempotencyKey()).hasSize(36);
  }

  @Test
  void aRequestKeepsItsKeyAcrossARestartAndNoOtherHasIt() throws CloudException {
    Resize request = resize(0, 1);
    nebius.inject(CallFault.RETRY_NOTHING, 2, Method.UPDATE_GROUP);

    errorOf(() -> rig.connect(id).grow(request));
    errorOf(() -> rig.connect(id).grow(request));
    rig.connect(id).grow(resize(0, 1));

    List<Call> updates = rig.takeChanges();
    assertThat(updates.get(0)).isEqualTo(updates.get(1)).isNotEqualTo(updates.get(2));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aDeposedLeadersRequestHasNoSecondEffectOnceTheCountHasGoneBack(boolean growing)
      throws CloudException {
    nebius.setShortage(id, Shortage.SILENT);
    nebius.resize(id, 2);
    NodeGroup deposed = rig.connect(id);
    NodeGroup successor = rig.connect(id);
    Resize request = resize(2, growing ? 3 : 1);
    if (growing) {
      successor.grow(request);
      successor.withdraw(resize(3, 2));
    } else {
      successor.withdraw(request);
      successor.grow(resize(1, 2));
    }
    rig.run(successor, ofMinutes(1));

    CloudError error =
        errorOf(growing ? () -> deposed.grow(request) : () -> deposed.withdraw(request));

    assertThat(error.kind()).isEqualTo(Kind.CONFLICT);
    assertThat(nebius.group(id).target()).isEqualTo(2);
  }

  @Test
  void onlyTheLatestResizesAreStored() throws Exception {
    NodeGroup group = rig.connect(id);

    for (int size = 0; size < 10; size++) {
      group.grow(Resize.of(size, size + 1, "key-" + size));
    }

    assertThat(rig.store.read("nebius.resizes." + id))
        .get()
        .asString()
        .contains("key-2", "key-9")
        .doesNotContain("key-1");
  }

  @Test
  void aLostReplyIsOvercomeEvenIfKeysAreForgotten() throws CloudException {
    nebius.enable(Quirk.KEYS_ARE_FORGOTTEN);
    nebius.inject(CallFault.LOST_REPLY, 1, Method.UPDATE_GROUP);
    NodeGroup group = rig.connect(id);

    group.grow(resize(0, 3));

    assertThat(group.refresh().targetSize()).isEqualTo(3);
  }

  @Test
  void aCallThatIsNeverAnsweredEndsAtItsDeadline() {
    rig.set("deadline", "100ms");
    nebius.inject(CallFault.NO_ANSWER, 99, Method.LIST_GROUPS);

    assertThat(errorOf(rig.connect()::nodeGroups).message()).contains("DEADLINE_EXCEEDED");
  }

  @Test
  void anInterruptEndsACall() throws Exception {
    rig.set("deadline", "1h");
    NodeGroup group = rig.connect(id);
    Thread caller = Thread.currentThread();
    nebius.inject(
        CallFault.NO_ANSWER,
        1,
        call -> {
          caller.interrupt();
          return true;
        });

    CloudError error = errorOf(() -> group.grow(resize(0, 1)));

    assertThat(Thread.interrupted()).isTrue();
    assertThat(error.kind()).isEqualTo(Kind.TRANSIENT);
  }

  @Test
  void anErrorThatQuotesCloudInitIsWithheld() throws CloudException {
    NodeGroup group = rig.connect(id);
    nebius.inject(CallFault.BAD_CLOUD_INIT, 99, Method.UPDATE_GROUP);

    CloudError error = errorOf(() -> group.grow(resize(0, 1)));

    assertThat(error.kind()).isEqualTo(Kind.INVALID);
    assertThat(error.message()).contains("withheld").doesNotContain(NebiusEmulator.CLOUD_INIT);
  }

  @Test
  void aRunningOperationPausesTheGroupOnlyOnceItHasBlockedAnUpdate() throws CloudException {
    nebius.enable(Quirk.OPERATIONS_END_LATE);
    NodeGroup group = rig.connect(id);
    group.grow(resize(0, 1));
    assertThat(group.refresh().growthPause()).isEmpty();

    assertThat(errorOf(() -> group.grow(resize(1, 2))).kind()).isEqualTo(Kind.CONFLICT);

    assertThat(group.refresh().growthPause()).get().asString().contains("busy with operation");
    assertThat(rig.run(group, ofMinutes(3)).growthPause()).isEmpty();
  }

  @Test
  void anOperationThatNeverEndsBlocksTheGroupForTwoMinutes() throws CloudException {
    nebius.enable(Quirk.OPERATIONS_END_LATE);
    nebius.setShortage(id, Shortage.SILENT);
    NodeGroup group = rig.connect(id);
    group.grow(resize(0, 1));
    errorOf(() -> group.withdraw(resize(1, 0)));

    assertThat(rig.run(group, ofMinutes(1)).shrinkPause()).isPresent();
    assertThat(rig.run(group, ofMinutes(2)).shrinkPause()).isEmpty();
    nebius.enable(Quirk.OPERATIONS_ABORT);
    group.withdraw(resize(1, 0));
    assertThat(nebius.group(id).target()).isZero();
  }

  @Test
  void aClosedProviderMakesNoCall() throws CloudException {
    CloudProvider provider = rig.connect();
    NodeGroup group = provider.nodeGroups().get(0);
    provider.close();
    nebius.takeCalls();

    assertThat(errorOf(() -> group.grow(resize(0, 1))).message()).contains("closed");
    assertThat(errorOf(group::refresh).message()).contains("closed");
    assertThat(nebius.takeCalls()).isEmpty();
  }
}
