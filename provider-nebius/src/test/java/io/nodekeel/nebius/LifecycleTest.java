package io.nodekeel.nebius;

import static io.nodekeel.nebius.Rig.h100;
import static io.nodekeel.nebius.Rig.resize;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.ConditionRule;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.nebius.emulator.CallFault;
import io.nodekeel.nebius.emulator.Delay;
import io.nodekeel.nebius.emulator.Method;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.nebius.emulator.Shortage;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Drift, notices, preemption and repair conditions, beyond what the contract suite asks. */
class LifecycleTest {
  @AutoClose private final Rig rig = new Rig();
  private final NebiusEmulator nebius = rig.nebius;
  private final String id = rig.manage(h100("train").preemptible().fixedCount(3));
  private final List<String> all = rig.instances(id);

  @Test
  void aRolloutsOldNodesAreOutdatedUntilTheyGoAndItsNewOnesNever() throws CloudException {
    nebius.setDelay(Delay.STATUS, ofMinutes(2));
    NodeGroup group = rig.connect(id);
    nebius.upgrade(id);
    assertThat(rig.readAfter(group, ofMinutes(2)).instances())
        .hasSize(3)
        .allSatisfy(
            instance ->
                assertThat(instance.drift()).get().asString().contains("v1.35.7-nebius-node.75"));

    for (int replaced = 1; replaced <= 3; replaced++) {
      nebius.replaceOutdatedNodes(id, 1);
      for (int minute = 0; minute < 5; minute++) {
        assertThat(outdated(rig.readAfter(group, ofMinutes(1))))
            .isEqualTo(all.subList(replaced, 3));
      }
    }
    assertThat(group.refresh().shrinkPause()).isEmpty();
  }

  @Test
  void aSuccessorFindsTheRestOfARollout() throws CloudException {
    nebius.upgrade(id);
    nebius.replaceOutdatedNodes(id, 1);
    rig.clock.advance(ofMinutes(5));

    assertThat(outdated(rig.connect(id).refresh())).isEqualTo(all.subList(1, 3));
  }

  @Test
  void aNewImageWithoutARolloutShowsOnceANodeHasItAndHoldsNothing() throws CloudException {
    NodeGroup group = rig.connect(id);
    nebius.publishImage(id);
    assertThat(outdated(rig.readAfter(group, ofMinutes(1)))).isEmpty();

    group.grow(resize(3, 4));
    GroupState state = rig.readAfter(group, ofMinutes(3));

    assertThat(outdated(state)).isEqualTo(all);
    assertThat(state.shrinkPause()).isEmpty();
  }

  @Test
  void aNoticeFollowsItsEventAndIsAskedForOnlyWhileThereIsOne() throws CloudException {
    NodeGroup group = rig.connect(id);
    group.refresh();
    assertThat(rig.takeCalls(Method.LIST_MAINTENANCE)).isEmpty();
    Instant start = rig.clock.instant();

    for (Instant deadline : List.of(start.plus(ofHours(5)), start.plus(ofHours(2)))) {
      all.forEach(instance -> nebius.scheduleMaintenance(instance, deadline));
      assertThat(deadlines(rig.readAfter(group, ofMinutes(1))))
          .hasSize(3)
          .containsOnly(deadline.minus(ofHours(1)));
      assertThat(rig.takeCalls(Method.LIST_MAINTENANCE)).hasSize(1);
    }

    all.forEach(nebius::endMaintenance);
    assertThat(deadlines(rig.readAfter(group, ofMinutes(1)))).isEmpty();
  }

  @Test
  void aNoticeOutlivesAFailedReadingAndEndsInRepairNotPreemption() throws CloudException {
    Instant deadline = rig.clock.instant().plus(ofHours(1));
    nebius.scheduleMaintenance(all.get(0), deadline);
    NodeGroup group = rig.connect(id);
    group.refresh();
    nebius.inject(CallFault.DENIED, 99, Method.LIST_MAINTENANCE);

    assertThat(deadlines(rig.readAfter(group, ofMinutes(30))))
        .containsExactly(deadline.minus(ofHours(1)));
    assertThat(deadlines(rig.connect(id).refresh())).isEmpty();
    assertThat(rig.readAfter(group, ofMinutes(30)).instances().get(0))
        .isEqualTo(Instance.of(all.get(0), Instance.State.REPAIRING));

    nebius.endMaintenance(all.get(0));
    assertThat(rig.readAfter(group, ofMinutes(2)).instances().get(0))
        .isEqualTo(Instance.of(all.get(0), Instance.State.RUNNING));
  }

  @Test
  void aSpotInstanceThatNeverStartedIsNotTakenForPreemptedNorTheOtherWayRound()
      throws CloudException {
    NodeGroup group = rig.connect(id);
    nebius.setShortage(id, Shortage.STOCKOUT);
    group.grow(resize(3, 4));
    rig.readAfter(group, ofMinutes(1));

    nebius.preempt(all.get(0));

    assertThat(rig.readAfter(group, ofMinutes(5)).instances())
        .filteredOn(instance -> instance.state() == Instance.State.STOPPED)
        .extracting(Instance::isPreempted)
        .containsExactly(true, false);
  }

  @Test
  void theRepairConditionsAreTheFaultsThatNodesGet() throws CloudException {
    Stream.of("NebiusGPUError", "NebiusBootDiskIOError", "NebiusContainerRuntimeError")
        .forEach(type -> nebius.raiseCondition(all.get(0), type));

    assertThat(rig.connect(id).refresh().repairConditions())
        .allMatch(rule -> rule.status().equals("True"))
        .extracting(ConditionRule::type)
        .hasSameElementsAs(nebius.nodes().get(0).conditions());
  }

  private static List<String> outdated(GroupState state) {
    return state.instances().stream()
        .filter(instance -> instance.drift().isPresent())
        .map(Instance::providerId)
        .toList();
  }

  private static List<Instant> deadlines(GroupState state) {
    return state.instances().stream()
        .flatMap(instance -> instance.notice().stream())
        .map(Instance.Notice::deadline)
        .toList();
  }
}
