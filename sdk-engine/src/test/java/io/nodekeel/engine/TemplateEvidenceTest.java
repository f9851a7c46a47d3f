package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G4;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.node;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.Shapes.selecting;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a node shows is not always what its group makes. */
class TemplateEvidenceTest {
  private static final String RDMA = "rdma/fabric";
  private static final String SHARED = "nvidia.com/gpu.shared";
  private static final String MIG = "nvidia.com/mig-1g.10gb";
  private static final NodeShape WITH_RDMA = offering(G8, RDMA, 8);
  private static final NodeShape SPLIT =
      labelled(offering(G8.toBuilder().gpus(0).build(), MIG, 56), "nodekeel.io/mig", "mixed");
  private static final PodShape RDMA_POD = asking(gpus(8), RDMA);

  private final World world = new World();
  private final LiveWorld live = new LiveWorld(world);

  @ParameterizedTest
  @ValueSource(strings = {RDMA, "google.com/tpu", "hugepages-2Mi"})
  void case21ADeviceThatComesLate(String resource) {
    world.group("a", offering(G8, resource, 8));
    live.realShape =
        (name, age) -> Optional.of(age.toMinutes() < 11 ? G8 : offering(G8, resource, 8));
    world.pend(1, asking(gpus(8), resource));

    assertThat(live.minutesUntilAllRun(60)).isEqualTo(15);
    assertThat(live.bought()).isOne();
  }

  @Test
  void aDeviceThatOnlyOlderNodesShowIsAwaitedToo() {
    FakeGroup group = world.group("a", G8);
    world.cluster.bind(group.addNode(WITH_RDMA), pod("busy", RDMA_POD));
    live.runMinutes(20);
    live.realShape = (name, age) -> Optional.of(age.toMinutes() < 10 ? G8 : WITH_RDMA);
    world.pend(8, RDMA_POD);

    assertThat(live.minutesUntilAllRun(60)).isEqualTo(14);
    assertThat(live.bought()).isEqualTo(8);
  }

  @Test
  void podsThatLandOnANodeWhichAwaitsADeviceTakeItsRoom() {
    FakeGroup group = world.group("a", WITH_RDMA);
    world.cluster.bind(group.addNode(G8), pod("early", gpus(6)));
    world.pend(1, asking(gpus(2), RDMA));
    assertThat(world.increases()).isEmpty();

    world.pend(1, asking(gpus(2), RDMA));

    assertThat(world.increases()).isEqualTo(Map.of("a", 1));
  }

  @Test
  void aNodeIsReadyWithoutADeviceThatNoPodNeeds() {
    world.group("a", WITH_RDMA).addNode(G8);
    world.pend(1, gpus(8));

    assertReason(world.whyWaiting("p1"), Reason.Code.FITS_EXISTING_NODE);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 10})
  void case22OneBadMachine(int maximum) {
    FakeGroup group = world.group("a", WITH_RDMA).bounds(0, maximum);
    live.realShape =
        (name, age) -> Optional.of(name.equals("a-1") || age.toMinutes() < 11 ? G8 : WITH_RDMA);
    world.pend(1, RDMA_POD);

    assertThat(live.minutesUntilAllRun(60)).isLessThanOrEqualTo(45);
    assertThat(group.instances).containsOnlyKeys("a-2");
    assertThat(template()).isEqualTo(WITH_RDMA);
  }

  @Test
  void whatNodesLackedByAClockThatWasAheadIsForgotten() {
    world.group("a", WITH_RDMA);
    live.realShape = (name, age) -> Optional.of(G8);
    world.pend(1, RDMA_POD);
    live.runMinutes(120);
    assertThat(template()).isEqualTo(G8);

    world.now = World.START;
    world.crash();
    world.runMinutes(1);

    assertThat(template()).isEqualTo(WITH_RDMA);
  }

  @Test
  void aDeviceThatTwoMachinesLackedIsTriedAgainLater() {
    world.group("a", WITH_RDMA);
    live.realShape = (name, age) -> Optional.of(G8);
    String pod = world.pend(1, RDMA_POD);
    live.runMinutes(120);
    assertThat(live.bought()).isEqualTo(2);
    assertReason(world.whyWaiting(pod), Reason.Code.NO_GROUP_FITS, RDMA, "unlike the template");

    world.crash();
    live.realShape = (name, age) -> Optional.empty();

    assertThat(live.minutesUntilAllRun(600)).isBetween(60L, 120L);
    assertThat(template()).isEqualTo(WITH_RDMA);
  }

  @Test
  void aDeviceThatNeverComesIsTriedEverMoreRarely() {
    world.group("a", WITH_RDMA);
    live.realShape = (name, age) -> Optional.of(G8);
    world.pend(1, RDMA_POD);

    live.runMinutes(24 * 60);

    assertThat(live.bought()).isBetween(3, 5);
  }

  @ParameterizedTest
  @ValueSource(strings = {SHARED, "nvidia.com/A100", "aliyun.com/gpu-mem"})
  void case23GpusUnderAnotherName(String resource) {
    FakeGroup group = world.group("a", G1).bounds(2, 10);
    NodeShape sliced = offering(node(8, 32, 0), resource, 4);
    for (int used : List.of(4, 2)) {
      String node = group.addNode(sliced);
      IntStream.range(0, used)
          .forEach(i -> world.cluster.bind(node, pod(node + "-" + i, asking(cpus(1), resource))));
    }

    live.runMinutes(6 * 60);

    assertThat(group.resizes).isEmpty();
    assertThat(world.cluster.writes).isEmpty();
    assertThat(template().allocatable().amountOf(resource)).isEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"nvidia.com/hostdev", "nvidia.com/rdma_shared_a", "nvidia.com/mlnxnics", RDMA})
  void aNetworkDeviceIsNoGpu(String resource) {
    String node = world.group("a", G8).addNode(offering(node(96, 1000, 0), resource, 8));

    world.runMinutes(16);

    assertReason(world.whyKept(node), Reason.Code.NODE_UNHEALTHY, "0 of its 8 GPUs");
  }

  @Test
  void case24AnOddNodeLongGone() {
    FakeGroup group = world.group("a", G8);
    String node = group.addNode();
    live.runMinutes(2);
    world.cluster.edit(node, builder -> builder.shape(SPLIT));
    live.runMinutes(58);
    assertThat(group.target).isZero();

    world.crash();
    NodeSelector wholeGpus =
        NodeSelector.allOf(
            List.of(
                new LabelRequirement(
                    "nodekeel.io/mig",
                    LabelRequirement.Operator.DOES_NOT_EXIST,
                    ImmutableSet.of())));
    world.pend(1, gpus(8).withSelector(wholeGpus));

    assertThat(live.minutesUntilAllRun(60)).isLessThanOrEqualTo(5);
  }

  static Stream<NodeShape> oddNodes() {
    return Stream.of(
        SPLIT,
        node(48, 1000, 8),
        node(96, 950, 8),
        node(96, 1000, 7),
        node(96, 1000, 32),
        G8.toBuilder().maxPods(8).build(),
        G8.toBuilder().gpuResource(GpuRequest.DRA).build(),
        labelled(G8, NodeLabels.ZONE, "elsewhere"));
  }

  @ParameterizedTest
  @MethodSource("oddNodes")
  void oneOddNodeAmongSoundOnesTeachesNothing(NodeShape odd) {
    NodeShape sound = labelled(G8, NodeLabels.ZONE, "here");
    FakeGroup group = world.group("a", sound);
    group.addNode();
    world.now = world.now.plusSeconds(3600);
    group.addNode(odd);
    world.now = world.now.plusSeconds(3600);

    assertThat(template()).isEqualTo(sound);
  }

  @Test
  void twoBadMachinesOfOnePurchaseTeachNothing() {
    FakeGroup group = world.group("a", G8);
    live.realShape =
        (name, age) -> Optional.of(Set.of("a-7", "a-8").contains(name) ? node(96, 1000, 7) : G8);
    world.pend(8, gpus(8));

    assertThat(live.minutesUntilAllRun(60)).isLessThan(30);
    live.runMinutes(15);
    assertThat(group.instances).hasSize(8).doesNotContainKeys("a-7", "a-8");
  }

  @Test
  void aChangedImageIsLearnedFromTwoNodesWhateverTheOldOnesShow() {
    FakeGroup group = world.group("a", WITH_RDMA);
    List<String> old =
        IntStream.range(0, 6).mapToObj(i -> group.addNode(pod("busy-" + i, RDMA_POD))).toList();
    live.runMinutes(60);
    live.realShape = (name, age) -> Optional.of(old.contains(name) ? WITH_RDMA : G8);
    world.pend(1, RDMA_POD);

    live.runMinutes(150);

    assertThat(live.bought()).isEqualTo(2);
  }

  static Stream<Arguments> changedImages() {
    NodeShape before = labelled(G8, "nvidia.com/cuda.driver.major", "550");
    return Stream.of(
        Arguments.of(
            before,
            labelled(G8, "nvidia.com/cuda.driver.major", "570"),
            selecting(gpus(8), "nvidia.com/cuda.driver.major", "550")),
        Arguments.of(G8, G8.toBuilder().gpuResource(GpuRequest.DRA).build(), gpus(8)),
        Arguments.of(G8, node(95, 1000, 8), cpus(96)),
        Arguments.of(G8, node(48, 1000, 8), cpus(96)));
  }

  @ParameterizedTest
  @MethodSource("changedImages")
  void aChangeThatShowsAtOnceCostsThreeNodesAtMost(
      NodeShape before, NodeShape after, PodShape pod) {
    FakeGroup group = world.group("a", G8).bounds(0, 50);
    List<String> old = IntStream.range(0, 6).mapToObj(i -> group.addNode(before)).toList();
    old.forEach(node -> world.cluster.bind(node, pod("on-" + node, pod)));
    live.runMinutes(60);
    live.realShape = (name, age) -> Optional.of(old.contains(name) ? before : after);
    world.pend(1, pod);

    live.runMinutes(150);

    assertThat(live.bought()).isBetween(2, 3);
  }

  @Test
  void nodesThatAllHaveFewerGpusThanDeclaredStayHealthy() {
    FakeGroup group = world.group("a", G8);
    IntStream.range(0, 3)
        .forEach(i -> world.cluster.bind(group.addNode(G4), pod("busy-" + i, gpus(4))));
    world.now = world.now.plusSeconds(3600);
    assertThat(world.plan().keptNodes().values())
        .extracting(Reason::code)
        .containsOnly(Reason.Code.WELL_USED);

    world.runMinutes(48 * 60);

    assertThat(world.cluster.writes).isEmpty();
    assertThat(group.resizes).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {45, 600})
  void case25ALabelThatComesLate(int seconds) {
    NodeShape zonal = labelled(C16, NodeLabels.ZONE, "z2");
    world.group("a", zonal);
    live.realShape =
        (name, age) ->
            Optional.of(
                age.toSeconds() < seconds ? zonal : labelled(zonal, "topology.gke.io/zone", "z2"));
    world.pend(
        1,
        cpus(1)
            .withSelector(
                NodeSelector.anyOf(
                    List.of(
                        List.of(LabelRequirement.in("topology.gke.io/zone", "z2")),
                        List.of(
                            LabelRequirement.in(NodeLabels.ZONE, "z2"),
                            new LabelRequirement(
                                NodeLabels.NAME,
                                LabelRequirement.Operator.DOES_NOT_EXIST,
                                ImmutableSet.of()))))));

    assertThat(live.minutesUntilAllRun(60)).isLessThanOrEqualTo(5 + seconds / 60);
    assertThat(live.bought()).isOne();
  }

  @Test
  void aDeclaredLabelIsAwaitedThoughOtherPodsHaveLanded() {
    NodeShape promised = labelled(C16, "driver", "ready");
    world.group("a", promised);
    live.realShape = (name, age) -> Optional.of(age.toMinutes() < 8 ? C16 : promised);
    world.pend(1, cpus(1));
    world.pend(1, selecting(cpus(1), "driver", "ready"));

    assertThat(live.minutesUntilAllRun(60)).isEqualTo(12);
    assertThat(live.bought()).isOne();
  }

  @Test
  void aLabelThatOneNodeLackedIsExpectedAgainOnceNoPodHasPaidForThat() {
    NodeShape promised = labelled(C16, "disk", "ssd");
    world.cluster.bind(world.group("a", promised).addNode(C16), pod("busy", cpus(16)));
    world.runMinutes(20);
    assertThat(template()).isEqualTo(C16);

    world.runMinutes(45);

    assertThat(template()).isEqualTo(promised);
  }

  @ParameterizedTest
  @CsvSource({
    "kubernetes.io/os, linux, 1",
    "beta.kubernetes.io/os, linux, 1",
    "kubernetes.io/arch, amd64, 1",
    "kubernetes.io/os, windows, 0",
    "kubernetes.io/arch, arm64, 0"
  })
  void aNewNodeHasTheLabelsThatEveryKubeletSets(String key, String value, int nodes) {
    world.group("a", C16);
    world.pend(1, selecting(cpus(1), key, value));

    assertThat(world.increases().getOrDefault("a", 0)).isEqualTo(nodes);
  }

  @Test
  void theArchitectureIsTheDeclaredOneOrElseTheClusters() {
    world
        .group("arm", labelled(C16, "kubernetes.io/arch", "arm64"))
        .bounds(0, 1)
        .addNode(pod("busy", cpus(16)));
    world.group("a", C16).price(1);
    world.group("x86", labelled(C16, "kubernetes.io/arch", "amd64")).price(2);
    world.pend(1, selecting(cpus(1), "beta.kubernetes.io/arch", "arm64"));
    world.pend(1, selecting(cpus(1), "kubernetes.io/arch", "amd64"));

    assertThat(world.increases()).isEqualTo(Map.of("a", 1, "x86", 1));
  }

  @Test
  void aStatusTaintNeitherHoldsANewNodeNorJoinsTheTemplate() {
    world.set("group-defaults.status-taints", "example.com/degraded");
    NodeShape tainted =
        C16.toBuilder().taints(List.of(Taint.parse("example.com/degraded:NoSchedule"))).build();
    FakeGroup group = world.group("a", C16);
    group.addNode(tainted);
    world.group("untemplated", C16).withoutTemplate().addNode(tainted);

    assertThat(world.step().snapshot().nodes())
        .extracting(NodeView::phase)
        .containsOnly(NodeView.Phase.READY);
    assertThat(world.step().snapshot().groups().values())
        .extracting(view -> view.template().orElseThrow())
        .containsOnly(C16);
  }

  @Test
  void theEvidenceOfSeveralNodesSurvivesARestart() {
    FakeGroup group = world.group("a", C16);
    NodeShape real = labelled(offering(node(16, 61, 0), RDMA, 1), "team", "ml");
    group.addNode(labelled(labelled(real, "rack", "1"), "stray", "yes"));
    group.addNode(labelled(real, "rack", "2"));
    group.addNode(real);
    world.runMinutes(12);
    assertThat(world.cluster.nodes).isEmpty();

    world.crash();

    assertThat(template()).isEqualTo(real);
  }

  private NodeShape template() {
    return world.step().snapshot().groups().get("a").template().orElseThrow();
  }

  private static NodeShape offering(NodeShape node, String resource, int amount) {
    return node.toBuilder().allocatable(node.allocatable().with(resource, amount)).build();
  }

  private static PodShape asking(PodShape pod, String resource) {
    return PodShape.of(pod.requests().with(resource, 1), pod.gpus());
  }
}
