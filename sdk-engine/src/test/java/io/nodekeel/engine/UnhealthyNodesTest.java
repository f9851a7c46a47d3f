package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.node;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.Resize;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Nodes that stop working, one at a time and all at once. */
class UnhealthyNodesTest {
  private final World world = new World();
  private final FakeGroup group = world.group("a", G8);

  @Test
  void aNodeThatIsNotReadyIsNoRoomForPods() {
    String node = group.addNode();
    world.step();
    notReady(node);
    world.pend(1, gpus(1));

    assertThat(world.increases()).isEqualTo(Map.of("a", 1));
    assertReason(world.whyKept(node), Reason.Code.NODE_UNHEALTHY, "is not ready", "00:10:00");
  }

  @Test
  void itIsDrainedAndDeletedAfterItsTimeThoughItsPodsFitNowhere() {
    String node = group.addNode(pod("lost", gpus(8)));
    world.step();
    notReady(node);
    world.runMinutes(9);
    assertThat(world.cluster.writes).isEmpty();

    world.runMinutes(2);

    assertThat(world.cluster.writes).contains("evict lost");
    assertThat(group.instances).isEmpty();
  }

  @Test
  void aRecoveryResetsItsTime() {
    String node = group.addNode(pod("busy", gpus(8)));
    world.step();
    for (int i = 0; i < 3; i++) {
      notReady(node);
      world.runMinutes(8);
      world.cluster.edit(node, builder -> builder.ready(true));
      world.runMinutes(1);
    }

    assertThat(world.cluster.writes).isEmpty();
  }

  @Test
  void aStoppedInstanceInAGroupAtItsMinimumIsReplaced() {
    String node = group.bounds(1, 5).addNode();
    world.step();
    become(node, Instance.State.STOPPED);

    world.runMinutes(13);

    assertThat(group.instances).doesNotContainKey(node);
    assertThat(group.resizes).extracting(Resize::to).containsExactly(2);
    assertThat(group.target).isEqualTo(1);
  }

  @Test
  void nothingIsBoughtForAMinimumIfTheNodeCannotGo() {
    String node = group.bounds(1, 5).addNode(pod("job", gpus(1)).protectedBecause("it says so"));
    world.step();
    notReady(node);

    world.runMinutes(30);

    assertThat(group.resizes).isEmpty();
    assertReason(world.whyKept(node), Reason.Code.PROTECTED_POD);
  }

  @Test
  void podsOnANodeThatLostGpusMoveOnlyOnceANewOneIsReady() {
    String node = group.addNode(pod("serving", gpus(2)));
    world.step();
    world.cluster.edit(node, builder -> builder.shape(node(96, 1000, 7)));
    assertReason(world.whyKept(node), Reason.Code.NODE_UNHEALTHY, "7 of its 8 GPUs");
    world.runMinutes(13);
    assertThat(group.target).isEqualTo(2);
    assertThat(world.cluster.writes).doesNotContain("evict serving");

    String fresh = group.addNode();
    world.runMinutes(1);

    assertThat(group.instances).containsOnlyKeys(fresh);
  }

  @Test
  void gpusThatBecameMigDevicesAreNotLost() {
    String node =
        group.addNode(
            NodeShape.builder(G8.allocatable().with("nvidia.com/mig-1g.10gb", 56)).build());

    assertThat(world.step().snapshot().nodes())
        .singleElement()
        .extracting(view -> view.node().name(), NodeView::phase)
        .containsExactly(node, NodeView.Phase.READY);
  }

  @Test
  void aNodeWhoseGpusCannotBeSeenIsNotTakenForBroken() {
    String node = group.addNode(node(96, 1000, 0));
    world.cluster.edit(node, builder -> builder.gpusUnknown(true));
    world.cluster.bind(node, pod("serving", cpus(1)));

    PassResult result = world.runMinutes(60);

    assertThat(world.cluster.writes).isEmpty();
    assertThat(world.decisions(Decision.Kind.BACK_OFF)).isEmpty();
    assertThat(result.snapshot().groups().get("a").template()).contains(G8);
  }

  @Test
  void aNodeThatTheCloudRepairsIsLeftToIt() {
    String node = group.addNode();
    world.step();
    notReady(node);
    become(node, Instance.State.REPAIRING);

    world.runMinutes(60);

    assertThat(group.deletions).isEmpty();
    assertReason(world.whyKept(node), Reason.Code.NODE_NOT_READY, "repairing");
  }

  @Test
  void massUnreadinessStopsAllScalingUntilItPasses() {
    List<String> lost = loseFourOfSix();
    String pod = world.pend(3, gpus(8));
    world.runMinutes(60);
    assertThat(group.resizes).isEmpty();
    assertThat(world.cluster.writes).isEmpty();
    assertReason(world.whyWaiting(pod), Reason.Code.CLUSTER_UNHEALTHY, "4 of 6");

    world.cluster.edit(lost.get(0), builder -> builder.ready(true));
    world.runMinutes(5);

    assertThat(group.target).isEqualTo(9);
    assertThat(group.deletions).isEmpty();
    assertThat(world.codes(Decision.Kind.HALT))
        .containsExactly(Reason.Code.CLUSTER_UNHEALTHY, Reason.Code.RECOVERY);
  }

  @Test
  void aMassPreemptionThatTheCloudOwnsUpToDoesNot() {
    loseFourOfSix().forEach(node -> become(node, Instance.State.STOPPED));
    world.pend(3, gpus(8));

    world.runMinutes(2);

    assertThat(group.target).isEqualTo(9);
  }

  private List<String> loseFourOfSix() {
    List<String> nodes =
        IntStream.range(0, 6).mapToObj(i -> group.addNode(pod("busy-" + i, gpus(8)))).toList();
    world.step();
    nodes.subList(0, 4).forEach(this::notReady);
    return nodes.subList(0, 4);
  }

  private void notReady(String node) {
    world.cluster.edit(node, builder -> builder.ready(false));
  }

  private void become(String node, Instance.State state) {
    group.instances.put(node, Instance.of(node, state));
  }
}
