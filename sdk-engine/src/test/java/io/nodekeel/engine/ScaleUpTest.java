package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.node;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.Shapes.selecting;
import static io.nodekeel.engine.Shapes.using;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.cluster.Toleration;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.Resize;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScaleUpTest {
  private final World world = new World();

  @Test
  void growsSeveralGroupsFromZeroInOnePass() {
    world.group("gpu", G8).price(20);
    world.group("cpu", C16).price(1);
    world.pend(2, PodShape.of(Resources.ofMib(96_000, 1024), GpuRequest.whole(8)));
    world.pend(3, cpus(16));

    assertThat(world.increases()).isEqualTo(Map.of("gpu", 2, "cpu", 3));
  }

  @Test
  void buysTheCheapestMixAndNotTheCheapestNode() {
    world.group("small", G1).price(3);
    world.group("large", G8).price(16);
    world.pend(9, gpus(1));

    assertThat(world.increases()).isEqualTo(Map.of("large", 1, "small", 1));
  }

  @Test
  void withoutPricesWastesTheLeastCountingGpus() {
    world.group("many-gpus", node(8, 32, 8));
    world.group("one-gpu", node(16, 64, 1));
    world.pend(1, gpus(1));

    assertThat(world.increases()).isEqualTo(Map.of("one-gpu", 1));
  }

  @Test
  void userPrioritiesComeBeforePriceAndReservedCapacityBeforeBoth() {
    world.group("cheap", G1).price(1);
    world.group("preferred", G1).price(5).bounds(0, 2);
    world
        .group("reserved", G1)
        .price(9)
        .bounds(0, 1)
        .with(state -> state.capacityType(CapacityType.RESERVED));
    world.set("groups.preferred.priority", 10);

    world.pend(1, gpus(1));
    assertThat(world.increases()).isEqualTo(Map.of("reserved", 1));
    world.pend(1, gpus(1));
    assertThat(world.increases()).isEqualTo(Map.of("reserved", 1, "preferred", 1));
    world.pend(2, gpus(1));
    assertThat(world.increases()).isEqualTo(Map.of("reserved", 1, "preferred", 2, "cheap", 1));
  }

  @Test
  void aCpuPodDoesNotSpendAReservedGpuNode() {
    world.group("reserved", G8).price(0).with(state -> state.capacityType(CapacityType.RESERVED));
    world.group("cpu", C16).price(1);
    world.pend(1, cpus(4));

    assertThat(world.increases()).isEqualTo(Map.of("cpu", 1));
  }

  @Test
  void scarceNodesGoToThePodsThatFitNothingElse() {
    world.group("scarce", labelled(G1, "model", "rare")).price(1).bounds(0, 3);
    world.group("plenty", G1).price(4);
    world.pend(3, gpus(1));
    world.pend(3, selecting(gpus(1), "model", "rare"));

    assertThat(world.increases()).isEqualTo(Map.of("scarce", 3, "plenty", 3));
  }

  @ParameterizedTest
  @CsvSource({"3,0.6,3", "4,0.5,2", "3,0.33,1", "3,0.34,2"})
  void fractionsArePackedPerDevice(int pods, double fraction, int nodes) {
    world.group("cpu", C16).addNode();
    world.group("gpu", G1);
    world.pend(pods, using(GpuRequest.fraction(fraction)));

    assertThat(world.increases()).isEqualTo(Map.of("gpu", nodes));
  }

  @Test
  void aWholeGpuCannotBeMadeOfTwoHalves() {
    PodShape half = using(GpuRequest.fraction(0.5));
    world
        .group("gpu", node(8, 32, 2))
        .addNode(pod("a", half).devices(List.of(0)), pod("b", half).devices(List.of(1)));

    String fits = world.pend(2, half);
    assertThat(world.increases()).isEmpty();
    assertReason(world.whyWaiting(fits), Reason.Code.FITS_EXISTING_NODE);

    world.cluster.pending.clear();
    world.pend(1, gpus(1));
    assertThat(world.increases()).isEqualTo(Map.of("gpu", 1));
  }

  @Test
  void gpuMemoryRequestsNeedAGroupThatStatesItsGpuMemory() {
    world.group("unknown", G1).price(1);
    world.group("known", G1.toBuilder().gpuMemoryMib(80_000).build()).price(2);
    world.pend(4, using(GpuRequest.memoryMib(40_000)));

    assertThat(world.increases()).isEqualTo(Map.of("known", 2));
  }

  @Test
  void respectsSelectorsAndTaints() {
    world.group("plain", C16).price(1);
    world
        .group(
            "team",
            labelled(C16, "team", "x").toBuilder()
                .taints(List.of(Taint.parse("team=x:NoSchedule")))
                .build())
        .price(2);
    PodShape selective = selecting(cpus(1), "team", "x");
    String intolerant = world.pend(1, selective);
    world.pend(1, selective.withTolerations(List.of(Toleration.exists("team"))));

    assertThat(world.increases()).isEqualTo(Map.of("team", 1));
    assertReason(
        world.whyWaiting(intolerant),
        Reason.Code.NO_GROUP_FITS,
        "no match for team in [x] in plain",
        "untolerated taint team=x:NoSchedule in team");
  }

  @Test
  void namesTheResourceThatNoGroupHas() {
    world.group("a", NodeShape.builder(C16.allocatable().with("ephemeral-storage", 200)).build());
    world.pend(2, PodShape.of(Resources.NONE.with("ephemeral-storage", 120), GpuRequest.NONE));
    String huge =
        world.pend(1, PodShape.of(Resources.NONE.with("ephemeral-storage", 500), GpuRequest.NONE));

    assertThat(world.increases()).isEqualTo(Map.of("a", 2));
    assertReason(
        world.whyWaiting(huge), Reason.Code.NO_GROUP_FITS, "too little ephemeral-storage in a");
  }

  @Test
  void buysNothingForAConstraintThatItCannotEvaluate() {
    world.group("a", C16);
    String pod = world.pend(1, cpus(1).withUnevaluatedConstraint("a custom scheduler plug-in"));

    assertThat(world.increases()).isEmpty();
    assertReason(
        world.whyWaiting(pod), Reason.Code.UNEVALUATED_CONSTRAINT, "a custom scheduler plug-in");
  }

  @Test
  void podsOfSeveralPrioritiesShareNodesWhileThereAreEnough() {
    world.group("small", G1).price(3);
    world.group("large", G8).price(16);
    world.pend(2, gpus(1), pod -> pod.priority(5));
    world.pend(6, gpus(1));

    assertThat(world.increases()).isEqualTo(Map.of("large", 1));
  }

  @Test
  void underAGroupsMaximumHigherPriorityAndThenOlderPodsAreServed() {
    world.group("a", C16).bounds(0, 2);
    String oldest = world.pend(1, cpus(10));
    String young = world.pend(2, cpus(8));
    String urgent = world.pend(1, cpus(16), pod -> pod.priority(5));

    assertThat(world.plan().assignments())
        .extracting(assignment -> assignment.pod().id())
        .containsExactlyInAnyOrder(oldest, urgent);
    assertReason(world.whyWaiting(young), Reason.Code.GROUP_MAXIMUM, "maximum of 2");
  }

  @ParameterizedTest
  @CsvSource({
    "limits.max-nodes,3",
    "limits.max-gpus,31",
    "limits.max-cpus,300",
    "limits.max-memory-gib,3000"
  })
  void clusterLimitsCountUnmanagedNodesAndNodesOnTheirWay(String limit, int value) {
    world.set(limit, value).group("a", G8).target = 1;
    world.cluster.nodes.put("foreign", Node.builder("foreign", "", G8).cordoned(true).build());
    world.pend(2, gpus(8));
    String third = world.pend(1, gpus(8));

    assertThat(world.increases()).isEqualTo(Map.of("a", 1));
    assertReason(world.whyWaiting(third), Reason.Code.CLUSTER_LIMIT, limit);
  }

  @Test
  void aFloodIsBoughtInOnePassAndNothingIsAddedWhileItBoots() {
    FakeGroup group = world.group("a", C16).bounds(0, 1000);
    world.pend(8000, cpus(1));

    world.runMinutes(3);

    assertThat(group.resizes).extracting(Resize::to).containsExactly(500);
  }

  @Test
  void aNodeThatIsReadyBeforeItsGpusIsStillOnItsWay() {
    FakeGroup group = world.group("a", G1);
    world.group("b", G1);
    String pod = world.pend(1, gpus(1));
    world.runMinutes(3);

    world.cluster.edit(group.addNode(), node -> node.shape(node(8, 32, 0)));
    world.runMinutes(2);

    assertThat(world.decisions(Decision.Kind.GROW)).hasSize(1);
    assertReason(world.whyWaiting(pod), Reason.Code.NODE_ON_ITS_WAY);
  }

  @Test
  void waitsForTheBatchDelayAndNoLongerForGpus() {
    FakeGroup group = world.set("scale-up.batch-delay", "2s").group("a", G1);
    String pod = world.pend(1, gpus(1), builder -> builder.createdAt(World.START));

    assertReason(world.whyWaiting(pod), Reason.Code.BATCHING);
    world.runSeconds(2);

    assertThat(group.target).isEqualTo(1);
    assertThat(world.decisions(Decision.Kind.GROW))
        .extracting(Decision::time)
        .containsExactly(World.START.plusSeconds(2));
  }

  @Test
  void keepsTheMinimumAndWarmSpares() {
    world.group("floor", C16).bounds(2, 10);
    FakeGroup warm = world.set("groups.warm.spare-nodes", 2).group("warm", G1);
    warm.addNode(pod("busy", gpus(1)));
    String spare = warm.addNode();
    assertThat(world.increases()).isEqualTo(Map.of("floor", 2, "warm", 1));
    assertReason(world.whyKept(spare), Reason.Code.WARM_SPARE);

    world.pend(1, gpus(1));
    assertThat(world.increases()).containsEntry("warm", 2);
  }

  @Test
  void everyMinimumComesBeforeAnySpareUnderTheClustersLimit() {
    world.set("limits.max-nodes", 3).set("groups.a.spare-nodes", 2).group("a", C16);
    world.group("b", C16).bounds(2, 10);

    assertThat(world.increases()).isEqualTo(Map.of("a", 1, "b", 2));
  }

  @Test
  void aGroupWithoutATemplateGrowsOnceANodeHasBeenSeen() {
    FakeGroup group = world.group("a", G1).withoutTemplate();
    String pod = world.pend(1, gpus(1));
    assertReason(world.whyWaiting(pod), Reason.Code.NO_GROUP_FITS, "no template");

    group.addNode(pod("busy", gpus(1)));
    world.runMinutes(2);

    assertThat(group.target).isEqualTo(2);
  }

  @Test
  void leavesAGroupAloneThatIsNotOptedIn() {
    world.set("group-defaults.managed", false).set("groups.ours.managed", true);
    String foreign = world.group("theirs", C16).price(1).addNode(pod("busy", cpus(16)));
    world.group("ours", C16).price(2);
    world.pend(1, cpus(16));

    assertThat(world.increases()).isEqualTo(Map.of("ours", 1));
    assertReason(world.whyKept(foreign), Reason.Code.NOT_MANAGED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"default", "classic"})
  void nothingIsBoughtForAHinderedPodNorBeforeAPodsOwnDelay(String policy) {
    FakeGroup group = world.set("policy", policy).group("a", C16);
    String hindered = world.pend(1, cpus(16), pod -> pod.hinderedBecause("its queue has children"));
    world.pend(1, cpus(16), pod -> pod.createdAt(world.now).scaleUpDelay(Duration.ofSeconds(90)));

    world.runSeconds(89);
    assertThat(group.target).isZero();
    world.runSeconds(2);

    assertThat(group.target).isEqualTo(1);
    assertReason(
        world.whyWaiting(hindered), Reason.Code.POD_HINDERED, "because its queue has children");
  }
}
