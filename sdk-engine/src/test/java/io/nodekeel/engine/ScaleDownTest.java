package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G4;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.node;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.provider.CloudError;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScaleDownTest {
  private final World world = new World();
  private final FakeGroup group = world.group("a", C16).price(1);

  @Test
  void anEmptyNodeGoesAfterTheUnneededTimeWithoutEvictingItsDaemons() {
    String node = group.addNode(pod("daemon", cpus(15)).mobility(Pod.Mobility.NODE_BOUND));

    world.runSeconds(599);
    assertThat(world.cluster.writes).isEmpty();
    assertReason(world.whyKept(node), Reason.Code.UNNEEDED_TOO_BRIEFLY, "2030-01-01T00:10:00Z");

    world.runSeconds(7);
    assertThat(world.cluster.writes).containsExactly("taint " + node);
    assertThat(group.target).isZero();
  }

  @Test
  void useRestartsTheTimer() {
    String node = group.addNode();
    world.runMinutes(9);
    world.cluster.bind(node, pod("brief", cpus(1)));
    world.step();
    world.cluster.edit(node, builder -> builder.pods(List.of()));

    world.runMinutes(9);

    assertThat(group.target).isEqualTo(1);
  }

  @Test
  void aSmallPodDoesNotKeepABigNode() {
    FakeGroup big = world.group("big", G4).price(8);
    String drained = big.addNode(pod("small", gpus(1)));
    String kept = world.group("one", G1).price(2).bounds(1, 10).addNode();

    world.runMinutes(11);

    assertThat(world.cluster.writes).containsExactly("taint " + drained, "evict small");
    assertThat(world.cluster.nodes).containsOnlyKeys(kept);
    assertThat(world.decisions)
        .extracting(Decision::kind)
        .containsSubsequence(Decision.Kind.REMOVE, Decision.Kind.EVICT, Decision.Kind.DELETE);
  }

  @Test
  void twoNodesDoNotCountOnTheSameRoomOrOnEachOther() {
    group.addNode(pod("anchor", cpus(10)).mobility(Pod.Mobility.PROTECTED));
    group.addNode(pod("x", cpus(6)));
    String stays = group.addNode(pod("y", cpus(6)));
    world.set("group-defaults.unneeded-time", 0).set("group-defaults.disruption-budget", "100%");

    assertThat(world.plan().actions()).hasSize(1);
    assertReason(world.whyKept(stays), Reason.Code.NO_ROOM_ELSEWHERE, "Pod y");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 600})
  void spreadPodsDoNotKeepTheNodesThatGoWithTheirOwn(int unneededSeconds) {
    world
        .set("group-defaults.unneeded-time", unneededSeconds + "s")
        .set("group-defaults.disruption-budget", "100%")
        .set("value.eviction", 0);
    for (int i = 0; i < 8; i++) {
      group.addNode(
          IntStream.range(4 * i, 4 * i + 4)
              .mapToObj(n -> pod("p" + n, cpus(1)).scoring(Pod.Scoring.SPREAD))
              .toArray(Pod.Builder[]::new));
    }

    world.runSeconds(unneededSeconds + 2);
    List<Decision> removals = world.decisions(Decision.Kind.REMOVE);
    assertThat(removals).hasSize(6).extracting(Decision::time).containsOnly(removals.get(0).time());
  }

  @Test
  void podsAreNotMovedOntoAnEmptyNodeThatCostsAsMuch() {
    String used = group.addNode(pod("x", cpus(1)));
    world.runMinutes(1);
    group.addNode();

    world.runMinutes(30);

    assertThat(world.cluster.nodes).containsOnlyKeys(used);
  }

  static Stream<Arguments> holds() {
    return Stream.of(
        Arguments.of(
            pod("x", cpus(1)).protectedBecause("it has no controller"),
            Reason.Code.PROTECTED_POD,
            "it has no controller"),
        Arguments.of(
            pod("x", cpus(1)).gang(Gang.of("train", 2)), Reason.Code.RUNNING_GANG, "gang train"),
        Arguments.of(
            pod("x", cpus(1).withUnevaluatedConstraint("affinity")),
            Reason.Code.UNEVALUATED_CONSTRAINT,
            "affinity"),
        Arguments.of(
            pod("x", cpus(1)).disruptionBudgets(List.of("web")),
            Reason.Code.POD_DISRUPTION_BUDGET,
            "budget web"),
        Arguments.of(pod("x", cpus(14)), Reason.Code.WELL_USED, "88%"));
  }

  @ParameterizedTest
  @MethodSource("holds")
  void saysWhichPodKeepsANode(Pod.Builder pod, Reason.Code code, String fragment) {
    world.group("roomy", node(64, 256, 0)).bounds(1, 1).addNode();
    String node = group.addNode(pod);

    world.runMinutes(30);

    assertThat(world.cluster.writes).isEmpty();
    assertReason(world.whyKept(node), code, fragment);
  }

  @Test
  void keepsTheMinimumProtectedNodesAndGroupsWithScaleDownOff() {
    group.bounds(2, 10);
    String marked = group.addNode();
    world.cluster.edit(marked, node -> node.protectedBecause("an operator said so"));
    group.addNode();
    String last = group.addNode();
    String frozen = world.set("groups.frozen.scale-down", false).group("frozen", C16).addNode();

    world.runMinutes(30);

    assertThat(world.cluster.nodes).containsOnlyKeys(marked, last, frozen);
    assertReason(world.whyKept(marked), Reason.Code.SCALE_DOWN_DISABLED, "an operator said so");
    assertReason(world.whyKept(last), Reason.Code.GROUP_MINIMUM, "minimum of 2");
    assertReason(world.whyKept(frozen), Reason.Code.SCALE_DOWN_DISABLED);
  }

  @Test
  void theGroupsBudgetBoundsDrainsButNotEmptyNodes() {
    world
        .set("group-defaults.disruption-budget", 2)
        .group("roomy", node(64, 256, 0))
        .bounds(1, 1)
        .addNode();
    for (int i = 0; i < 4; i++) {
      world.cluster.unevictable.add("x" + i);
      group.addNode(pod("x" + i, cpus(9)));
      group.addNode();
    }

    ScalingPlan plan = world.runMinutes(12).plan();

    assertThat(world.cluster.writes).hasSize(4 + 2);
    assertThat(plan.keptNodes().values())
        .filteredOn(reason -> reason.code() == Reason.Code.GROUP_DISRUPTION_BUDGET)
        .hasSize(2);
  }

  @Test
  void aPodBudgetIsSharedBetweenTheNodesOfOnePlan() {
    world.set("group-defaults.unneeded-time", 0).set("group-defaults.disruption-budget", "100%");
    world.group("roomy", node(64, 256, 0)).bounds(1, 1).addNode();
    world.cluster.budgets.put("web", 2);
    for (int i = 0; i < 3; i++) {
      group.addNode(pod("x" + i, cpus(1)).disruptionBudgets(List.of("web")));
    }

    assertThat(world.step().plan().actions()).hasSize(2);
    assertThat(world.step().plan().actions()).isEmpty();
  }

  @Test
  void oneBrokenGroupIsLeftAloneAndTheOthersCarryOn() {
    String idle = group.addNode();
    FakeGroup shrinking = world.group("shrinking", C16);
    shrinking.addNode();
    FakeGroup growing = world.group("growing", G1);
    world.pend(1, gpus(1));
    world.runMinutes(1);
    group.onRefresh = FakeGroup.failing(CloudError.Kind.DENIED);

    world.runMinutes(10);

    assertThat(List.of(group.target, shrinking.target, growing.target)).containsExactly(1, 0, 1);
    assertReason(world.whyKept(idle), Reason.Code.GROUP_UNAVAILABLE, "denied: staged");
    assertThat(world.decisions(Decision.Kind.FAILURE))
        .extracting(Decision::subject)
        .containsExactly("a");
  }

  @Test
  void aGroupThatHasNeverBeenReadIsWhatTheReasonsBlame() {
    String node = group.addNode(pod("x", cpus(16)));
    group.onRefresh = FakeGroup.failing(CloudError.Kind.DENIED);
    world.group("other", G1);
    String pod = world.pend(1, cpus(16));

    assertReason(world.whyKept(node), Reason.Code.GROUP_UNAVAILABLE, "Group a", "denied");
    assertReason(world.whyWaiting(pod), Reason.Code.GROUP_UNAVAILABLE, "Group a", "denied");
  }

  @Test
  void nothingIsDeletedOnAnOldListingOrWhileTheProviderSaysNo() {
    String stale = group.with(state -> state.observedAt(World.START)).addNode();
    String paused =
        world
            .group("paused", C16)
            .with(state -> state.shrinkPause("a node that we did not choose was lost"))
            .addNode();

    world.runMinutes(30);

    assertReason(world.whyKept(stale), Reason.Code.GROUP_UNAVAILABLE, "cloud.stale-after");
    assertReason(world.whyKept(paused), Reason.Code.GROUP_UNAVAILABLE, "did not choose");
  }

  @Test
  void anExpendablePodKeepsNoNodeThoughItFillsIt() {
    World own = new World();
    FakeGroup nodes = own.group("a", C16);
    nodes.addNode(pod("filler", cpus(16)).hinderedBecause("it is expendable"));

    own.runMinutes(11);

    assertThat(own.cluster.writes).contains("evict filler");
    assertThat(nodes.target).isZero();
  }
}
