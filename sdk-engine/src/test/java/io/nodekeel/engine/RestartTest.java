package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G4;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.api.provider.StateStore;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RestartTest {
  private final World world = new World();
  private final FakeGroup group = world.group("a", C16).price(1);

  @Test
  void unneededTimersSurviveRestarts() {
    group.addNode();

    runWithRestarts(3);

    assertThat(group.target).isZero();
  }

  @Test
  void provisioningTimeoutsSurviveRestarts() {
    world.pend(2, cpus(16));
    world.runSeconds(1);
    group.addInstance();

    runWithRestarts(4);

    assertThat(group.target).isZero();
  }

  @Test
  void aBackoffSurvivesAnOrderlyRestart() {
    group.beforeChange = FakeGroup.failing(CloudError.Kind.OUT_OF_CAPACITY);
    world.pend(1, cpus(16));
    world.runSeconds(1);
    world.autoscaler().close();
    world.crash();

    world.runMinutes(4);

    assertThat(group.resizes).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPurchaseCutOffByACrashIsResumedWithItsKey(boolean tookEffect) {
    FakeGroup.Hook lost = FakeGroup.failingOnce(CloudError.Kind.TRANSIENT);
    if (tookEffect) {
      group.afterChange = lost;
    } else {
      group.beforeChange = lost;
    }
    world.pend(3, cpus(16));
    world.step();
    world.crash();

    world.runMinutes(3);

    assertThat(group.resizes).hasSize(2).containsOnly(group.resizes.get(0));
    assertThat(group.target).isEqualTo(3);
  }

  @Test
  void aResumedDeletionLooksAtItsNodeAgain() throws IOException {
    String node = group.addNode(pod("since-arrived", cpus(16)));
    world.store.compareAndSet(
        "engine.intent.a",
        null,
        "nodekeel-state 1\ndelete some-key 2030-01-01T00%3A00%3A00Z " + node + "\n");

    world.runMinutes(7);

    assertThat(group.deletions).isEmpty();
    assertThat(world.store.read("engine.intent.a")).isEmpty();
  }

  @Test
  void readsStateOfFormatOne() throws IOException {
    String idle = group.addNode();
    FakeGroup resting = world.group("b", G1);
    FakeGroup resumed = world.group("c", G4).bounds(0, 2);
    world.pend(9, gpus(1));
    world.store.compareAndSet(
        "engine.intent.c",
        null,
        "nodekeel-state 1\nresize some-key 2029-12-31T23%3A59%3A00Z 0 2 false\n");
    world.store.compareAndSet(
        "engine.journal",
        null,
        """
        nodekeel-state 1
        timer unneeded%2Fa-1 2029-12-31T23%3A50%3A00Z
        backoff b 2029-12-31T23%3A59%3A00Z PT5M The+cloud+has+no+capacity.
        ordered c 2029-12-31T23%3A59%3A00Z 1
        unregistered c 2029-12-31T23%3A59%3A00Z c-9
        """);

    world.runSeconds(30);

    assertThat(group.instances).doesNotContainKey(idle);
    assertThat(resting.resizes).isEmpty();
    assertThat(resumed.resizes).containsExactly(Resize.of(0, 2, "some-key"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "nodekeel-state 2\nsomething new\n",
        "nodekeel-state 1\ntimer x yesterday\n",
        "nodekeel-state 1\nordered a 2030-01-01T00%3A00%3A00Z 2000000000\n",
        "nodekeel-state 1\nbackoff a 2030-01-01T00%3A00%3A00Z P99999999999999D cause\n"
      })
  void stateThatCannotBeReadIsReportedAndNeverOverwritten(String text) throws IOException {
    world.store.compareAndSet("engine.journal", null, text);
    world.store.compareAndSet("engine.intent.a", null, text);
    FakeGroup other = world.group("other", C16).price(2);
    world.pend(1, cpus(16));

    world.runMinutes(5);

    assertThat(world.store.read("engine.journal")).contains(text);
    assertThat(world.store.read("engine.intent.a")).contains(text);
    assertThat(List.of(group.target, other.target)).containsExactly(0, 1);
    assertThat(world.decisions(Decision.Kind.FAILURE))
        .hasSize(2)
        .allSatisfy(failure -> assertThat(failure.toString()).contains("stored state 'engine."));
  }

  @Test
  void theCloudIsNotCalledUnlessTheIntentIsStored() throws IOException {
    StateStore readOnly = mock(StateStore.class);
    when(readOnly.compareAndSet(any(), any(), any())).thenThrow(new IOException("read-only"));
    world.store = readOnly;
    world.pend(1, cpus(16));

    world.runMinutes(2);

    assertThat(group.resizes).isEmpty();
    assertThat(world.decisions(Decision.Kind.BACK_OFF)).isEmpty();
    assertThat(world.failures()).isNotEmpty().allMatch(failure -> failure.contains("read-only"));
  }

  @Test
  void aHalfDrainedNodeIsReleasedADrainedOneFinishedAndForeignMarksStay() {
    String half = group.addNode(pod("left", cpus(15)));
    String drained = group.addNode();
    String cordoned = group.addNode(pod("theirs", cpus(1)).mobility(Pod.Mobility.PROTECTED));
    Taint foreign = Taint.parse("maintenance:NoSchedule");
    world.cluster.replaceTaints(half, Taint.OWN_KEY, Stream.of(foreign, Taint.REMOVING));
    world.cluster.replaceTaints(drained, Taint.OWN_KEY, Stream.of(Taint.REMOVING));
    world.cluster.edit(cordoned, node -> node.cordoned(true));
    world.pend(1, cpus(8));

    world.runMinutes(1);

    assertThat(world.cluster.nodes).containsOnlyKeys(half, cordoned);
    assertThat(world.cluster.taints(half)).containsExactly(foreign);
    assertThat(world.cluster.writes).noneMatch(write -> write.endsWith(cordoned));
    assertThat(group.target).isEqualTo(3);
  }

  @Test
  void aJournalThatIsReadLateOrdersNothingThatHasArrived() throws IOException {
    world.pend(2, cpus(16));
    world.runMinutes(2);
    world.crash();
    world.cluster.pending.clear();
    group.addNode(pod("x", cpus(16)));
    group.addNode(pod("y", cpus(16)));
    StateStore flaky = mock(StateStore.class, delegatesTo(world.store));
    doThrow(new IOException("down"))
        .doAnswer(delegatesTo(world.store))
        .when(flaky)
        .read("engine.journal");
    world.store = flaky;

    world.runMinutes(30);

    assertThat(group.resizes).hasSize(1);
    assertThat(world.decisions(Decision.Kind.BACK_OFF)).isEmpty();
  }

  private void runWithRestarts(int periods) {
    for (int i = 0; i < periods; i++) {
      world.runMinutes(4);
      world.crash();
    }
  }
}
