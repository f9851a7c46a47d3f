package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G4;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.Resize;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The world starts on a Tuesday, at midnight in UTC. */
class ScheduledCapacityTest {
  private static final String KEY = "groups.g.scheduled-nodes";

  // The engine wakes for nothing else at the times that matter here.
  private final World world =
      new World()
          .set("cloud.refresh-interval", "1h")
          .set("cloud.stale-after", "3h")
          .set(KEY, "3 during Mon-Fri 09:00-17:00");
  private final FakeGroup group = world.group("g", G4);

  @Test
  void nodesAreBoughtOneBootTimeAheadKeptAndGivenBack() {
    runUntil("01T08:43:59");
    assertThat(group.target).isZero();
    runUntil("01T08:44:01");
    assertThat(group.target).as("a provision-timeout and a minute ahead").isEqualTo(3);
    assertReason(
        world.decisions(Decision.Kind.GROW).get(0).reason(),
        Reason.Code.SCHEDULED_CAPACITY,
        "3 nodes ready during Mon-Fri 09:00-17:00 UTC");
    runUntil("01T08:48:00");
    bootAll();

    runUntil("01T17:09:59");
    assertThat(world.cluster.writes).isEmpty();
    runUntil("01T17:11:00");
    assertThat(group.target).isZero();

    world.autoscaler().close();
    world.crash();
    runUntil("02T08:54:40");
    assertThat(group.target).isZero();
    runUntil("02T08:55:01");
    assertThat(group.target).as("the four minutes that were seen, and one more").isEqualTo(3);
  }

  @Test
  void aQuickStartDoesNotGetThemGivenBackBeforeTheWindow() {
    world.set("groups.g.unneeded-time", "1m");
    runUntil("01T08:45:00");
    String node = bootAll().get(0);

    runUntil("01T09:30:00");

    assertThat(world.cluster.writes).isEmpty();
    assertThat(world.whyKept(node).code()).isEqualTo(Reason.Code.SCHEDULED_CAPACITY);
  }

  @Test
  void nodesThatAreSlowToComeAreNotWithdrawn() {
    runUntil("01T08:58:00");

    assertThat(group.resizes).extracting(Resize::to).containsExactly(3);
  }

  @Test
  void busyNodesCountAndThoseBeyondTheNumberGo() {
    world.now = at("01T10:00:00");
    List<String> empty = List.of(group.addNode(), group.addNode());
    List<String> busy = List.of(group.addNode(pod("x", gpus(1))), group.addNode(pod("y", gpus(1))));

    world.runMinutes(180);

    assertThat(group.instances).containsOnlyKeys(empty.get(0), busy.get(0), busy.get(1));
    assertThat(world.cluster.evicted).isEmpty();
  }

  @Test
  void pendingPodsAndOtherNodesPodsUseThem() {
    world.now = at("01T10:00:00");
    FakeGroup other = world.group("other", G1);
    other.addNode(pod("x", cpus(1)));
    world.pend(2, gpus(4));
    world.step();
    assertThat(group.target).isEqualTo(3);
    world.cluster.pending.clear();
    bootAll();

    world.runMinutes(12);

    assertThat(List.of(group.target, other.target)).containsExactly(3, 0);
  }

  @Test
  void aBrokenOneIsReplacedEvenAtTheGroupsMaximum() {
    world.now = at("01T10:00:00");
    group.bounds(0, 3);
    world.step();
    String broken = bootAll().get(0);
    world.runMinutes(1);
    world.cluster.edit(broken, node -> node.ready(false));

    world.runMinutes(13);

    assertThat(group.instances).doesNotContainKey(broken);
    assertThat(group.target).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      3 during Mon-Fri 09:00-17:00                                  | UTC        | 05T10:00:00 | 0
      3 during Mon-Fri 09:00-17:00                                  | Asia/Tokyo | 01T01:00:00 | 3
      3 during Mon-Fri 09:00-17:00                                  | Asia/Tokyo | 01T10:00:00 | 0
      2 during Mon,Tue 09:00-17:00, 5 during 0 8,12 * * * for 1h    | UTC        | 01T12:30:00 | 5
      2 during Sat 09:00-10:00, Tue 09:00-17:00,5 DURING 22:00-6:00 | UTC        | 01T12:30:00 | 2
      99 during 00:00-24:00                                         | UTC        | 01T12:30:00 | 10
      """)
  void theLargestEntryThatIsDueCountsUpToTheMaximum(
      String entries, String zone, String time, int nodes) {
    world.set(KEY, entries).set("group-defaults.time-zone", zone);
    world.now = at(time);

    assertThat(world.increases().getOrDefault("g", 0)).isEqualTo(nodes);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "3",
        "Mon-Fri 09:00-17:00",
        "-1 during 09:00-17:00",
        "3 during Mon-Fri",
        "3 during 0 9 * * 1-5"
      })
  void aBadValueIsRefusedWithAnExample(String entries) {
    assertThatThrownBy(world.set(KEY, entries)::autoscaler)
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(KEY, "4 during Mon-Fri 09:00-17:00");
  }

  private List<String> bootAll() {
    return IntStream.range(group.instances.size(), group.target)
        .mapToObj(i -> group.addNode())
        .toList();
  }

  private void runUntil(String dayAndTime) {
    world.runFor(Duration.between(world.now, at(dayAndTime)));
  }

  private static Instant at(String dayAndTime) {
    return Instant.parse("2030-01-" + dayAndTime + "Z");
  }
}
