package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Resize;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GangTest {
  private final World world = new World();

  @Test
  void isBoughtWholeOrNotAtAll() {
    FakeGroup group =
        world
            .group("a", G8)
            .bounds(0, 3)
            .with(state -> state.traits(Set.of(GroupState.Trait.ATOMIC_GROWTH)));
    String member = world.pendGang(Gang.of("train", 4), 4, gpus(8));

    world.runMinutes(1);
    assertThat(group.resizes).isEmpty();
    assertReason(
        world.whyWaiting(member), Reason.Code.GANG_DOES_NOT_FIT, "Gang train", "maximum of 3");

    group.bounds(0, 4);
    world.runMinutes(2);
    assertThat(group.resizes)
        .extracting(Resize::to, Resize::atomic)
        .containsExactly(tuple(4, true));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 10})
  void takesADearLargeNodeWhenTheClustersLimitHasNoRoomForSmallOnes(int priorityOfSmall) {
    world.set("limits.max-nodes", 2).set("groups.small.priority", priorityOfSmall);
    world.group("small", G1).price(1);
    world.group("large", G8).price(20);
    world.pendGang(Gang.of("train", 3), 3, gpus(1));

    assertThat(world.increases()).isEqualTo(Map.of("large", 1));
  }

  @Test
  void atomicGrowthIsAskedOnlyOfAGroupThatHasIt() {
    FakeGroup group = world.group("a", G8);
    world.pendGang(Gang.of("train", 2), 2, gpus(8));

    world.step();

    assertThat(group.resizes).extracting(Resize::atomic).containsExactly(false);
  }

  @ParameterizedTest
  @ValueSource(strings = {NodeLabels.ZONE, NodeLabels.GPU_FABRIC})
  void staysWithinOneDomainUnlessItOptsOut(String key) {
    world.group("cheap", labelled(G8, key, "x")).price(10).bounds(0, 2);
    world.group("dear", labelled(G8, key, "y")).price(20);

    world.pendGang(Gang.of("together", 3), 3, gpus(8));
    assertThat(world.increases()).isEqualTo(Map.of("dear", 3));

    world.cluster.pending.clear();
    world.pendGang(
        Gang.builder("anywhere")
            .requiredSet(Gang.DEFAULT_POD_SET, 3)
            .topologyKeys(List.of())
            .build(),
        3,
        gpus(8));
    assertThat(world.increases()).isEqualTo(Map.of("cheap", 2, "dear", 1));
  }

  @Test
  void choosesTheZoneWhereFreeNodesMakeItCheapest() {
    world.group("x", labelled(G8, NodeLabels.ZONE, "x")).price(10);
    FakeGroup y = world.group("y", labelled(G8, NodeLabels.ZONE, "y")).price(11);
    String free = y.addNode();
    world.pendGang(Gang.of("train", 2), 2, gpus(8));

    assertThat(world.increases()).isEqualTo(Map.of("y", 1));
    assertReason(world.whyKept(free), Reason.Code.ROOM_NEEDED);
  }

  @Test
  void aRunningMemberFixesTheZoneAndCountsTowardTheMinimum() {
    Gang gang = Gang.of("train", 3);
    world.group("x", labelled(G8, NodeLabels.ZONE, "x")).price(10);
    world
        .group("y", labelled(G8, NodeLabels.ZONE, "y"))
        .price(99)
        .addNode(pod("running", gpus(8)).gang(gang));
    world.pendGang(gang, 2, gpus(8));

    assertThat(world.increases()).isEqualTo(Map.of("y", 2));
  }

  @Test
  void getsSpotOnlyByOptingIn() {
    world.group("spot", G8).price(5).with(state -> state.capacityType(CapacityType.SPOT));
    world.group("steady", G8).price(20);

    world.pendGang(Gang.of("careful", 2), 2, gpus(8));
    world.pend(1, gpus(8));
    assertThat(world.increases()).isEqualTo(Map.of("steady", 2, "spot", 1));

    world.cluster.pending.clear();
    world.pendGang(
        Gang.builder("bold").requiredSet(Gang.DEFAULT_POD_SET, 2).spotAllowed(true).build(),
        2,
        gpus(8));
    assertThat(world.increases()).isEqualTo(Map.of("spot", 2));
  }

  @Test
  void higherPriorityAndThenOlderGangsGoFirst() {
    world.group("a", G8).bounds(0, 5);
    String older = world.pendGang(Gang.of("older", 2), 2, gpus(8));
    String younger = world.pendGang(Gang.of("younger", 2), 2, gpus(8));
    Gang urgentGang = Gang.of("urgent", 2);
    String urgent = world.pend(2, gpus(8), pod -> pod.gang(urgentGang).priority(1));

    assertThat(world.increases()).isEqualTo(Map.of("a", 4));
    assertThat(Stream.of(urgent, older, younger).map(pod -> world.whyWaiting(pod).code()))
        .containsExactly(
            Reason.Code.NODE_ON_ITS_WAY,
            Reason.Code.NODE_ON_ITS_WAY,
            Reason.Code.GANG_DOES_NOT_FIT);
  }

  @Test
  void waitsUntilEnoughOfItsPodsExist() {
    world.group("a", G8);
    String member = world.pendGang(Gang.of("train", 4), 3, gpus(8));

    assertThat(world.increases()).isEmpty();
    assertReason(world.whyWaiting(member), Reason.Code.GANG_INCOMPLETE, "needs 4 pods", "has 3");
  }

  @Test
  void allRequiredSetsMustFit() {
    world.group("gpu", G8);
    Gang gang = Gang.builder("train").requiredSet("workers", 2).requiredSet("leader", 1).build();
    String worker = world.pend(2, gpus(8), pod -> pod.gang(gang, "workers"));
    world.pend(1, cpus(500), pod -> pod.gang(gang, "leader"));

    assertThat(world.increases()).isEmpty();
    assertReason(
        world.whyWaiting(worker), Reason.Code.NO_GROUP_FITS, "Gang train", "too little CPU");
  }

  @Test
  void elasticStepsFollowEveryOtherGangsMinimum() {
    world.group("a", G8).bounds(0, 5);
    Gang elastic = Gang.builder("elastic").requiredSet("core", 2).optionalSet("extra", 2).build();
    world.pend(4, gpus(8), pod -> pod.gang(elastic, "core"));
    String extra = world.pend(2, gpus(8), pod -> pod.gang(elastic, "extra"));
    String stray = world.pend(1, gpus(8), pod -> pod.gang(elastic, "typo"));
    world.pendGang(Gang.of("later", 2), 2, gpus(8));

    assertThat(world.plan().assignments())
        .extracting(assignment -> assignment.pod().podSet())
        .containsExactly("core", "core", "default", "default", "core");
    assertReason(world.whyWaiting(extra), Reason.Code.GANG_DOES_NOT_FIT);
    assertReason(world.whyWaiting(stray), Reason.Code.GANG_INCOMPLETE, "pod set");
  }

  @Test
  void whatAStockoutLeavesPartialIsCompletedElsewhereAndGivenBack() {
    FakeGroup x = world.group("x", labelled(G8, NodeLabels.ZONE, "x")).price(10);
    FakeGroup y = world.group("y", labelled(G8, NodeLabels.ZONE, "y")).price(20);
    world.pendGang(Gang.of("train", 3), 3, gpus(8));
    world.runSeconds(5);

    x.addNode();
    x.with(
        state ->
            state.growthFailure(
                World.START.plusSeconds(5),
                new CloudError(CloudError.Kind.OUT_OF_CAPACITY, "none left")));
    world.runMinutes(1);
    assertThat(y.target).isEqualTo(3);

    world.runMinutes(11);
    assertThat(x.target).isZero();
  }
}
