package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.node;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every removal waits for its replacement, and every replacement for its removal's turn. */
class ReplacementTurnsTest {
  private static final String DEVICE = "rdma/fabric";

  private final World world = new World();
  private final LiveWorld live = new LiveWorld(world);
  private final List<String> sick = new ArrayList<>();

  @Test
  void aSickNodeIsDrainedOnlyOnceTheNodeOnItsWayIsReady() {
    FakeGroup group = world.group("a", G8);
    String node = addSickNode(group, "serving");
    group.target++;
    live.isDead = any -> world.now.isBefore(World.START.plusSeconds(9 * 60));
    world.set("group-defaults.unhealthy-time", "1m");
    loseGpus();

    live.runMinutes(11);
    assertThat(live.restarted).isEmpty();
    assertReason(world.whyKept(node), Reason.Code.NODE_ON_ITS_WAY, "its replacement");

    live.runMinutes(3);
    assertThat(live.restarted).containsExactly("serving");
    assertThat(world.cluster.pending).isEmpty();
    assertThat(world.cluster.nodes).hasSize(1).doesNotContainKey(node);
    assertThat(live.bought()).isZero();
  }

  @Test
  void aRestartDoesNotDrainASickNodeBeforeItsReplacement() {
    addSickNode(world.group("a", G8), "serving");
    loseGpus();
    live.isDead = any -> true;
    live.runMinutes(11);
    assertThat(live.bought()).isOne();

    world.crash();
    live.runMinutes(13);

    assertThat(live.restarted).isEmpty();
    assertThat(live.bought()).isOne();
    assertThat(world.decisions(Decision.Kind.WITHDRAW)).isEmpty();
  }

  @Test
  void nothingIsBoughtForASickNodeThatWaitsForTheBudget() {
    FakeGroup group = world.group("a", G8);
    IntStream.range(0, 3).forEach(i -> addSickNode(group, "p" + i));
    loseGpus();

    live.runMinutes(12);
    assertThat(live.bought()).isOne();

    live.runMinutes(20);
    assertThat(live.bought()).isEqualTo(3);
    assertThat(live.restarted).containsExactlyInAnyOrder("p0", "p1", "p2");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 8})
  void eachReplacementIsBoughtWhenItsTurnComes(int budget) {
    world.set("group-defaults.disruption-budget", budget);
    FakeGroup dear = dearNodes(8, gpus(1));
    FakeGroup cheap = world.group("cheap", G1).price(0.4);

    for (int minute = 0; minute < 120; minute++) {
      live.runMinutes(1);
      assertThat(dear.target + cheap.target).isLessThanOrEqualTo(8 + budget);
    }

    assertThat(List.of(dear.target, cheap.target, live.bought())).containsExactly(0, 8, 8);
    assertThat(live.restarted).hasSize(8).doesNotHaveDuplicates();
  }

  @Test
  void nodesThatShareAReplacementFollowEachOtherOntoIt() {
    FakeGroup dear = dearNodes(8, gpus(1));
    FakeGroup large = world.group("large", node(48, 400, 4)).price(2);

    live.runMinutes(180);

    assertThat(List.of(dear.target, large.target, live.bought())).containsExactly(0, 2, 2);
    assertThat(live.restarted).hasSize(8).doesNotHaveDuplicates();
  }

  @Test
  void aReplacementIsGivenTimeForADeviceThatThePodsNeed() {
    NodeShape withDevice = G1.toBuilder().allocatable(G1.allocatable().with(DEVICE, 1)).build();
    world
        .group("dear", withDevice)
        .price(1.11)
        .addNode(
            pod(
                "serving",
                PodShape.of(Resources.ofMib(1000, 1024).with(DEVICE, 1), GpuRequest.whole(1))));
    world.group("cheap", withDevice).price(0.4);
    live.realShape =
        (name, age) ->
            Optional.of(name.startsWith("cheap") && age.toMinutes() < 5 ? G1 : withDevice);

    live.runMinutes(120);

    assertThat(live.bought()).isOne();
    assertThat(world.cluster.nodes).containsOnlyKeys("cheap-1");
    assertThat(world.decisions(Decision.Kind.RELEASE)).isEmpty();
  }

  @Test
  void aPolicyThatDropsARemovalBuysNoReplacement() {
    dearNodes(8, gpus(1));
    world.group("cheap", G1).price(0.4);
    addSickNode(world.group("a", G8).price(20), "serving");
    world.policy = dropping(any -> true);
    loseGpus();

    live.runMinutes(240);

    assertThat(live.bought()).isZero();
  }

  @Test
  void theGrowthOfOtherRemovalsAndOfPendingPodsStays() {
    world.set("group-defaults.disruption-budget", 2).set("group-defaults.unhealthy-time", "1s");
    FakeGroup group = world.group("a", G8);
    String spared = addSickNode(group, "first");
    String replaced = addSickNode(group, "second");

    IntStream.range(0, 3).forEach(i -> group.addNode(pod("full" + i, gpus(8))));
    world.policy = dropping(spared::equals);
    loseGpus();
    world.step();
    world.now = world.now.plusSeconds(1);
    world.pend(1, gpus(8));

    ScalingPlan plan = world.plan();

    assertThat(World.increases(plan)).isEqualTo(Map.of("a", 2));
    assertThat(Iterables.filter(plan.actions(), Action.Remove.class))
        .extracting(Action.Remove::nodeName)
        .containsExactly(replaced);
  }

  private FakeGroup dearNodes(int count, PodShape shape) {
    FakeGroup dear = world.group("dear", G1).price(1.11);
    IntStream.range(0, count).forEach(i -> dear.addNode(pod("serve-" + i, shape)));
    return dear;
  }

  /** An old node that has lost a GPU, and still runs a pod on the others. */
  private String addSickNode(FakeGroup group, String podId) {
    String name = group.addNode(pod(podId, gpus(7)));
    world.cluster.edit(name, node -> node.createdAt(Instant.EPOCH));
    sick.add(name);
    return name;
  }

  /**
   * Lets the autoscaler see the nodes whole, and then takes a GPU from those that are to be sick.
   */
  private void loseGpus() {
    world.step();
    sick.forEach(name -> world.cluster.edit(name, node -> node.shape(node(96, 1000, 7))));
  }

  private static ScalingPolicy dropping(Predicate<String> nodeNames) {
    ScalingPolicy usual = Policies.create(Policies.DEFAULT, Settings.EMPTY);
    return (snapshot, context) -> {
      ScalingPlan plan = usual.plan(snapshot, context);
      return plan.toBuilder()
          .actions(
              plan.actions().stream()
                  .filter(
                      action ->
                          !(action instanceof Action.Remove remove
                              && nodeNames.test(remove.nodeName())))
                  .toList())
          .build();
    };
  }
}
