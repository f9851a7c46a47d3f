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
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.cluster.Toleration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Pods that need other pods near them, and gangs whose members need different nodes. */
class ColocationTest {
  private static final String HOST = NodeLabels.HOSTNAME;
  private static final PodShape BROKER = cpus(1).withTags(Set.of("broker"));
  private static final Taint GPU_ONLY = Taint.parse("gpu:NoSchedule");
  private static final PodShape WORKER = gpus(8).withTolerations(List.of(Toleration.exists("gpu")));

  private final World world = new World();

  @ParameterizedTest
  @CsvSource({"0, 0", "5, 0", "0, 5"})
  void aPodGetsTheNodeThatItsFollowerNeeds(int brokerPriority, int followerPriority) {
    world.group("cpu", C16).price(1);
    world.group("gpu", G8).price(24);
    world.pend(1, near(gpus(8), "broker", HOST), pod -> pod.priority(followerPriority));
    world.pend(1, BROKER, pod -> pod.priority(brokerPriority));

    assertThat(world.increases()).isEqualTo(Map.of("gpu", 1));
  }

  @Test
  void onlyAsManyLeadersAsAreNeededGetADearNode() {
    world.group("cpu", C16).price(1);
    world.group("gpu", G8).price(24);
    world.pend(3, cpus(90).withTags(Set.of("broker")));
    world.pend(2, near(gpus(8), "broker", HOST));
    world.group("large", node(96, 128, 0)).price(4);

    assertThat(world.increases()).isEqualTo(Map.of("gpu", 2, "large", 1));
    assertThat(world.plan().assignments()).hasSize(5);
  }

  @Test
  void aChainOfFollowersCounts() {
    world.group("cpu", C16).price(1);
    world.group("gpu", G8).price(24);
    world.pend(1, BROKER);
    world.pend(1, near(cpus(1).withTags(Set.of("cache")), "broker", HOST));
    world.pend(1, near(gpus(8), "cache", HOST));

    assertThat(world.increases()).isEqualTo(Map.of("gpu", 1));
  }

  @Test
  void replicasThatMustShareANodeGetOneThatHoldsThemAll() {
    world.group("small", G4).price(4);
    world.group("large", G8).price(24);
    world.pend(4, near(gpus(2).withTags(Set.of("ring")), "ring", HOST));

    assertThat(world.increases()).isEqualTo(Map.of("large", 1));
  }

  @Test
  void aPodGoesToTheZoneThatItsFollowerNeeds() {
    world.group("cpu-1", labelled(C16, NodeLabels.ZONE, "1")).price(1);
    world.group("cpu-2", labelled(C16, NodeLabels.ZONE, "2")).price(2);
    world.group("gpu-2", tainted(labelled(G8, NodeLabels.ZONE, "2"))).price(24);
    world.pend(1, BROKER);
    world.pend(1, near(WORKER, "broker", NodeLabels.ZONE));

    assertThat(world.increases()).isEqualTo(Map.of("cpu-2", 1, "gpu-2", 1));
  }

  @Test
  void noRoomIsBoughtForAFollowerThatItsQueueHoldsBack() {
    world.group("cpu", C16).price(1);
    world.group("gpu", G8).price(24);
    world.cluster.queues.add(Queue.named("team").withLimit(Quota.ofGpus(0)));
    world.pend(1, BROKER);
    world.pend(1, near(gpus(8), "broker", HOST), pod -> pod.queue("team"));

    assertThat(world.increases()).isEqualTo(Map.of("cpu", 1));
  }

  @Test
  void aNewNodeBringsTheDaemonSetsPodThatAnotherMustBeNear() {
    world.group("plain", G1).price(1);
    FakeGroup cached = world.group("cached", labelled(G1, "cache", "yes")).price(2);
    world.cluster.daemons.add(selecting(cpus(1), "cache", "yes").withTags(Set.of("cache")));
    world.pend(2, near(gpus(1), "cache", HOST));
    assertThat(world.increases()).isEqualTo(Map.of("cached", 2));

    world.runMinutes(3);
    cached.addNode();
    cached.addNode();
    world.runMinutes(2);

    assertThat(cached.target).as("while the DaemonSet's pods are yet to come").isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noNodeIsBoughtWhoseDaemonSetAndThePodRepelEachOther(boolean ruleIsTheDaemons) {
    world.group("cached", labelled(G1, "cache", "yes")).price(1);
    world.group("plain", G1).price(2);
    List<NeighborRule> apart = List.of(new NeighborRule.Apart("other", HOST));
    PodShape daemon = selecting(cpus(1), "cache", "yes");
    world.cluster.daemons.add(
        ruleIsTheDaemons ? daemon.withNeighborRules(apart) : daemon.withTags(Set.of("other")));
    world.pend(
        1, ruleIsTheDaemons ? gpus(1).withTags(Set.of("other")) : gpus(1).withNeighborRules(apart));

    assertThat(world.increases()).isEqualTo(Map.of("plain", 1));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aGangsLauncherSharesItsZoneAndNotItsFabric(boolean launcherRuns) {
    world.group("cpu-far", labelled(C16, NodeLabels.ZONE, "far")).price(0.5);
    FakeGroup cpu = world.group("cpu", labelled(C16, NodeLabels.ZONE, "z")).price(1);
    world.group("small-fabric", onFabric("one")).bounds(0, 1).price(10);
    world.group("large-fabric", onFabric("two")).price(24);
    Gang gang = Gang.builder("mpi").requiredSet("launcher", 1).requiredSet("worker", 2).build();
    if (launcherRuns) {
      cpu.addNode(pod("launcher", cpus(1)).gang(gang, "launcher"));
    } else {
      world.pend(1, cpus(1), pod -> pod.gang(gang, "launcher"));
    }
    world.pend(3, WORKER, pod -> pod.gang(gang, "worker"));

    assertThat(world.increases())
        .isEqualTo(launcherRuns ? Map.of("large-fabric", 3) : Map.of("cpu", 1, "large-fabric", 3));
  }

  @Test
  void aFurtherMemberWithoutGpusNeedsNoFabric() {
    world.group("cpu", labelled(C16, NodeLabels.ZONE, "z"));
    Gang gang = Gang.of("ray", 2);
    FakeGroup gpu = world.group("gpu", onFabric("one"));
    gpu.addNode(pod("first", WORKER).gang(gang));
    gpu.addNode(pod("second", WORKER).gang(gang));
    world.pendGang(gang, 1, cpus(1));

    assertThat(world.increases()).isEqualTo(Map.of("cpu", 1));
  }

  private static NodeShape onFabric(String fabric) {
    return tainted(labelled(labelled(G8, NodeLabels.ZONE, "z"), NodeLabels.GPU_FABRIC, fabric));
  }

  private static NodeShape tainted(NodeShape node) {
    return node.toBuilder().taints(List.of(GPU_ONLY)).build();
  }

  private static PodShape near(PodShape pod, String tag, String key) {
    return pod.withNeighborRules(List.of(new NeighborRule.Near(tag, key)));
  }
}
