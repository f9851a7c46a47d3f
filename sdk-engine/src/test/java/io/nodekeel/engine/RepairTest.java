package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.NodeCondition;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.ConditionRule;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Nodes that are ready and have a bad condition. */
class RepairTest {
  private final World world = new World().set("group-defaults.repair.enabled", true);
  private final LivingWorld living = new LivingWorld(world);
  private final FakeGroup group =
      world
          .group("a", G8)
          .with(
              state ->
                  state.repairConditions(
                      List.of(ConditionRule.of("GpuError", "True", Duration.ofMinutes(5)))));

  @Test
  void permanentDiskPressureInAGroupAtItsMinimumIsRepaired() {
    String node = group.bounds(1, 2).addNode();
    give(node, NodeCondition.of("DiskPressure", "True", world.now));
    living.runMinutes(29);
    assertThat(group.resizes).isEmpty();

    living.runMinutes(6);

    assertThat(group.instances).containsOnlyKeys("a-2");
    assertThat(world.codes(Decision.Kind.DELETE)).containsExactly(Reason.Code.NODE_CONDITION);
  }

  @Test
  void itIsOffByDefault() {
    world.set("group-defaults.repair.enabled", false);
    give(busyNode(), NodeCondition.of("GpuError", "True", Instant.EPOCH));

    living.runMinutes(10);

    assertThat(world.cluster.writes).isEmpty();
  }

  @Test
  void aConditionThatComesAndGoesIsTolerated() {
    String node = busyNode();
    for (String status : List.of("True", "False", "True", "False")) {
      give(node, NodeCondition.of("GpuError", status));
      living.runMinutes(4);
    }
    assertThat(world.cluster.writes).isEmpty();

    give(node, NodeCondition.of("GpuError", "True"));
    living.runMinutes(10);

    assertThat(group.instances).containsOnlyKeys("a-2");
  }

  @Test
  void aFreezeThatDoesNotNameRepairLetsItGoOn() {
    world.set("group-defaults.disruption-budgets", "0");
    give(busyNode(), NodeCondition.of("GpuError", "True", Instant.EPOCH));

    living.runMinutes(5);

    assertThat(group.instances).containsOnlyKeys("a-2");
  }

  @Test
  void aConditionThatManyNodesShareStopsIt() {
    List<String> nodes = Stream.generate(this::busyNode).limit(4).toList();
    nodes.forEach(node -> give(node, NodeCondition.of("GpuError", "True", world.now)));

    living.runMinutes(20);

    assertThat(world.cluster.writes).isEmpty();
    assertReason(
        world.whyKept(nodes.get(0)), Reason.Code.NODE_UNHEALTHY, "GpuError=True", "4 of the 4");
  }

  @Test
  void aConditionThatEachNewNodeHasStopsItAfterThree() {
    group.bounds(1, 2).addNode();
    Set<String> given = new HashSet<>();

    for (int minute = 0; minute < 90; minute++) {
      for (String node : List.copyOf(world.cluster.nodes.keySet())) {
        if (given.add(node)) {
          world.cluster.edit(node, builder -> builder.createdAt(world.now));
          give(node, NodeCondition.of("GpuError", "True", world.now));
        }
      }
      living.runMinutes(1);
    }

    assertThat(group.instances).containsOnlyKeys("a-4");
    assertReason(world.whyKept("a-4"), Reason.Code.NODE_UNHEALTHY, "3 new nodes of group a");
  }

  @Test
  void aProtectedJobHoldsABrokenNodeUntilTheRepairDeadline() {
    world
        .set("group-defaults.repair.deadline", "20m")
        .set("group-defaults.rotation.deadline", "1m");
    give(
        group.addNode(pod("job", gpus(8)).protectedBecause("it says so")),
        NodeCondition.of("GpuError", "True", Instant.EPOCH));
    living.runMinutes(19);
    assertThat(living.tainted(Taint.CLOSED)).containsExactly("a-1");

    living.runMinutes(6);

    assertThat(living.evictions).containsExactly("job");
    assertThat(group.instances).containsOnlyKeys("a-2");
  }

  @Test
  void aDeadNodeInAGroupOfFixedSizeIsReplacedWithPermission() {
    world.set("group-defaults.replace-at-maximum", true);
    String node = group.bounds(1, 1).addNode();
    world.step();
    world.cluster.edit(node, builder -> builder.ready(false));

    living.runMinutes(15);

    assertThat(group.instances).containsOnlyKeys("a-2");
  }

  @Test
  void soIsAnInstanceThatNeverRegisters() {
    world.set("group-defaults.replace-at-maximum", true);
    String failed = group.bounds(1, 1).addInstance();
    world.runMinutes(16);
    assertThat(group.instances).doesNotContainKey(failed);

    living.runMinutes(15);

    assertThat(group.instances).containsOnlyKeys("a-2");
  }

  @Test
  void soIsOneThatHoldsTheLastRoomUnderAClusterLimit() {
    world.set("group-defaults.replace-at-maximum", true).set("limits.max-nodes", 1);
    group.bounds(1, 5).addInstance();

    living.runMinutes(35);

    assertThat(group.instances).containsOnlyKeys("a-2");
  }

  @Test
  void aClosedNodeThatIsShortOfGpusAndCannotBeReplacedIsReopened() {
    String node = group.bounds(1, 1).addNode();
    living.runMinutes(20);
    world.cluster.edit(node, builder -> builder.shape(G8.toBuilder().gpus(4).build()));
    world.cluster.replaceTaints(node, Taint.OWN_KEY, Stream.of(Taint.CLOSED));
    world.pend(1, gpus(1));

    living.runMinutes(20);

    assertThat(world.cluster.pending).isEmpty();
    assertThat(group.instances).containsOnlyKeys(node);
  }

  private String busyNode() {
    return group.addNode(pod("web-" + group.target, gpus(8)));
  }

  private void give(String node, NodeCondition condition) {
    world.cluster.edit(node, builder -> builder.conditions(List.of(condition)));
  }
}
