package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FailedGrowthTest {
  private static final CloudError STOCKOUT =
      new CloudError(CloudError.Kind.OUT_OF_CAPACITY, "none left");

  private final World world = new World();
  private final FakeGroup first = world.group("first", G8).price(10);
  private final FakeGroup second = world.group("second", G8).price(20);
  private final String pod = world.pend(2, gpus(8));

  @ParameterizedTest
  @EnumSource(names = {"OUT_OF_CAPACITY", "QUOTA", "DENIED", "INVALID", "NOT_FOUND"})
  void aRefusalMovesTheDemandInTheNextPass(CloudError.Kind kind) {
    first.beforeChange = FakeGroup.failing(kind);

    world.step();
    world.step();

    assertThat(first.resizes).hasSize(1);
    assertThat(second.target).isEqualTo(2);
    assertThat(world.decisions(Decision.Kind.BACK_OFF))
        .extracting(Decision::subject)
        .containsExactly("first");
  }

  @Test
  void aQuotaErrorBacksOffTheGroupsThatShareTheQuota() {
    FakeGroup third = world.group("third", G8).price(30);
    first.with(state -> state.quotaPool("h100")).beforeChange =
        FakeGroup.failing(CloudError.Kind.QUOTA);
    second.with(state -> state.quotaPool("h100"));

    world.runSeconds(1);

    assertThat(second.resizes).isEmpty();
    assertThat(third.target).isEqualTo(2);
  }

  @Test
  void instancesThatFailLateAreDeletedByName() {
    world.runSeconds(15);
    for (int i = 0; i < 2; i++) {
      first.instances.computeIfPresent(
          first.addInstance(),
          (id, instance) -> Instance.of(id, Instance.State.CREATING).withError(STOCKOUT));
    }

    world.runSeconds(6);

    assertThat(first.deletions)
        .flatExtracting(Deletion::providerIds)
        .containsExactly("first-1", "first-2");
    assertThat(first.target).isZero();
    assertThat(second.target).isEqualTo(2);
  }

  @Test
  void aFailureThatNamesNoInstanceWithdrawsTheGrowth() {
    world.runSeconds(15);
    first.with(state -> state.growthFailure(World.START.plusSeconds(15), STOCKOUT));

    world.runSeconds(6);

    assertThat(first.target).isZero();
    assertThat(second.target).isEqualTo(2);
  }

  @Test
  void aFailureAfterWhichTheCloudLowersTheTargetItselfStillBacksOff() {
    world.runSeconds(45);
    first.with(state -> state.growthFailure(World.START.plusSeconds(45), STOCKOUT)).target = 0;

    world.runSeconds(10);

    assertThat(first.resizes).hasSize(1);
    assertThat(second.target).isEqualTo(2);
  }

  @Test
  void anOldFailureSaysNothingAboutNewGrowth() {
    first.with(state -> state.growthFailure(World.START.minusSeconds(3600), STOCKOUT));

    world.runMinutes(5);

    assertThat(first.target).isEqualTo(2);
    assertThat(second.target).isZero();
  }

  @Test
  void aSilentStockoutTimesOutAndMoreGrowthDoesNotPutThatOff() {
    world.runMinutes(10);
    world.pend(1, gpus(8));
    world.runSeconds(299);
    assertThat(second.target).isZero();

    world.runSeconds(2);

    assertThat(first.target).isEqualTo(1);
    assertThat(second.target).isEqualTo(2);
    assertThat(world.codes(Decision.Kind.BACK_OFF)).containsExactly(Reason.Code.TIMED_OUT);
  }

  @Test
  void instancesThatNeverRegisterGoByNameAndTheGoodOnesStay() {
    String good = first.addNode(pod("busy", gpus(8)));
    world.runSeconds(1);
    List<String> broken = List.of(first.addInstance(), first.addInstance());

    world.runMinutes(16);

    assertThat(first.deletions).flatExtracting(Deletion::providerIds).isEqualTo(broken);
    assertThat(first.instances).containsOnlyKeys(good);
    assertThat(first.target).isEqualTo(1);
  }

  @Test
  void anInstanceThatRegisteredUnseenIsSparedByTheSecondLook() {
    world.runSeconds(1);
    String late = first.addInstance();
    String broken = first.addInstance();
    world.cluster.freezeWatch();
    first.register(late, pod("busy", gpus(8)));

    world.runMinutes(17);

    assertThat(first.instances).containsKey(late).doesNotContainKey(broken);
  }

  @Test
  void aNodeThatNeverBecomesReadyBacksItsGroupOffAndIsRemoved() {
    world.runSeconds(1);
    first.addNode(pod("busy", gpus(8)));
    String dud = first.addNode();
    world.cluster.edit(dud, node -> node.ready(false));
    world.cluster.pending.remove(0);

    world.runMinutes(16);
    assertThat(second.target).isEqualTo(1);

    world.runMinutes(10);
    assertThat(first.instances).doesNotContainKey(dud);
  }

  @Test
  void backoffDoublesUpToItsLongest() {
    second.bounds(0, 0);
    first.beforeChange = FakeGroup.failing(CloudError.Kind.OUT_OF_CAPACITY);

    world.runMinutes(96);

    assertThat(world.decisions(Decision.Kind.BACK_OFF))
        .extracting(decision -> Duration.between(World.START, decision.time()).toMinutes())
        .containsExactly(0L, 5L, 15L, 35L, 65L, 95L);
    assertReason(
        world.whyWaiting(pod), Reason.Code.BACKED_OFF, "Group first rests until", "no capacity");
  }

  @Test
  void aLostReplyIsRepeatedWithItsKeyAndBuysOnce() {
    first.afterChange = FakeGroup.failingOnce(CloudError.Kind.TRANSIENT);

    world.runMinutes(2);

    assertThat(first.resizes).hasSize(2).containsOnly(first.resizes.get(0));
    assertThat(first.target).isEqualTo(2);
    assertThat(second.target).isZero();
  }

  @Test
  void throttlingIsRetriedForAWhileBeforeTheDemandMoves() {
    first.beforeChange = FakeGroup.failing(CloudError.Kind.THROTTLED);

    world.runSeconds(25);
    assertThat(second.target).isZero();

    world.runSeconds(10);
    assertThat(first.resizes).hasSize(5).containsOnly(first.resizes.get(0));
    assertThat(second.target).isEqualTo(2);
  }

  @Test
  void aStaleViewDoesNotRepeatSomeoneElsesPurchase() {
    world.plan();
    first.target = 3;

    world.runMinutes(2);

    assertThat(first.target).isEqualTo(3);
    assertThat(second.target).isZero();
  }

  @Test
  void aListingThatLagsOurOwnGrowthDoesNotRepeatIt() {
    first.with(
        state -> world.now.isBefore(World.START.plusSeconds(25)) ? state.targetSize(0) : state);

    world.runMinutes(2);

    assertThat(first.resizes).hasSize(1);
  }

  @Test
  void growthIsGivenBackWhenTheDemandGoes() {
    world.runSeconds(1);
    String booting = first.addInstance();
    world.cluster.pending.clear();

    world.runMinutes(6);

    assertThat(first.target).isZero();
    assertThat(first.deletions).flatExtracting(Deletion::providerIds).containsExactly(booting);
    assertThat(world.decisions(Decision.Kind.BACK_OFF)).isEmpty();
  }

  @Test
  void whereLoweringTheTargetMayCostAnInstanceOnlyNamedOnesAreGivenBack() {
    first.with(state -> state.traits(Set.of(GroupState.Trait.BEST_EFFORT_WITHDRAWAL)));
    world.runSeconds(1);
    first.addInstance();
    first.addInstance();
    first.with(
        state ->
            world.now.isBefore(World.START.plusSeconds(420)) ? state.instances(List.of()) : state);
    world.cluster.pending.clear();

    world.runMinutes(13);

    assertThat(first.resizes).hasSize(1);
    assertThat(first.instances).isEmpty();
  }

  @Test
  void aGroupThatCannotGrowForNowIsPassedOver() {
    first.with(state -> state.growthPause("a deletion is under way"));

    assertThat(world.increases()).isEqualTo(Map.of("second", 2));
  }

  @Test
  void aFailedInstanceAtTheMinimumIsReplacedBeforeItIsDeleted() {
    world.cluster.pending.clear();
    String broken = first.bounds(1, 10).addInstance();

    world.runMinutes(19);
    assertThat(first.instances).containsKey(broken);

    world.runMinutes(2);
    assertThat(first.instances).isEmpty();
    assertThat(first.target).isEqualTo(1);
  }
}
