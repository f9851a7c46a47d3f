package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.Resize;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A state store that fails is named as the cause, and costs nothing once it works again. */
class StoreFaultsTest {
  private final World world = new World();
  private final FakeGroup group = world.group("a", C16).with(state -> state.quotaPool("pool"));
  private final FaultyStore store = new FaultyStore();

  StoreFaultsTest() {
    world.store = store;
  }

  @ParameterizedTest
  @CsvSource({
    "false, engine., 0",
    "false, engine., 2",
    "false, engine.intent., 0",
    "false, engine.intent.a, 2",
    "true, engine., 0",
    "true, engine., 2",
    "true, engine.intent., 0",
    "true, engine.intent.a, 2"
  })
  void growthWaitsForTheStoreWithoutABackoff(boolean reads, String prefix, int minutesBefore) {
    if (minutesBefore > 0) {
      world.runMinutes(minutesBefore);
    }
    store.unwritable = key -> key.startsWith(prefix);
    store.unreadable = key -> reads && key.startsWith(prefix);
    String pod = world.pend(1, cpus(16));
    world.runSeconds(30);
    store.calls.set(0);
    world.decisions.clear();

    for (int i = 0; i < 60; i++) {
      PassResult pass = world.runSeconds(10);
      assertThat(pass.problems()).isNotEmpty().allSatisfy(StoreFaultsTest::assertNamesTheStore);
      assertNamesTheStore(pass.plan().waitingPods().get(pod));
    }
    assertThat(store.calls).hasValueLessThan(800);
    assertThat(world.decisions).isEmpty();
    assertThat(group.resizes).isEmpty();

    store.mend();
    world.runSeconds(12);
    assertThat(group.target).isOne();
    assertThat(world.runSeconds(30).problems()).isEmpty();
    assertThat(world.decisions(Decision.Kind.BACK_OFF)).isEmpty();
  }

  @Test
  void manyGroupsAreNotTriedInTurn() {
    IntStream.range(0, 100).forEach(i -> world.group("g" + i, C16));
    world.runMinutes(1);
    store.unwritable = key -> true;
    world.pend(1, cpus(16));

    PassResult pass = world.runMinutes(10);

    assertThat(world.decisions(Decision.Kind.GROW)).hasSize(1);
    assertThat(world.decisions(Decision.Kind.BACK_OFF)).isEmpty();
    assertThat(pass.problems()).hasSizeBetween(1, 2);
  }

  @Test
  void anIdleAutoscalerNoticesBeforeAnyPodNeedsIt() throws IOException {
    world.runMinutes(1);
    store.unwritable = key -> true;

    assertThat(world.runMinutes(6).problems())
        .singleElement()
        .satisfies(StoreFaultsTest::assertNamesTheStore);

    store.mend();
    assertThat(world.runSeconds(6).problems()).isEmpty();
    assertThat(store.read("engine.probe")).isEmpty();
  }

  @Test
  void aDrainedNodeIsDeletedAsSoonAsTheStoreWorks() {
    world.set("group-defaults.unneeded-time", "1m");
    group.addNode();
    world.runSeconds(30);
    store.unwritable = key -> true;
    world.runMinutes(4);
    assertThat(group.deletions).isEmpty();

    store.mend();
    world.runSeconds(10);

    assertThat(group.target).isZero();
    assertThat(world.codes(Decision.Kind.FAILURE)).containsOnly(Reason.Code.CLUSTER_ERROR);
  }

  @Test
  void aJournalThatCannotBeWrittenStopsNothing() {
    store.unwritable = "engine.journal"::equals;
    world.pend(1, cpus(16));

    assertThat(world.runMinutes(3).problems())
        .singleElement()
        .satisfies(StoreFaultsTest::assertNamesTheStore);
    assertThat(group.target).isOne();

    store.mend();
    assertThat(world.runSeconds(31).problems()).isEmpty();
  }

  @Test
  void anIntentThatCouldNotBeClearedIsNotRepeatedOnAGroupThatHasShrunkSince() {
    group.bounds(3, 10).target = 2;
    group.afterChange = () -> store.unwritable = key -> true;
    world.runSeconds(5);
    assertThat(group.resizes).extracting(Resize::from, Resize::to).containsExactly(tuple(2, 3));
    world.crash();
    store.mend();
    group.afterChange = () -> {};
    group.resizes.clear();
    group.target = 1;

    world.runMinutes(2);

    assertThat(group.resizes).extracting(Resize::from, Resize::to).containsExactly(tuple(1, 3));
  }

  private static void assertNamesTheStore(Reason reason) {
    assertThat(reason.message())
        .contains("state store", FaultyStore.WORDS)
        .doesNotContainIgnoringCase("cloud");
  }
}
