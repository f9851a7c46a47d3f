package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.invocation.InvocationOnMock;

/** Whoever refuses a call on a node is quoted. */
class ClusterRefusalsTest {
  private static final String WORDS = "admission webhook \"guard\" denied the request: not today";

  private final World world = new World().set("group-defaults.unneeded-time", "1m");
  private final FakeGroup group = world.group("a", C16);
  private final String node = group.addNode(pod("web", cpus(1)));
  private final Cluster cluster = mock(Cluster.class, delegatesTo(world.cluster));
  private final Autoscaler autoscaler = world.builder().cluster(cluster).build();
  private boolean refusing = true;

  ClusterRefusalsTest() {
    group.addNode(pod("anchor", cpus(12)).mobility(Pod.Mobility.PROTECTED));
  }

  @ParameterizedTest
  @ValueSource(strings = {"taint", "read", "evict"})
  void aRefusalIsAProblemUntilTheCallWorks(String call) throws IOException {
    Cluster stubbed = doAnswer(this::refuse).when(cluster);
    switch (call) {
      case "taint" -> stubbed.taint(any(), any());
      case "read" -> stubbed.readNode(any());
      default -> stubbed.evictOrExplain(any());
    }
    runMinutes(2);
    assertThat(world.failures()).singleElement().asString().contains(WORDS);
    assertThat(runMinutes(1).plan().keptNodes().get(node).message()).contains(WORDS);

    for (int i = 0; i < 45; i++) {
      assertThat(runMinutes(1).problems()).singleElement().asString().contains(WORDS);
    }
    assertThat(world.decisions(Decision.Kind.RELEASE))
        .isNotEmpty()
        .allSatisfy(release -> assertReason(release.reason(), Reason.Code.CLUSTER_ERROR, WORDS))
        .noneMatch(release -> release.toString().contains("budget"));

    refusing = false;
    assertThat(runMinutes(8).problems()).isEmpty();
    assertThat(world.cluster.nodes).doesNotContainKey(node);
  }

  @Test
  void aRefusedEvictionIsOverWhenThePodHasEnded() throws IOException {
    doAnswer(this::refuse).when(cluster).evictOrExplain(any());
    assertThat(runMinutes(2).problems()).hasSize(1);

    world.cluster.edit(node, emptied -> emptied.pods(List.of()));

    assertThat(autoscaler.step().problems()).isEmpty();
  }

  @Test
  void aRefusedLastLookIsNotTheCloudsFault() throws IOException {
    world.cluster.edit(node, emptied -> emptied.pods(List.of()));
    doAnswer(delegatesTo(world.cluster)).doAnswer(this::refuse).when(cluster).readNode(any());

    assertThat(runMinutes(3).problems())
        .singleElement()
        .satisfies(problem -> assertReason(problem, Reason.Code.CLUSTER_ERROR, WORDS));
    assertThat(world.codes(Decision.Kind.FAILURE)).containsOnly(Reason.Code.CLUSTER_ERROR);
    assertThat(group.deletions).isEmpty();
  }

  @Test
  void aBudgetIsQuotedAndIsNoProblem() throws IOException {
    String words = "The disruption budget web needs 3 healthy pods";
    doReturn(Optional.of(words)).when(cluster).evictOrExplain(any());

    PassResult draining = runMinutes(2);
    runMinutes(15);

    assertThat(draining.problems()).isEmpty();
    assertThat(draining.plan().keptNodes().get(node).message()).contains(words);
    assertReason(
        world.decisions(Decision.Kind.RELEASE).get(0).reason(),
        Reason.Code.POD_DISRUPTION_BUDGET,
        words);
  }

  private Object refuse(InvocationOnMock call) throws Throwable {
    if (refusing) {
      throw new IOException(WORDS);
    }
    return delegatesTo(world.cluster).answer(call);
  }

  private PassResult runMinutes(int minutes) {
    for (int i = 0; i < minutes * 12; i++) {
      world.stepLater(autoscaler);
    }
    return autoscaler.step();
  }
}
