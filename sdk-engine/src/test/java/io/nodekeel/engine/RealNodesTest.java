package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.node;
import static io.nodekeel.engine.Shapes.pod;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nodes that are not what their group's template promised. */
class RealNodesTest {
  private static final Taint STARTUP = Taint.parse("network/not-ready:NoSchedule");

  private final World world = new World();

  @Test
  void daemonSetsThatStartLaterAreTakenOffTheTemplate() {
    String node = world.group("a", C16).addNode(pod("busy", cpus(14)));
    world.step();
    world.cluster.bind(node, pod("daemon", cpus(2)).mobility(Pod.Mobility.NODE_BOUND));
    world.pend(2, cpus(8));

    assertThat(world.increases()).isEqualTo(Map.of("a", 2));
  }

  @Test
  void aStrayLabelOrTaintOnOneNodeDoesNotStandForTheGroup() {
    FakeGroup group = world.group("a", C16);
    String node = group.addNode(pod("busy", cpus(16)));
    world.cluster.edit(
        node,
        builder ->
            builder.shape(
                labelled(C16, "stray", "yes").toBuilder().taints(List.of(STARTUP)).build()));

    assertThat(world.step().snapshot().groups().get("a").template()).contains(C16);
  }

  @Test
  void aNewNodeWithATaintThatTheTemplateLacksIsOnItsWayUntilTheTimeout() {
    FakeGroup group = world.group("a", G8);
    world.pend(1, gpus(8));
    world.runMinutes(3);

    group.addNode(G8.toBuilder().taints(List.of(STARTUP)).build());
    world.runMinutes(16);

    assertThat(group.resizes).hasSize(1);
    assertThat(world.decisions(Decision.Kind.BACK_OFF))
        .singleElement()
        .asString()
        .contains("network/not-ready");
  }

  @Test
  void aGroupWithoutATemplateLearnsOfGpusThatAppearLate() {
    FakeGroup group = world.group("a", G8).withoutTemplate();
    String node = group.addNode(node(96, 1000, 0));
    world.step();
    world.cluster.edit(node, builder -> builder.shape(G8));
    world.pend(2, gpus(8));

    assertThat(world.increases()).isEqualTo(Map.of("a", 1));
  }

  @Test
  void aGangIsNotBoughtAgainWhenItsNodesTurnOutToHaveAZone() {
    FakeGroup group = world.group("a", G8);
    world.pendGang(Gang.of("train", 4), 4, gpus(8));
    world.runMinutes(3);

    for (int i = 0; i < 4; i++) {
      String instance = group.addInstance();
      world.runSeconds(15);
      group.register(instance);
      world.cluster.edit(instance, builder -> builder.shape(labelled(G8, NodeLabels.ZONE, "z")));
    }
    world.runSeconds(15);

    assertThat(group.target).isEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "cloud:///a-1"})
  void anInstanceIsNotDeletedWhileANodeOfNoKnownInstanceCouldBeIt(String providerId) {
    FakeGroup group = world.group("a", G8);
    group.addInstance();
    world.cluster.nodes.put(
        "busy",
        Node.builder("busy", providerId, G8).pods(List.of(pod("x", gpus(8)).build())).build());

    world.runMinutes(60);

    assertThat(group.deletions).isEmpty();
    assertThat(world.decisions(Decision.Kind.FAILURE))
        .singleElement()
        .asString()
        .contains("a-1", "node busy", "provider ID");
  }

  @Test
  void olderNodesOfNoGroupDoNotSaveAnInstanceThatNeverRegisters() {
    FakeGroup group = world.group("a", G8);
    world.cluster.nodes.put("control-plane", Node.builder("control-plane", "", C16).build());
    world.pend(1, gpus(8));
    world.runSeconds(5);
    group.addInstance();

    world.runMinutes(16);

    assertThat(group.instances).isEmpty();
  }

  @Test
  void podsThatCannotEndOnADeadNodeDoNotKeepIt() {
    FakeGroup group = world.group("a", G8);
    String node = group.addNode(pod("stuck", gpus(8)).mobility(Pod.Mobility.TERMINATING));
    world.step();
    world.cluster.edit(node, builder -> builder.ready(false));

    world.runMinutes(11);

    assertThat(group.target).isZero();
  }
}
