package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.GroupState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Clouds that have some of the machines that are asked for, or none. */
class ShortageTest {
  private static final CloudError STOCKOUT =
      new CloudError(CloudError.Kind.OUT_OF_CAPACITY, "too few");

  /** How a cloud treats a request that it cannot meet whole. */
  enum Answer {
    AT_ONCE,
    LATER,
    SILENTLY
  }

  private final World world = new World();
  private final LiveWorld live = new LiveWorld(world);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void case26TwoEmptyZonesDoNotTakeTurns(boolean byPriority) {
    live.isDead = List.of(world.group("a1", G8).price(1), world.group("a2", G8).price(1))::contains;
    FakeGroup working = world.group("b", G8).price(byPriority ? 0.5 : 2);
    world.set("groups.b.priority", byPriority ? -1 : 0);
    world.pend(1, gpus(8));

    live.runMinutes(31);

    assertThat(working.target).isOne();
  }

  @Test
  void aGangTooTriesTheGroupThatHasNotFailedIt() {
    live.isDead = List.of(zonal("a1").price(1), zonal("a2").price(1))::contains;
    zonal("b").price(2);
    world.pendGang(Gang.of("train", 2), 2, gpus(8));

    assertThat(live.minutesUntilAllRun(120)).isLessThan(36);
  }

  @Test
  void aPodThatComesAfterTheFailureTriesTheCheapGroupAgain() {
    FakeGroup cheap = world.group("a", G8).price(1);
    live.isDead = cheap::equals;
    world.group("b", G8).price(2);
    world.pend(1, gpus(8));
    live.runMinutes(25);

    world.pend(1, gpus(8), pod -> pod.createdAt(world.now.minusSeconds(5)));

    assertThat(world.increases()).isEqualTo(Map.of("a", 1));
  }

  @Test
  void case27TheMinimumIsMetByNodesThatWork() {
    FakeGroup group = world.set("groups.a.unneeded-time", "2m").group("a", C16).bounds(1, 10);
    String old = group.addNode(pod("busy", cpus(16)));
    world.pend(1, cpus(16));
    world.runMinutes(1);
    world.cluster.pending.clear();
    world.cluster.edit(old, node -> node.pods(List.of()));
    world.runSeconds(110);
    String fresh = group.addNode();
    world.cluster.edit(fresh, node -> node.ready(false));

    world.runMinutes(6);
    assertThat(world.cluster.taints(old)).isEmpty();
    assertReason(world.whyKept(old), Reason.Code.GROUP_MINIMUM, "working nodes");

    world.cluster.edit(fresh, node -> node.ready(true));
    world.runMinutes(3);
    assertThat(group.instances).hasSize(1);
  }

  @Test
  void aBrokenNodeGoesBeforeTheLastOneThatWorks() {
    FakeGroup group = world.set("groups.a.unneeded-time", "2m").group("a", C16).bounds(1, 10);
    String sound = group.addNode();
    String broken = group.addNode();
    world.step();
    world.cluster.edit(broken, node -> node.ready(false));

    world.runMinutes(15);

    assertThat(group.instances).containsOnlyKeys(sound);
    assertThat(group.resizes).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void case29UnrelatedJobsAreNotAllOrNothing(Answer answer) {
    FakeGroup group = atomicGroup();
    world.pend(12, gpus(8));

    runWithRoomFor(10, group, answer, 35);

    assertThat(world.cluster.pending).hasSize(2);
  }

  @Test
  void theSplitSurvivesRestarts() {
    FakeGroup group = atomicGroup();
    world.pend(12, gpus(8));

    for (int life = 0; life < 15; life++) {
      runWithRoomFor(10, group, Answer.SILENTLY, 4);
      world.crash();
    }

    assertThat(world.cluster.pending).hasSize(2);
  }

  @Test
  void twoGangsAreAskedForOneByOne() {
    FakeGroup group = atomicGroup();
    world.pendGang(Gang.of("first", 7), 7, gpus(8));
    world.pendGang(Gang.of("second", 7), 7, gpus(8));

    runWithRoomFor(10, group, Answer.SILENTLY, 120);

    assertThat(world.cluster.pending)
        .extracting(pod -> pod.gang().orElseThrow().id())
        .containsOnly("second");
    assertThat(growth(group)).startsWith(14, 7, 7).containsOnly(14, 7);
  }

  @Test
  void aGangThatIsTooLargeStarvesNoJobAndStartsOnceThereIsRoom() {
    FakeGroup group = atomicGroup();
    world.pendGang(Gang.of("large", 12), 12, gpus(8));
    world.pend(3, gpus(8));

    runWithRoomFor(10, group, Answer.LATER, 45);
    assertThat(world.cluster.pending).hasSize(12).allMatch(pod -> pod.gang().isPresent());

    runWithRoomFor(15, group, Answer.LATER, 35);
    assertThat(world.cluster.pending).isEmpty();
  }

  @Test
  void case33ACordonedNodeIsNoHeadroom() {
    FakeGroup group = world.group("a", G1);
    for (int i = 0; i < 8; i++) {
      group.addNode(pod("recent-" + i, gpus(1)).createdAt(world.now.minusSeconds(i)));
    }
    String cordoned = group.addNode();
    String open = group.addNode();
    world.cluster.edit(cordoned, node -> node.cordoned(true));

    world.runMinutes(11);

    assertThat(group.instances).doesNotContainKey(cordoned).containsKey(open);
  }

  private FakeGroup zonal(String id) {
    return world.group(id, labelled(G8, NodeLabels.ZONE, id));
  }

  private FakeGroup atomicGroup() {
    return world
        .group("a", G8)
        .bounds(0, 20)
        .with(state -> state.traits(Set.of(GroupState.Trait.ATOMIC_GROWTH)));
  }

  private void runWithRoomFor(int machines, FakeGroup group, Answer answer, int minutes) {
    group.beforeChange =
        () -> {
          if (answer == Answer.AT_ONCE && Iterables.getLast(group.resizes).to() > machines) {
            throw new CloudException(STOCKOUT.kind(), STOCKOUT.message());
          }
        };
    group.afterChange =
        () -> {
          Instant now = world.now;
          if (group.target > machines && answer == Answer.LATER) {
            group.with(state -> state.growthFailure(now, STOCKOUT));
          }
        };
    live.isDead = any -> group.target > machines;
    live.runMinutes(minutes);
  }

  private static List<Integer> growth(FakeGroup group) {
    return group.resizes.stream()
        .map(resize -> resize.to() - resize.from())
        .filter(added -> added > 0)
        .toList();
  }
}
