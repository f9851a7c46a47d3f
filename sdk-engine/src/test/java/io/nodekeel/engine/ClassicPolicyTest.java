package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G4;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.node;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.Shapes.using;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.api.policy.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The behaviour that Cluster Autoscaler documents for its default flags. */
class ClassicPolicyTest {
  private final World world =
      new World().set("policy", Policies.CLASSIC).set("group-defaults.provision-timeout", "2h");

  @Test
  void choosesByIdleCpuAndMemoryIgnoringGpusAndPrices() {
    world.group("snug", node(2, 2, 8)).price(99);
    world.group("cheap", G1).price(1);
    world.pend(1, gpus(1));

    assertThat(world.increases()).isEqualTo(Map.of("snug", 1));
  }

  @Test
  void growsOneGroupInAPassAndTheNextAtOnce() {
    world.group("gpu", G1);
    world.group("cpu", C16);
    world.pend(1, gpus(1));
    world.pend(1, cpus(16));

    assertThat(world.increases()).hasSize(1);
    world.runSeconds(1);
    assertThat(world.groups).extracting(group -> group.target).containsExactly(1, 1);
  }

  @ParameterizedTest
  @CsvSource({"0,2", "1,30"})
  void batchesForTwoSecondsOrThirtyWithGpus(int gpus, int seconds) {
    world.group("a", G1);
    world.pend(1, gpus(gpus), pod -> pod.createdAt(World.START));

    world.runMinutes(1);

    assertThat(times(Decision.Kind.GROW)).containsExactly((long) seconds);
  }

  @Test
  void seesFractionsButNeitherGangsNorQueuesNorMinimums() {
    world.group("a", G1).bounds(0, 3);
    world.group("floor", C16).bounds(2, 10);
    world.cluster.queues.add(Queue.named("q").withLimit(Quota.ofGpus(0)));
    Gang gang = Gang.of("train", 4);
    world.pend(4, using(GpuRequest.fraction(0.6)), pod -> pod.gang(gang).queue("q"));

    assertThat(world.increases()).isEqualTo(Map.of("a", 3));
  }

  @Test
  void addsAThousandNodesAtMostAndNoneForExpendablePods() {
    world.group("a", C16).bounds(0, 5000);
    String expendable = world.pend(1, cpus(16), pod -> pod.priority(-11));
    assertThat(world.increases()).isEmpty();
    assertReason(world.whyWaiting(expendable), Reason.Code.OTHER, "below -10");

    world.pend(1200, cpus(16));
    assertThat(world.increases()).isEqualTo(Map.of("a", 1000));
  }

  @Test
  void drainsAtHalfUseOrBelowJudgingAGpuNodeByItsGpusAlone() {
    world.group("roomy", node(500, 1000, 16)).bounds(1, 1).addNode(pod("anchor", gpus(9)));
    FakeGroup group = world.group("a", G4);
    String half = group.addNode(pod("x", PodShape.of(G4.allocatable(), GpuRequest.whole(2))));
    String more = group.addNode(pod("y", gpus(3)));

    world.runMinutes(30);

    assertThat(group.instances).containsKey(more).doesNotContainKey(half);
    assertThat(times(Decision.Kind.REMOVE)).containsExactly(600L);
  }

  @Test
  void anyScaleUpHoldsAllScaleDownForTenMinutes() {
    world.group("idle", C16).addNode();
    world.group("gpu", G1);
    world.runMinutes(8);
    world.pend(1, gpus(1));

    world.runMinutes(15);

    assertThat(times(Decision.Kind.REMOVE)).containsExactly(18 * 60L);
  }

  @Test
  void removesTenNodesAtATimeAndDrainsOne() {
    world.set("group-defaults.disruption-budget", "100%");
    world.group("roomy", node(64, 256, 0)).addNode(pod("anchor", cpus(40)));
    FakeGroup group = world.group("a", C16).bounds(0, 20);
    for (int i = 0; i < 3; i++) {
      group.addNode(pod("x" + i, cpus(1)));
    }
    for (int i = 0; i < 12; i++) {
      group.addNode();
    }

    world.runMinutes(11);

    assertThat(HashMultiset.create(times(Decision.Kind.REMOVE)).entrySet())
        .extracting(Multiset.Entry::getCount)
        .containsExactlyInAnyOrder(10, 3, 1, 1);
  }

  @Test
  void looksAtAnUnremovableNodeAgainOnlyAfterFiveMinutes() {
    String node = world.group("a", C16).addNode(pod("x", cpus(1)).mobility(Pod.Mobility.PROTECTED));
    world.runMinutes(1);
    world.cluster.edit(node, builder -> builder.pods(List.of()));

    world.runMinutes(20);

    assertThat(times(Decision.Kind.REMOVE))
        .singleElement()
        .satisfies(seconds -> assertThat(seconds).isBetween(900L, 910L));
  }

  @Test
  void stopsWhenMostNodesAreUnready() {
    FakeGroup group = world.group("a", C16);
    for (int i = 0; i < 4; i++) {
      world.cluster.edit(group.addNode(), node -> node.ready(false).createdAt(Instant.EPOCH));
    }
    String pod = world.pend(1, cpus(1));

    assertThat(world.increases()).isEmpty();
    assertReason(world.whyWaiting(pod), Reason.Code.NODE_NOT_READY);
  }

  private List<Long> times(Decision.Kind kind) {
    return world.decisions(kind).stream()
        .map(decision -> Duration.between(World.START, decision.time()).toSeconds())
        .toList();
  }
}
