package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.node;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.Shapes.selecting;
import static io.nodekeel.engine.World.assertReason;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.Resources;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.policy.Reason;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pods are moved for a saving only if that pays, under their own scheduler, and not too often. */
class MoveLimitsTest {
  private final World world = new World().set("scale-down.headroom", false);
  private final FakeGroup group = world.group("a", C16).price(16);

  @Test
  void aPodAndItsSuccessorsAreMovedTwiceADayAtMostEvenAcrossRestarts() {
    group.addNode(pod("anchor", cpus(8)).protectedBecause("it is a job"));
    String node = group.addNode(pod("web-0", cpus(1)));
    for (int move = 1; move <= 2; move++) {
      runUntilEvictions(move);
      node = group.addNode(pod("web-" + move, cpus(1)).createdAt(world.now));
      world.cluster.edit(node, older -> older.createdAt(World.START));
      world.runMinutes(2);
      world.crash();
    }

    world.runMinutes(23 * 60);
    assertReason(world.whyKept(node), Reason.Code.COOLING_DOWN, "web-2 has been moved 2 times");

    world.runMinutes(75);
    assertThat(world.cluster.evicted).hasSize(3);
  }

  @Test
  void storedMovesOpen() throws IOException {
    world.store.compareAndSet(
        "engine.journal",
        null,
        Resources.toString(
            Resources.getResource("stored-state/format-1/journal-moves.txt"), UTF_8));
    group.addNode(pod("anchor", cpus(8)).protectedBecause("it is a job"));
    String often = group.addNode(pod("default/often", cpus(1)));
    String inVain = group.addNode(pod("default/in-vain", cpus(2)));

    assertReason(world.whyKept(often), Reason.Code.COOLING_DOWN, "moved 2 times");
    assertReason(world.whyKept(inVain), Reason.Code.COOLING_DOWN, "did not come about");
  }

  @ParameterizedTest
  @CsvSource({"true, 1", "false, 2"})
  void aMoveThatSavedNothingIsNotMadeAgain(boolean asDear, int evictions) {
    FakeGroup cheaper = world.group("b", node(8, 32, 0)).price(8);
    group.addNode(pod("anchor", cpus(8)).protectedBecause("it is a job"));
    group.addNode(pod("web-0", cpus(1)));
    runUntilEvictions(1);
    world.runSeconds(1);

    // The scheduler puts the successor on a new node, and not where there was room.
    (asDear ? group : cheaper).addNode(pod("web-1", cpus(1)).createdAt(world.now));
    world.runMinutes(5);
    world.crash();
    world.runMinutes(120);

    assertThat(world.cluster.evicted).hasSize(evictions);
  }

  @ParameterizedTest
  @CsvSource({
    "value.preference, balanced, 45",
    "value.preference, cost, 15",
    "value.preference, latency, 120",
    "value.eviction, 12, 45",
    "value.eviction, 0, 10"
  })
  void aDrainWaitsUntilTheSavingWouldHaveRepaidItsEvictions(String key, String value, int minutes) {
    world.set(key, value).set("scale-down.replace", false);
    group.addNode(pod("anchor", cpus(8)).protectedBecause("it is a job"));
    group.addNode(pod("web", cpus(8)).createdAt(world.now));

    world.runMinutes(minutes - 1);
    assertThat(world.cluster.evicted).isEmpty();
    world.runMinutes(2);
    assertThat(world.cluster.evicted).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "value.preference, fast",
    "value.eviction, -1",
    "value.waiting-minute, $3",
    "scale-down.moves-per-day, -1"
  })
  void aBadValueIsRefused(String key, String value) {
    world.set(key, value);

    assertThatThrownBy(world::autoscaler)
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(key + "' must be");
  }

  @ParameterizedTest
  @CsvSource({"PACK, 2", "SPREAD, 0"})
  void aNodeIsDrainedOnlyIfThePodsOwnSchedulerWouldFindRoomForAll(
      Pod.Scoring scoring, int evictions) {
    world.set("scale-down.replace", false);
    group.addNode(pod("leaves-2", cpus(14)).protectedBecause("it is a job"));
    group.addNode(pod("leaves-6", cpus(10)).protectedBecause("it is a job"));
    group.addNode(
        pod("first", cpus(2)).scoring(scoring),
        pod("second", cpus(6)).scoring(scoring).createdAt(Instant.EPOCH.plusSeconds(1)));

    world.runMinutes(60);

    assertThat(world.cluster.evicted).hasSize(evictions);
  }

  @ParameterizedTest
  @CsvSource({"PACK, false", "SPREAD, true"})
  void aNodeThatWaitsToGoIsClosedToASchedulerThatWouldPreferIt(
      Pod.Scoring scoring, boolean closed) {
    IntStream.range(0, 4)
        .forEach(
            i -> group.addNode(pod("new-" + i, cpus(15)).scoring(scoring).createdAt(world.now)));
    String idle = group.addNode();

    world.runMinutes(1);
    assertThat(world.cluster.taints(idle).contains(Taint.CLOSED)).isEqualTo(closed);

    world.pend(1, cpus(8));
    world.runSeconds(5);
    assertThat(world.cluster.taints(idle)).isEmpty();
    assertThat(group.resizes).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"nothing, 1", "a node joins, 2", "a pod comes and goes, 2"})
  void aMoveThatSavedNothingIsAnotherOnceTheClusterHasChanged(String change, int evictions) {
    group.addNode(pod("anchor", cpus(8)).protectedBecause("it is a job"));
    group.addNode(pod("web-0", cpus(1)));
    runUntilEvictions(1);
    world.runSeconds(1);
    String node = group.addNode(pod("web-1", cpus(1)).createdAt(world.now));
    world.runMinutes(30);

    if (change.equals("a node joins")) {
      group.addNode(pod("other", cpus(16)).protectedBecause("it is a job"));
      world.runMinutes(23 * 60);
      assertThat(world.cluster.evicted).hasSize(1);
    } else if (change.equals("a pod comes and goes")) {
      List<Pod> before = world.cluster.nodes.get(node).pods();
      world.cluster.bind(node, pod("job", cpus(15)).createdAt(world.now));
      world.runMinutes(1);
      world.cluster.edit(node, same -> same.pods(before));
    }
    world.runMinutes(25 * 60);

    assertThat(world.cluster.evicted).hasSize(evictions);
  }

  @Test
  void aPodThatSelectsItsNodesIsMovedFirstSoThatOthersLeaveItTheRoom() {
    FakeGroup special = world.group("special", labelled(C16, "disk", "fast")).price(30);
    special.addNode(pod("anchor", cpus(10)).protectedBecause("it is a job"));
    group.addNode(pod("other-anchor", cpus(8)).protectedBecause("it is a job"));
    special.addNode(
        pod("older", cpus(4)),
        pod("selective", selecting(cpus(4), "disk", "fast"))
            .createdAt(Instant.EPOCH.plusSeconds(1)));

    runUntilEvictions(2);

    assertThat(world.cluster.evicted).extracting(Pod::id).containsExactly("selective", "older");
  }

  private void runUntilEvictions(int count) {
    for (int seconds = 0; seconds < 3600 && world.cluster.evicted.size() < count; seconds += 5) {
      world.runSeconds(5);
    }
    assertThat(world.cluster.evicted).hasSize(count);
  }
}
