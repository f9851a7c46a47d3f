package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G4;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.Shapes.selecting;
import static io.nodekeel.engine.Shapes.using;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.HostPort;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.policy.Reason;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What a new node is expected to offer: the provider's word, the user's, and what real nodes show.
 */
class TemplatesTest {
  private final World world = new World();

  @Test
  void settingsOverrideTheProvider() {
    world.set(
        "groups.a.template",
        Map.of(
            "cpus",
            "15.5",
            "memory",
            "61Gi",
            "gpus",
            2,
            "gpu-memory-mib",
            24000,
            "gpu-resource",
            "amd.com/gpu",
            "max-pods",
            30,
            "resources",
            List.of("rdma/hca=4"),
            "labels",
            List.of("team=ml"),
            "taints",
            List.of("gpu:NoSchedule")));
    world.group("a", labelled(C16, "disk", "ssd"));

    assertThat(template())
        .isEqualTo(
            NodeShape.builder(Resources.ofMib(15_500, 61 << 10).with("rdma/hca", 4))
                .gpus(2)
                .gpuMemoryMib(24000)
                .gpuResource("amd.com/gpu")
                .maxPods(30)
                .label("disk", "ssd")
                .label("team", "ml")
                .taints(List.of(Taint.parse("gpu:NoSchedule")))
                .build());
  }

  @Test
  void settingsAloneLetAGroupGrowFromZero() {
    world
        .set("groups.a.template.cpus", 16)
        .set("groups.a.template.memory", "64Gi")
        .group("a", C16)
        .withoutTemplate();
    world.pend(2, cpus(16));

    assertThat(world.increases()).isEqualTo(Map.of("a", 2));
  }

  @ParameterizedTest
  @CsvSource({
    "memory, 64",
    "memory, 1.5Gi",
    "cpus, 0",
    "cpus, 1e9",
    "gpus, -1",
    "resources, cpu=4",
    "resources, disk",
    "labels, team",
    "taints, gpu"
  })
  void aBadTemplateSettingIsRefused(String key, String value) {
    world.set("groups.a.template." + key, value);

    assertThatThrownBy(world::autoscaler)
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("template." + key + "' must be");
  }

  @Test
  void gpusAreOfferedOnlyUnderTheirOwnResource() {
    world.group("nvidia", G1).price(1);
    world.group("amd", G1.toBuilder().gpuResource("amd.com/gpu").build()).price(2);
    world.pend(1, using(GpuRequest.whole(1).ofResource("amd.com/gpu")));

    assertThat(world.increases()).isEqualTo(Map.of("amd", 1));
  }

  @Test
  void daemonSetsThatWouldRunThereAreTakenOffFromZero() {
    world.group("a", C16);
    List<HostPort> port = List.of(new HostPort("TCP", HostPort.ANY_ADDRESS, 9100));
    world.cluster.daemons.addAll(
        List.of(cpus(2).withHostPorts(port), selecting(cpus(8), "gpu", "yes")));
    world.pend(2, cpus(7));
    String clashing = world.pend(1, cpus(1).withHostPorts(port));
    String tooLarge = world.pend(1, cpus(15));

    assertThat(world.increases()).isEqualTo(Map.of("a", 1));
    assertReason(world.whyWaiting(clashing), Reason.Code.NO_GROUP_FITS, "host port 9100");
    assertReason(world.whyWaiting(tooLarge), Reason.Code.NO_GROUP_FITS, "CPU", "DaemonSets");
  }

  @Test
  void aDaemonSetCountsOnceAndStopsCountingWhenItIsDeleted() {
    world.cluster.daemons.add(cpus(2));
    world
        .group("a", C16)
        .addNode(
            pod("daemon", cpus(2)).mobility(Pod.Mobility.NODE_BOUND),
            pod("static", cpus(1)).mobility(Pod.Mobility.NODE_BOUND));
    world.runMinutes(11);
    assertThat(world.cluster.nodes).isEmpty();
    assertThat(template().allocatable().cpuMillis()).isEqualTo(13_000);

    world.cluster.daemons.clear();

    assertThat(template().allocatable().cpuMillis()).isEqualTo(15_000);
  }

  @Test
  void labelsAreLearnedIfWellKnownOrIfSeveralNodesAgree() {
    FakeGroup group = world.group("a", C16);
    NodeShape real = labelled(labelled(C16, "kubernetes.io/arch", "arm64"), "team", "ml");
    group.addNode(labelled(real, "rack", "1"));
    assertThat(template().labels()).containsOnlyKeys("kubernetes.io/arch");

    group.addNode(labelled(real, "rack", "2"));
    world.runMinutes(2);

    assertThat(template().labels()).containsOnlyKeys("kubernetes.io/arch", "team");
  }

  @Test
  void aLabelThatComesAMomentLateCostsNothing() {
    NodeShape promised = labelled(G1, "nvidia.com/gpu.product", "H100");
    FakeGroup a = world.group("a", promised).price(1);
    FakeGroup b = world.group("b", promised).price(2);
    world.pend(1, selecting(gpus(1), "nvidia.com/gpu.product", "H100"));
    world.runMinutes(3);
    String node = a.addNode(G1);
    world.runSeconds(60);
    world.cluster.edit(node, builder -> builder.shape(promised));
    world.runMinutes(2);

    assertThat(List.of(a.target, b.target)).containsExactly(1, 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"startup-taint.cluster-autoscaler.kubernetes.io/cni", "cilium/not-ready"})
  void aStartupTaintNeitherRulesTheGroupOutNorBuysTwice(String key) {
    NodeShape tainted = C16.toBuilder().taints(List.of(Taint.parse(key + ":NoExecute"))).build();
    FakeGroup group =
        world.set("group-defaults.startup-taints", "cilium/not-ready").group("a", tainted);
    String pod = world.pend(1, cpus(1));
    world.runMinutes(3);
    group.addNode();
    world.runMinutes(10);

    assertThat(group.target).isEqualTo(1);
    assertReason(world.whyWaiting(pod), Reason.Code.NODE_ON_ITS_WAY);
  }

  @Test
  void whatWasLearnedSurvivesARestartUntilTheTemplateChanges() {
    NodeShape real =
        NodeShape.builder(Resources.ofMib(15_000, 60_000).with("a b", 7))
            .gpus(2)
            .gpuMemoryMib(81_500)
            .gpuResource(GpuRequest.DRA)
            .label(NodeLabels.ZONE, "")
            .taints(List.of(Taint.parse("gpu=yes:NoSchedule")))
            .build();
    world.group("a", C16).withoutTemplate().addNode(real);
    world.runMinutes(12);
    assertThat(world.cluster.nodes).isEmpty();

    world.crash();
    assertThat(template()).isEqualTo(real);

    world.crash();
    world.set("groups.a.template.cpus", 16).set("groups.a.template.memory", "64Gi");
    assertThat(template()).isEqualTo(C16);
  }

  @Test
  void aTaintThatRealNodesKeepCostsOneNode() {
    FakeGroup group = world.group("a", C16);
    String pod = world.pend(1, cpus(1));
    world.runMinutes(3);
    group.addNode(C16.toBuilder().taints(List.of(Taint.parse("dedicated=x:NoSchedule"))).build());

    world.runMinutes(90);

    assertThat(group.resizes).hasSize(1);
    assertReason(world.whyWaiting(pod), Reason.Code.NO_GROUP_FITS, "untolerated taint dedicated");
  }

  @Test
  void gpusThatNoRealNodeHasCostTwoNodes() {
    FakeGroup group = world.group("a", G4);
    String pod = world.pend(1, gpus(4));
    for (int minute = 0; minute < 180; minute++) {
      world.runMinutes(1);
      if (group.target > group.instances.size()) {
        group.addNode(G1);
      }
    }

    assertThat(group.resizes).hasSize(2);
    assertReason(world.whyWaiting(pod), Reason.Code.NO_GROUP_FITS, "too little GPU");
  }

  @Test
  void afterARestartAnOldNodeDoesNotUndoAChangeOfTheTemplate() {
    world.group("a", C16).addNode(pod("busy", cpus(16)));
    world.runMinutes(20);

    world.crash();
    world.set("groups.a.template.labels", "team=ml");

    assertThat(template().labels()).containsEntry("team", "ml");
  }

  private NodeShape template() {
    return world.step().snapshot().groups().get("a").template().orElseThrow();
  }
}
