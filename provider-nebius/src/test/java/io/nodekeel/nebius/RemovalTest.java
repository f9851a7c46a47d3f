package io.nodekeel.nebius;

import static io.nodekeel.nebius.Rig.deletion;
import static io.nodekeel.nebius.Rig.errorOf;
import static io.nodekeel.nebius.Rig.h100;
import static io.nodekeel.nebius.Rig.resize;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import com.google.common.collect.Maps;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudError.Kind;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.nebius.emulator.CallFault;
import io.nodekeel.nebius.emulator.Delay;
import io.nodekeel.nebius.emulator.Method;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.nebius.emulator.Quirk;
import io.nodekeel.nebius.emulator.Shortage;
import io.nodekeel.nebius.emulator.VictimOrder;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RemovalTest {
  @AutoClose private final Rig rig = new Rig();
  @AutoClose private final Log log = new Log();
  private final NebiusEmulator nebius = rig.nebius;
  private final String id = rig.manage(h100("train").fixedCount(4).label("team", "ml"));
  private final String key = "nebius.removal." + id;
  private final List<String> all = rig.instances(id);
  private final String last = all.get(3);

  @Test
  void theCountFallsOnlyOnceTheLossShows() throws CloudException {
    nebius.setDelay(Delay.NOTICE_LOSS, ofMinutes(5));
    NodeGroup group = rig.connect(id);

    group.delete(deletion(last));
    GroupState waiting = rig.run(group, ofSeconds(290));

    assertThat(nebius.group(id).target()).isEqualTo(4);
    assertThat(waiting.targetSize()).isEqualTo(3);
    assertThat(waiting.growthPause()).isPresent();
    assertThat(errorOf(() -> group.grow(resize(3, 4))).kind()).isEqualTo(Kind.CONFLICT);
    assertThat(group.delete(deletion(all.get(0))).get(all.get(0)).kind()).isEqualTo(Kind.CONFLICT);
    assertEndsWith(group, all.subList(0, 3));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void aCrashAtAnyWriteOfTheIntentIsResumed(int writesBeforeCrash) throws CloudException {
    StateStore durable = rig.store;
    rig.store = new FailingStore(durable, new AtomicInteger(writesBeforeCrash));
    NodeGroup crashing = rig.connect(id);
    Deletion request = deletion(all.get(1), last);
    errorOf(
        () -> {
          crashing.delete(request);
          rig.run(crashing, ofMinutes(2));
        });
    rig.store = durable;

    NodeGroup successor = rig.connect(id);
    assertThat(successor.delete(request)).isEmpty();

    assertEndsWith(successor, List.of(all.get(0), all.get(2)));
    assertThat(rig.takeCalls(Method.DELETE_INSTANCE)).hasSize(2);
  }

  @Test
  void nothingIsDeletedUnlessTheIntentIsStored() throws CloudException {
    rig.store = new FailingStore(rig.store, new AtomicInteger());
    NodeGroup group = rig.connect(id);

    assertThat(errorOf(() -> group.delete(deletion(last))).kind()).isEqualTo(Kind.TRANSIENT);

    assertThat(rig.takeChanges()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"true, 3", "false, 4"})
  void anUnsentDeletionGoesOnOnlyIfTheEngineRepeatsIt(boolean repeated, int left) throws Exception {
    String stored =
        """
        {"format":1,"key":"k","startedAtMillis":%d,"from":4,"readyBefore":4,
         "victims":[{"id":"%s","wasRunning":true,"operation":""}],"survivors":[],"lowered":false}"""
            .formatted(rig.clock.millis(), last.substring("nebius://".length()));
    rig.store.compareAndSet(key, null, stored);
    NodeGroup group = rig.connect(id);
    rig.run(group, ofMinutes(9));
    assertThat(rig.takeChanges()).isEmpty();

    if (repeated) {
      group.delete(deletion(last));
    }

    assertEndsWith(group, all.subList(0, left));
  }

  @Test
  void anInstanceInMaintenanceHoldsShrinking() throws CloudException {
    nebius.stopForMaintenance(all.get(0));
    NodeGroup group = rig.connect(id);

    assertThat(group.refresh().shrinkPause()).contains("one of its instances is in maintenance");
    assertThat(group.delete(deletion(last))).containsOnlyKeys(last);
  }

  @Test
  void aStrictGroupKeepsItsCountIfAProtectedPodStartsAfterTheDeletion() throws CloudException {
    rig.set("groups.train.strict", true);
    NodeGroup group = rig.connect(id);
    group.delete(deletion(last));

    for (int step = 0; step < 24; step++) {
      rig.clock.advance(ofSeconds(10));
      group.advanceWithoutShrinking();
    }

    assertThat(rig.takeCalls(Method.UPDATE_GROUP)).isEmpty();
    assertThat(group.refresh().targetSize()).isEqualTo(4);
    assertThat(group.refresh().growthPause()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "not json",
        "{}",
        "{\"format\":2,\"key\":\"k\",\"victims\":[],\"survivors\":[]}"
      })
  void stateInAnotherFormatIsReportedAndKept(String text) throws Exception {
    rig.store.compareAndSet(key, null, text);
    NodeGroup group = rig.connect(id);

    assertThat(errorOf(() -> group.delete(deletion(last))).message())
        .contains(key, "later release");

    assertThat(rig.store.read(key)).contains(text);
    assertThat(rig.takeChanges()).isEmpty();
  }

  @Test
  void aReplacementThatIsReadyBeforeTheStatusSaysSoIsNotLeftToTheServicesChoice()
      throws CloudException {
    nebius.setDelay(Delay.STATUS, ofMinutes(1));
    rig.connect(id).delete(deletion(last));
    rig.clock.advance(ofSeconds(495));
    assertThat(nebius.nodes()).hasSize(4);

    GroupState state = rig.run(rig.connect(id), ofMinutes(2));

    assertThat(rig.instances(id)).hasSize(4).containsAll(all.subList(0, 3));
    assertThat(state.targetSize()).isEqualTo(4);
    assertThat(state.shrinkPause()).isEmpty();
    assertThat(log.text()).contains("stays at 4 and not 3");
  }

  @Test
  void aReplacementThatCannotHaveJoinedIsWhatGoes() throws CloudException {
    rig.connect(id).delete(deletion(last));
    rig.clock.advance(ofSeconds(390));
    assertThat(rig.instances(id)).hasSize(4);

    assertEndsWith(rig.connect(id), all.subList(0, 3));
  }

  @Test
  void aReplacementThatShowsBeforeTheLossDoesIsWaitedOut() throws CloudException {
    nebius.setDelay(Delay.NOTICE_LOSS, Duration.ZERO);
    nebius.setDelay(Delay.REPLACE, Duration.ZERO);
    nebius.setDelay(Delay.STATUS, ofSeconds(30));
    NodeGroup group = rig.connect(id);

    group.delete(deletion(last));

    assertEndsWith(group, all.subList(0, 3));
  }

  @Test
  void aLossThatNeverShowsLeavesTheCount() throws CloudException {
    nebius.setDelay(Delay.NOTICE_LOSS, ofHours(9));
    NodeGroup group = rig.connect(id);
    group.delete(deletion(last));
    rig.clock.advance(ofMinutes(20));

    assertThat(rig.run(group, ofSeconds(10)).targetSize()).isEqualTo(4);

    assertThat(errorOf(() -> group.withdraw(resize(4, 3))).kind()).isEqualTo(Kind.CONFLICT);
    assertThat(rig.takeCalls(Method.UPDATE_GROUP)).isEmpty();
  }

  @Test
  void anOperatorsResizeMeanwhileIsKept() throws CloudException {
    NodeGroup group = rig.connect(id);
    group.delete(deletion(last));
    nebius.resize(id, 6);

    assertThat(rig.run(group, ofMinutes(2)).targetSize()).isEqualTo(6);
    assertThat(rig.takeCalls(Method.UPDATE_GROUP)).isEmpty();
  }

  /** Our own count falls 40 s after the deletion, and the check ends when the instance is gone. */
  @ParameterizedTest
  @CsvSource({"10, 2, 2", "30, 3, 4", "50, 2, 2", "50, 2, 3", "100, 1, 4"})
  void aNodeLostToAnotherLoweringRaisesNoAlarm(int secondsIn, int lowest, int settled)
      throws CloudException {
    nebius.setDelay(Delay.DRAIN, ofSeconds(25));
    NodeGroup group = rig.connect(id);
    group.delete(deletion(last));
    rig.run(group, ofSeconds(secondsIn));

    nebius.resize(id, lowest);
    if (settled != lowest) {
      nebius.resize(id, settled);
    }
    rig.clock.advance(ofSeconds(secondsIn == 100 ? 30 : 0));

    assertThat(rig.run(group, ofMinutes(10)).shrinkPause()).isEmpty();
    assertThat(rig.instances(id)).doesNotContain(all.get(0));
    assertThat(nebius.group(id).labels()).doesNotContainKey("nodekeel-alarm");
  }

  @Test
  void aNodeLostToARolloutRaisesNoAlarm() throws CloudException {
    NodeGroup group = rig.connect(id);
    group.delete(deletion(last));
    rig.run(group, ofSeconds(50));

    nebius.upgrade(id);
    nebius.replaceOutdatedNodes(id, 3);

    assertThat(rig.run(group, ofMinutes(10)).shrinkPause()).isEmpty();
  }

  @Test
  void growthAfterTheLoweringDoesNotExcuseABadPick() throws CloudException {
    nebius.setVictimOrder(VictimOrder.OLDEST);
    nebius.setDelay(Delay.DRAIN, ofMinutes(2));
    NodeGroup group = rig.connect(id);
    group.delete(deletion(last));
    rig.run(group, ofSeconds(50));

    group.grow(resize(3, 4));
    rig.run(group, ofSeconds(10));
    nebius.resize(id, 5);
    rig.run(group, ofMinutes(3));

    assertThat(nebius.group(id).labels()).containsKey("nodekeel-alarm");
  }

  @ParameterizedTest
  @CsvSource({"STOCKOUT, 2", "NONE, 3"})
  void removalsAddUpWhileAnOpenOperationRefusesTheCountAndOutliveARestart(
      Shortage afterwards, int left) throws CloudException {
    nebius.enable(Quirk.OPERATIONS_END_LATE);
    nebius.setShortage(id, Shortage.STOCKOUT);
    NodeGroup group = rig.connect(id);
    group.grow(resize(4, 5));
    rig.clock.advance(ofMinutes(6));
    group.delete(deletion(rig.instances(id).get(4)));
    GroupState held = rig.run(group, ofMinutes(7));
    assertThat(nebius.instanceStates(id)).hasSize(5).containsValue("STARTING");
    assertThat(held.instances())
        .filteredOn(instance -> instance.state() != Instance.State.DELETING)
        .hasSize(4);
    assertThat(held.shrinkPause()).isEmpty();

    assertThat(group.delete(deletion(last))).isEmpty();
    NodeGroup successor = rig.connect(id);
    rig.run(successor, ofMinutes(1));
    // With hardware again, the first replacement starts, and takes a place in the target.
    nebius.setShortage(id, afterwards);
    rig.run(successor, ofMinutes(3));
    assertThat(successor.delete(deletion(all.get(2)))).isEmpty();

    assertThat(successor.refresh().targetSize()).isEqualTo(left);
    assertThat(nebius.nodes()).hasSize(left);
    nebius.setShortage(id, Shortage.STOCKOUT);
    rig.clock.advance(ofMinutes(35));
    assertThat(rig.run(successor, ofMinutes(3)).shrinkPause()).isEmpty();
    assertThat(nebius.group(id).target()).isEqualTo(left);
    assertThat(rig.instances(id)).hasSize(left).containsAll(all.subList(0, 2));
  }

  @ParameterizedTest
  @CsvSource({"DENIED, DENIED", "UNAVAILABLE, TRANSIENT"})
  void theCallerLearnsWhichInstanceFailed(CallFault fault, Kind kind) throws CloudException {
    nebius.inject(fault, 99, call -> call.isChange() && all.get(2).endsWith(call.subject()));
    NodeGroup group = rig.connect(id);

    Map<String, CloudError> refused = group.delete(deletion(all.get(1), all.get(2), last));

    assertThat(Maps.transformValues(refused, CloudError::kind))
        .containsOnly(entry(all.get(2), kind));
    assertThat(group.refresh().targetSize()).isEqualTo(2);
    assertEndsWith(group, List.of(all.get(0), all.get(2)));
  }

  @Test
  void aDeletionThatFailsLaterIsTakenOutOfTheTarget() throws CloudException {
    nebius.failDeletionLate(all.get(2));
    NodeGroup group = rig.connect(id);

    assertThat(group.delete(deletion(all.get(2), last))).isEmpty();

    assertEndsWith(group, all.subList(0, 3));
    assertThat(log.text()).contains("a disk is stuck");
  }

  @Test
  void refusesWhatIsNotANebiusInstanceOrWouldPassTheMinimum() throws CloudException {
    rig.set("groups.train.min-size", 3);
    NodeGroup group = rig.connect(id);

    Map<String, CloudError> refused = group.delete(deletion("aws:///i-123", last, all.get(0)));

    assertThat(refused).containsOnlyKeys("aws:///i-123", all.get(0));
    assertEndsWith(group, all.subList(0, 3));
  }

  @Test
  void passesTheMinimumForAReplacement() throws CloudException {
    rig.set("groups.train.min-size", 4);
    NodeGroup group = rig.connect(id);

    assertThat(group.delete(deletion(last).belowMinimum())).isEmpty();

    assertEndsWith(group, all.subList(0, 3));
  }

  @ParameterizedTest
  @CsvSource({"1, 2", "60, 10"})
  void aJoiningNodeHoldsShrinkingForTenMinutesAtMost(int minutesToJoin, int minutesHeld)
      throws CloudException {
    nebius.setDelay(Delay.JOIN, ofMinutes(minutesToJoin));
    NodeGroup group = rig.connect(id);
    group.grow(resize(4, 5));

    assertThat(rig.readAfter(group, ofMinutes(1)).shrinkPause())
        .contains("new nodes are joining it");
    assertThat(group.delete(deletion(last))).containsOnlyKeys(last);

    assertThat(rig.readAfter(group, ofMinutes(minutesHeld - 1)).shrinkPause()).isEmpty();
  }

  @Test
  void aRolloutHoldsShrinking() throws CloudException {
    nebius.setOutdatedNodes(id, 2);
    NodeGroup group = rig.connect(id);

    assertThat(group.refresh().shrinkPause()).contains("Nebius is replacing its nodes");
    assertThat(group.delete(deletion(last))).containsOnlyKeys(last);
    assertThat(rig.takeChanges()).isEmpty();
  }

  @Test
  void losingAnotherNodeRaisesAnAlarmThatOutlivesAllStateUntilItsLabelIsRemoved()
      throws CloudException {
    nebius.setVictimOrder(VictimOrder.OLDEST);
    NodeGroup group = rig.connect(id);
    group.delete(deletion(last));
    rig.run(group, ofMinutes(10));
    String lost = all.get(0).substring("nebius://".length());
    assertThat(log.text()).containsOnlyOnce("ERROR").contains("ALARM", lost);
    assertThat(nebius.group(id).labels())
        .containsOnly(entry("team", "ml"), entry("nodekeel-alarm", "v1-" + lost));

    rig.store = StateStore.inMemory();
    NodeGroup successor = rig.connect(id);
    assertThat(successor.refresh().shrinkPause()).get().asString().contains(lost, "nodekeel-alarm");
    assertThat(successor.delete(deletion(all.get(1)))).containsOnlyKeys(all.get(1));
    successor.grow(resize(3, 4));

    nebius.setLabels(id, Map.of());
    assertThat(rig.run(successor, ofMinutes(3)).shrinkPause()).isEmpty();
  }

  @Test
  void shrinkingStaysPausedWhileTheAlarmCannotBeWritten() throws CloudException {
    nebius.setVictimOrder(VictimOrder.OLDEST);
    NodeGroup group = rig.connect(id);
    group.delete(deletion(last));
    rig.run(group, ofSeconds(40));
    nebius.inject(CallFault.DENIED, 99, Method.UPDATE_GROUP);

    assertThat(rig.run(group, ofMinutes(2)).shrinkPause()).isPresent();

    nebius.heal();
    assertThat(rig.run(group, ofSeconds(10)).shrinkPause())
        .get()
        .asString()
        .contains("nodekeel-alarm");
  }

  @Test
  void aNodeThatIsLostBeforeTheCountFallsRaisesNoAlarm() throws CloudException {
    NodeGroup group = rig.connect(id);
    group.delete(deletion(last));
    nebius.deleteInstance(all.get(0));

    assertThat(rig.run(group, ofMinutes(10)).shrinkPause()).isEmpty();
    assertThat(rig.instances(id)).hasSize(3).containsAll(all.subList(1, 3));
  }

  @Test
  void aWithdrawalLooksForInstancesThatTheLastListingLacked() throws CloudException {
    nebius.setShortage(id, Shortage.SILENT);
    NodeGroup group = rig.connect(id);
    group.grow(resize(4, 5));
    rig.run(group, ofMinutes(1));
    nebius.setShortage(id, Shortage.NONE);

    assertThat(errorOf(() -> group.withdraw(resize(5, 4))).message())
        .contains("new nodes are joining it");
  }

  private void assertEndsWith(NodeGroup group, List<String> kept) throws CloudException {
    group.advance();
    GroupState state = rig.run(group, ofMinutes(3));
    assertThat(state.shrinkPause()).isEmpty();
    assertThat(state.targetSize()).isEqualTo(kept.size());
    rig.clock.advance(ofHours(1));
    assertThat(rig.instances(id)).isEqualTo(kept);
  }

  private record FailingStore(StateStore store, AtomicInteger writesLeft) implements StateStore {
    @Override
    public Optional<String> read(String key) throws IOException {
      return store.read(key);
    }

    @Override
    public boolean compareAndSet(String key, String expected, String replacement)
        throws IOException {
      if (writesLeft.getAndDecrement() <= 0) {
        throw new IOException("the API server is down");
      }
      return store.compareAndSet(key, expected, replacement);
    }
  }
}
