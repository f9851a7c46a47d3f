package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G4;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.Shapes.selecting;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.HostPort;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Resize;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ReplacementTest {
  private final World world = new World();
  private final FakeGroup big = world.group("big", G8).price(16);
  private final FakeGroup small = world.group("small", G1).price(3);

  @Test
  void aSettledPodOnABigNodeMovesToASmallOneBoughtForIt() {
    String old = big.addNode(pod("x", gpus(1)));
    world.runMinutes(19);
    assertThat(small.target).isZero();

    world.runMinutes(8);
    assertThat(world.cluster.writes).containsExactly("taint " + old);
    assertThat(world.decisions(Decision.Kind.GROW))
        .singleElement()
        .asString()
        .contains("pods of big-1 for 81% less");

    small.addNode();
    world.runMinutes(1);
    assertThat(List.of(big.target, small.target)).containsExactly(0, 1);
  }

  @Test
  void severalSmallNodesBecomeOneAndDrainWithinTheirBudget() {
    FakeGroup medium = world.group("medium", G4).price(6);
    for (int i = 0; i < 4; i++) {
      small.addNode(pod("x" + i, gpus(1)));
    }
    world.runMinutes(59);
    assertThat(medium.target).isZero();
    stepUntilItGrows(medium);

    assertThat(medium.target).isEqualTo(1);
    assertThat(world.decisions(Decision.Kind.REMOVE)).hasSize(1);
    assertThat(world.decisions(Decision.Kind.REFUSE)).isEmpty();
  }

  @Test
  void aLastingSavingIsNotTiedToANodeThatHasJustChanged() {
    FakeGroup plain = world.group("plain", Shapes.node(64, 64, 0)).price(3).bounds(0, 0);
    big.addNode(pod("old", Shapes.cpus(60)).createdAt(world.now));
    world.runMinutes(600);
    big.addNode(pod("new", Shapes.cpus(60)).createdAt(world.now));
    world.runMinutes(60);

    plain.bounds(0, 10);
    world.crash();
    stepUntilItGrows(plain);

    assertThat(world.decisions(Decision.Kind.REMOVE).get(0).toString())
        .contains("pods of big-1 for");
  }

  @Test
  void nodesOfAKindPairUpThoughOthersWasteMore() {
    for (String kind : List.of("a", "b", "c")) {
      world
          .group(kind, labelled(G8, "kind", kind))
          .price(40)
          .addNode(pod("picky-" + kind, selecting(gpus(1), "kind", kind)));
    }
    FakeGroup single = world.group("single", labelled(G1, "kind", "plain")).price(3);
    FakeGroup shared = world.group("shared", labelled(G4, "kind", "plain")).price(4);
    single.addNode(pod("x", selecting(gpus(1), "kind", "plain")));
    single.addNode(pod("y", selecting(gpus(1), "kind", "plain")));

    for (int minute = 0; minute < 150 && shared.target == 0; minute++) {
      world.runMinutes(1);
    }

    assertThat(world.decisions(Decision.Kind.GROW))
        .singleElement()
        .asString()
        .contains("single-1, single-2");
    assertThat(shared.target).isEqualTo(1);
  }

  @Test
  void nodesBeyondTheBudgetFollowOnceTheNewNodeIsThere() {
    FakeGroup medium = world.group("medium", G4).price(6);
    IntStream.range(0, 3).forEach(i -> small.addNode(pod("x" + i, gpus(1))));
    stepUntilItGrows(medium);
    world.cluster.bind(medium.addNode(), pod("x0-again", gpus(1)));

    world.runMinutes(15);

    assertThat(small.target).isZero();
    assertThat(medium.resizes).hasSize(1);
  }

  @Test
  void noPodIsEvictedIfOthersTookTheNewNode() {
    String old = big.addNode(pod("x", gpus(1)));
    world.runMinutes(22);

    small.addNode(pod("newcomer", gpus(1)).mobility(Pod.Mobility.PROTECTED));
    world.runMinutes(1);

    assertThat(world.cluster.writes).containsExactly("taint " + old, "untaint " + old);
  }

  @Test
  void theOldNodeIsReleasedIfTheNewOnesGroupGoes() {
    String old = big.addNode(pod("x", gpus(1)));
    world.runMinutes(22);

    world.groups.remove(small);
    world.runMinutes(2);

    assertThat(world.cluster.writes).containsExactly("taint " + old, "untaint " + old);
  }

  @Test
  void manyNodesAreReplacedInOneSearch() {
    world.set("groups.big.disruption-budget", "100%");
    IntStream.range(0, 9)
        .forEach(
            i ->
                big.addNode(
                    pod(
                        "x" + i,
                        PodShape.of(Resources.ofMib(1000, 1024), GpuRequest.whole(1))
                            .withHostPorts(
                                List.of(new HostPort("TCP", HostPort.ANY_ADDRESS, 80))))));

    world.runMinutes(32);

    assertThat(world.decisions(Decision.Kind.REMOVE)).hasSize(9);
    assertThat(small.resizes).extracting(Resize::to).containsExactly(9);
  }

  @Test
  void aFullNodeIsDrainedIntoRoomThatIsPaidForAnyway() {
    String full = small.addNode(pod("x", gpus(1)));
    big.addNode(pod("job", gpus(4)).mobility(Pod.Mobility.PROTECTED));

    world.runMinutes(150);

    assertThat(small.instances).doesNotContainKey(full);
    assertThat(world.decisions(Decision.Kind.GROW)).isEmpty();
  }

  static Stream<Consumer<ReplacementTest>> objections() {
    return Stream.of(
        test -> test.world.set("scale-down.replace", false),
        test -> test.world.set("groups.big.priority", 1),
        test -> test.big.with(state -> state.capacityType(CapacityType.RESERVED)),
        test -> test.big.bounds(1, 10),
        test -> test.big.with(state -> state.traits(Set.of(GroupState.Trait.BEST_EFFORT_DELETION))),
        test -> test.small.bounds(0, 0),
        test -> test.small.price(15.5),
        test ->
            test.world.cluster.bind(
                "big-1", pod("young", cpus(1)).createdAt(World.START.plusSeconds(10_300))),
        test ->
            test.world.cluster.bind(
                "big-1", pod("pinned", cpus(1)).mobility(Pod.Mobility.PROTECTED)));
  }

  @ParameterizedTest
  @MethodSource("objections")
  void nothingIsReplacedAgainstAnObjection(Consumer<ReplacementTest> objection) {
    big.addNode(pod("x", gpus(1)));
    objection.accept(this);

    world.runMinutes(180);

    assertThat(world.decisions).extracting(Decision::kind).containsOnly(Decision.Kind.NODE_STAYS);
  }

  private void stepUntilItGrows(FakeGroup group) {
    for (int minute = 0; minute < 300 && group.target == 0; minute++) {
      world.runMinutes(1);
    }
  }
}
