package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.pod;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.ScalingPlan;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Under a scheduler that prefers the emptiest node, evicted pods must not land on the next node to
 * go.
 */
class EvictionSteeringTest {
  private static final Taint CANDIDATE =
      Taint.parse("nodekeel.io/closed=candidate:PreferNoSchedule");

  private final World world = new World();
  private final LiveWorld live = new LiveWorld(world);
  private final FakeGroup group = world.group("a", C16).bounds(0, 20);

  @BeforeEach
  void addTenNodesOfOnePodAndTwoThatStay() {
    world.set("group-defaults.disruption-budget", 1);
    live.prefers =
        Comparator.comparingLong(
            node ->
                node.pods().stream().mapToLong(pod -> pod.shape().requests().cpuMillis()).sum());
    IntStream.range(0, 10).forEach(i -> group.addNode(pod("small-" + i, cpus(1))));
    IntStream.range(0, 2)
        .forEach(i -> group.addNode(pod("large-" + i, cpus(10)).protectedBecause("it says so")));
  }

  @Test
  void eachPodIsEvictedOnce() {
    live.runMinutes(60);

    assertThat(live.restarted).hasSize(10).doesNotHaveDuplicates();
    assertThat(group.target).isEqualTo(2);
    assertThat(marked()).isEmpty();
  }

  @Test
  void anEvictedPodAndItsSuccessorNeedRoomOnlyOnce() {
    group.addNode(pod("small-10", cpus(1)));
    group.addNode(pod("small-11", cpus(1)));

    live.runMinutes(14);

    assertThat(live.restarted)
        .as("with exactly enough room for them")
        .hasSize(12)
        .doesNotHaveDuplicates();
    assertThat(group.target).isEqualTo(2);
  }

  @Test
  void noNodeIsMarkedWhileNoPodMoves() {
    live.runMinutes(9);

    assertThat(world.cluster.writes).isEmpty();
  }

  @Test
  void aMarkedNodeIsStillReadyAndLosesTheTaintOnceItIsNeeded() {
    runUntilSomeAreMarked();
    String node = Iterables.getLast(marked());
    assertThat(world.step().snapshot().nodes())
        .filteredOn(view -> view.node().name().equals(node))
        .extracting(NodeView::phase)
        .containsExactly(NodeView.Phase.READY);

    world.cluster.bind(node, pod("late", cpus(1)).protectedBecause("it says so"));
    world.runSeconds(15);

    assertThat(marked()).isNotEmpty().doesNotContain(node);
  }

  @Test
  void aSuccessorTakesOffTaintsThatNoDrainNeeds() {
    runUntilSomeAreMarked();
    world.crash();
    world.policy = (snapshot, context) -> ScalingPlan.EMPTY;

    live.runMinutes(2);

    assertThat(marked()).isEmpty();
  }

  @Test
  void aNodeThatAnotherProcessHasClosedIsNotOpenedByIt() {
    String node = "a-10";
    live.runMinutes(9);
    world.cluster.freezeWatch();
    world.cluster.replaceTaints(node, Taint.OWN_KEY, Stream.of(Taint.REMOVING));

    world.runMinutes(2);

    assertThat(marked()).isNotEmpty();
    assertThat(world.cluster.taints(node)).containsExactly(Taint.REMOVING);
  }

  @Test
  void aClusterThatRefusesTheTaintIsStillScaledDown() {
    world.cluster.refusedTaints = CANDIDATE::equals;

    live.runMinutes(12);

    assertThat(live.restarted).isNotEmpty();
    assertThat(group.target).isLessThan(12);
  }

  private void runUntilSomeAreMarked() {
    world.runSeconds(602);
    assertThat(marked()).hasSize(9);
  }

  private List<String> marked() {
    return world.cluster.nodes.keySet().stream()
        .filter(name -> world.cluster.taints(name).contains(CANDIDATE))
        .toList();
  }
}
