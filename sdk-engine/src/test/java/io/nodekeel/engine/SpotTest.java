package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G4;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.Shapes.selecting;
import static io.nodekeel.engine.Shapes.spread;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.CloudError;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which work gets Spot nodes, and which is moved to them. */
class SpotTest {
  private final World world = new World();
  private final FakeGroup steady = world.group("steady", labelled(G4, "kind", "steady")).price(10);
  private final FakeGroup spot =
      world
          .group("spot", labelled(G4, "kind", "spot"))
          .price(3)
          .with(state -> state.capacityType(CapacityType.SPOT));

  @ParameterizedTest
  @CsvSource({
    "MOVABLE, UNSTATED, spot, spot",
    "MOVABLE, ALLOWED, spot, spot",
    "MOVABLE, FORBIDDEN, steady, ''",
    "PROTECTED, UNSTATED, steady, spot",
    "PROTECTED, ALLOWED, spot, spot",
    "PROTECTED, FORBIDDEN, steady, ''"
  })
  void whatAPendingPodGets(Pod.Mobility mobility, Pod.Spot wish, String first, String lastResort) {
    for (PodShape shape : List.of(gpus(4), spread(gpus(4), "web", NodeLabels.HOSTNAME, 1))) {
      world.cluster.pending.clear();
      world.pend(2, shape, pod -> pod.mobility(mobility).spot(wish));
      steady.bounds(0, 10);
      world.crash();
      assertThat(world.increases()).isEqualTo(Map.of(first, 2));

      steady.bounds(0, 0);
      world.crash();
      assertThat(world.increases())
          .isEqualTo(lastResort.isEmpty() ? Map.of() : Map.of(lastResort, 2));
    }
  }

  @Test
  void aNodeThatIsDueSaysSoIfOnlySpotCouldTakeItsPod() {
    String node = steady.addNode(Shapes.pod("web", selecting(gpus(4), "kind", "spot")));
    world.cluster.edit(node, builder -> builder.replacementRequested(true));
    assertReason(world.whyKept(node), Reason.Code.NO_ROOM_ELSEWHERE, "scale-down.move-to-spot");
  }

  @Test
  void podsOfOneShapeAreToldApartAndTheOthersFillTheRoomThatIsLeft() {
    world.pend(6, gpus(1));
    world.pend(2, gpus(1), SpotTest::job);

    ScalingPlan plan = world.plan();

    assertThat(World.increases(plan)).isEqualTo(Map.of("steady", 1, "spot", 1));
    assertThat(plan.waitingPods().get("p7").message()).contains("group steady");
    assertThat(plan.waitingPods().get("p8").message()).contains("group steady");
  }

  @Test
  void theReasonsSayWhySpotWasPassedOverOrTaken() {
    steady.bounds(0, 1);
    world.pend(2, gpus(4), SpotTest::job);

    world.step();

    assertThat(world.decisions(Decision.Kind.GROW))
        .map(grow -> grow.reason().message())
        .satisfiesExactly(
            first ->
                assertThat(first)
                    .contains("Spot group spot is passed over", "nodekeel.io/spot=true"),
            second -> assertThat(second).contains("gets Spot only because no other group"));
  }

  @Test
  void aJobIsNotPlannedOnASpotNodeThatIsOnItsWay() {
    spot.target = 1;
    world.pend(1, gpus(4), SpotTest::job);

    assertThat(world.increases()).isEqualTo(Map.of("steady", 1));
  }

  @Test
  void aJobThatGotSpotAsALastResortGetsNoSecondNode() {
    steady.beforeChange = FakeGroup.failingOnce(CloudError.Kind.OUT_OF_CAPACITY);
    world.pend(1, gpus(4), SpotTest::job);

    world.runMinutes(8);
    spot.addNode();
    world.runMinutes(1);

    assertThat(List.of(steady.target, spot.target)).containsExactly(0, 1);
  }

  @Test
  void aPodThatForbidsItIsToldWhyItWaitsAndHoldsNoOtherBack() {
    String picky =
        world.pend(1, selecting(gpus(4), "kind", "spot"), pod -> pod.spot(Pod.Spot.FORBIDDEN));
    world.pend(1, selecting(gpus(4), "kind", "spot"));

    assertThat(world.increases()).isEqualTo(Map.of("spot", 1));
    assertReason(
        world.whyWaiting(picky), Reason.Code.NO_GROUP_FITS, "Group spot suits it, but is Spot");
  }

  @Test
  void oneMemberMayKeepItselfOffSpotButCannotOptInForItsGang() {
    world.pend(2, gpus(4), pod -> pod.gang(Gang.of("shy", 2)).spot(Pod.Spot.ALLOWED));
    assertThat(world.increases()).isEqualTo(Map.of("steady", 2));

    world.cluster.pending.clear();
    Gang bold = Gang.builder("bold").requiredSet(Gang.DEFAULT_POD_SET, 3).spotAllowed(true).build();
    world.pend(2, gpus(4), pod -> job(pod).gang(bold));
    world.pend(1, gpus(4), pod -> pod.gang(bold).spot(Pod.Spot.FORBIDDEN));
    assertThat(world.increases()).isEqualTo(Map.of("steady", 1, "spot", 2));
  }

  @Test
  void aPodThatAJobMustShareANodeWithIsKeptOffSpotToo() {
    world.pend(1, gpus(1).withTags(Set.of("cache")));
    world.pend(
        1,
        gpus(1).withNeighborRules(List.of(new NeighborRule.Near("cache", NodeLabels.HOSTNAME))),
        SpotTest::job);

    assertThat(world.increases()).isEqualTo(Map.of("steady", 1));
  }

  @ParameterizedTest
  @CsvSource({"UNSTATED, false, 0", "ALLOWED, false, 1", "UNSTATED, true, 1", "FORBIDDEN, true, 0"})
  void runningWorkIsReplacedBySpotOnlyIfItOrTheSettingOptsIn(
      Pod.Spot wish, boolean setting, int bought) {
    world.set("scale-down.move-to-spot", setting);
    steady.addNode(pod("x", gpus(4)).spot(wish));

    for (int minute = 0; minute < 150 && spot.target == 0; minute++) {
      world.runMinutes(1);
    }

    assertThat(spot.target).isEqualTo(bought);
  }

  @ParameterizedTest
  @CsvSource({"UNSTATED, false, 1", "ALLOWED, false, 0", "UNSTATED, true, 0", "FORBIDDEN, true, 1"})
  void norIsItDrainedOntoSpotNodesThatExist(Pod.Spot wish, boolean setting, int left) {
    world.set("scale-down.move-to-spot", setting);
    steady.addNode(pod("x", gpus(1)).spot(wish));
    spot.addNode(job(pod("y", gpus(1))));

    world.runMinutes(90);

    assertThat(steady.target).isEqualTo(left);
  }

  @Test
  void aNodeStaysIfTheSchedulerWouldPutItsPodOnSpotThoughThereIsOtherRoom() {
    String node = steady.addNode(pod("x", gpus(1)));
    steady.addNode(job(pod("roomy", gpus(1))));
    spot.addNode(job(pod("tight", gpus(3))));

    assertReason(
        world.whyKept(node),
        Reason.Code.NO_ROOM_ELSEWHERE,
        "would move to a Spot node",
        "scale-down.move-to-spot");
  }

  @Test
  void workThatRunsOnSpotMayMoveToOtherSpot() {
    spot.addNode(pod("x", gpus(1)));
    spot.addNode(job(pod("y", gpus(1))));

    world.runMinutes(15);

    assertThat(spot.target).isEqualTo(1);
  }

  @Test
  void aBrokenOnDemandNodeIsNotReplacedBySpot() {
    steady.addNode(job(pod("sound", gpus(4))));
    String broken = steady.addNode(pod("x", gpus(1)));
    world.step();
    world.cluster.edit(broken, node -> node.shape(steady.shape.toBuilder().gpus(3).build()));

    world.runMinutes(12);

    assertThat(List.of(steady.target, spot.target)).containsExactly(3, 0);
  }

  private static Pod.Builder job(Pod.Builder pod) {
    return pod.protectedBecause("it is a job");
  }
}
