package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.node;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.Instance;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What happens between the decision to remove a node and its deletion. */
class RemovalTest {
  private final World world = new World().set("group-defaults.unneeded-time", "1m");
  private final FakeGroup group = world.group("a", C16).price(1);

  @ParameterizedTest
  @EnumSource(names = {"PROTECTED", "MOVABLE"})
  void aPodThatTheWatchHasNotShownYetSavesItsNode(Pod.Mobility mobility) {
    String node = group.addNode();
    world.runSeconds(59);
    world.cluster.freezeWatch();
    world.cluster.bind(node, pod("late", cpus(1)).mobility(mobility));

    world.runSeconds(10);

    assertThat(world.cluster.writes).containsExactly("taint " + node, "untaint " + node);
    assertThat(world.decisions(Decision.Kind.RELEASE))
        .singleElement()
        .asString()
        .contains("Pod late");
  }

  @Test
  void aPodThatLandsAfterTheDrainIsSeenByTheLastLook() {
    String node = group.addNode();
    world.runSeconds(61);
    world.cluster.freezeWatch();
    group.onRefresh =
        () ->
            world.cluster.edit(
                node, builder -> builder.pods(List.of(pod("tolerant", cpus(1)).build())));

    world.runSeconds(10);

    assertThat(group.deletions).isEmpty();
    assertThat(world.cluster.taints(node)).isEmpty();
  }

  @Test
  void anOperatorWhoRemovesOurTaintKeepsTheNode() {
    String node = group.addNode();
    world.runSeconds(61);
    world.cluster.replaceTaints(node, Taint.OWN_KEY, Stream.of());

    world.runSeconds(10);

    assertThat(group.deletions).isEmpty();
  }

  @Test
  void aBlockedEvictionIsRetriedUntilItIsAllowed() {
    String node = nodeWithBlockedPod();
    world.runMinutes(5);
    assertThat(world.cluster.taints(node)).containsExactly(Taint.REMOVING);

    world.cluster.unevictable.clear();
    world.runSeconds(25);

    assertThat(group.instances).isEmpty();
  }

  @Test
  void aDrainThatTimesOutReleasesTheNodeAndRests() {
    String node = nodeWithBlockedPod();

    world.runMinutes(12);

    assertThat(world.cluster.taints(node)).isEmpty();
    assertThat(world.codes(Decision.Kind.RELEASE))
        .containsExactly(Reason.Code.POD_DISRUPTION_BUDGET);
    assertReason(world.whyKept(node), Reason.Code.COOLING_DOWN);
  }

  @Test
  void waitsForPodsThatAreShuttingDown() {
    String node = group.addNode(pod("ending", cpus(1)).mobility(Pod.Mobility.TERMINATING));
    world.runMinutes(3);
    assertThat(group.deletions).isEmpty();

    world.cluster.edit(node, builder -> builder.pods(List.of()));
    world.runSeconds(1);

    assertThat(group.instances).isEmpty();
  }

  @Test
  void aTaintedNodeIsNoRoomForPendingPods() {
    nodeWithBlockedPod();
    world.runMinutes(2);
    world.pend(1, cpus(15));

    assertThat(world.increases()).containsEntry("a", 1);
  }

  @Test
  void nothingIsDeletedIfTheTaintCannotBeSet() {
    group.addNode();
    world.cluster.refusesWrites = true;

    world.runMinutes(30);

    assertThat(group.deletions).isEmpty();
    assertThat(world.codes(Decision.Kind.FAILURE)).contains(Reason.Code.CLUSTER_ERROR);
  }

  @Test
  void anInstanceThatTheCloudRefusesIsReleasedAndTheOthersGo() {
    group.addNode();
    String refused = group.addNode();
    group.undeletable.put(refused, new CloudError(CloudError.Kind.DENIED, "deletion protection"));

    world.runMinutes(2);

    assertThat(world.cluster.nodes).containsOnlyKeys(refused);
    assertThat(world.cluster.taints(refused)).isEmpty();
    assertThat(world.decisions(Decision.Kind.RELEASE))
        .singleElement()
        .asString()
        .contains("deletion protection");
  }

  @Test
  void aNodeWhoseDeletionMayHaveGotThroughStaysTainted() {
    String node = group.addNode();
    group.beforeChange = FakeGroup.failing(CloudError.Kind.TRANSIENT);
    world.runMinutes(20);
    assertThat(world.cluster.writes).containsExactly("taint " + node);

    group.beforeChange = () -> {};
    world.runMinutes(1);

    assertThat(group.instances).isEmpty();
  }

  @Test
  void aDeletionThatFailsLateIsTriedAgain() {
    String node = group.addNode();
    group.afterChange =
        () -> {
          group.afterChange = () -> {};
          group.instances.put(node, Instance.of(node, Instance.State.RUNNING));
          group.target = 1;
          group.register(node);
          world.cluster.replaceTaints(node, Taint.OWN_KEY, Stream.of(Taint.REMOVING));
        };

    world.runMinutes(4);

    assertThat(group.deletions).hasSize(2).extracting(Deletion::key).doesNotHaveDuplicates();
    assertThat(group.instances).isEmpty();
  }

  @Test
  void aMinimumThatRoseDuringTheDrainHolds() {
    String node = group.addNode();
    world.runSeconds(61);
    group.bounds(1, 10);

    world.runMinutes(1);

    assertThat(group.deletions).isEmpty();
    assertThat(world.cluster.taints(node)).isEmpty();
  }

  @Test
  void aGroupThatFailsDuringTheDrainLosesNothing() {
    String node = group.addNode();
    world.runSeconds(61);
    group.onRefresh = FakeGroup.failing(CloudError.Kind.TRANSIENT);

    world.runMinutes(15);

    assertThat(group.deletions).isEmpty();
    assertThat(world.cluster.taints(node)).isEmpty();
  }

  @Test
  void aReplacementIsReadyBeforeTheOldNodeIsDrained() {
    FakeGroup cheaper = replaceOnce();
    world.runMinutes(12);
    assertThat(world.cluster.writes).containsExactly("taint a-1");

    cheaper.addNode();
    world.runSeconds(25);

    assertThat(world.cluster.writes).containsExactly("taint a-1", "evict x");
    assertThat(group.instances).isEmpty();
  }

  @Test
  void ifTheReplacementFailsTheOldNodeIsReleased() {
    replaceOnce().beforeChange = FakeGroup.failing(CloudError.Kind.OUT_OF_CAPACITY);

    world.runMinutes(1);

    assertThat(world.cluster.writes).containsExactly("taint a-1", "untaint a-1");
  }

  @Test
  void aPolicyCanCloseANodeAndTheBuiltInOnesReopenIt() {
    String node = group.addNode(pod("x", cpus(1)));
    world.policy =
        (snapshot, context) ->
            snapshot.nodes().get(0).phase() == NodeView.Phase.READY
                ? ScalingPlan.builder()
                    .add(new Action.Close(node, Reason.of(Reason.Code.OTHER, "Let it run dry.")))
                    .build()
                : ScalingPlan.EMPTY;
    world.runMinutes(5);
    assertThat(world.cluster.taints(node)).containsExactly(Taint.CLOSED);

    world.crash();
    world.policy = null;
    world.runMinutes(1);

    assertThat(world.cluster.writes).containsExactly("taint " + node, "untaint " + node);
  }

  @Test
  void aDrainedNodeWaitsOutAShortPause() {
    group.addNode();
    world.runSeconds(61);
    group.with(
        state ->
            world.now.isBefore(World.START.plusSeconds(200))
                ? state.shrinkPause("another deletion is under way")
                : state);

    world.runMinutes(4);

    assertThat(world.decisions(Decision.Kind.RELEASE)).isEmpty();
    assertThat(group.instances).isEmpty();
  }

  @Test
  void aReopeningThatKeepsFailingDoesNotSpin() {
    world.cluster.replaceTaints(
        group.addNode(pod("x", cpus(16))), Taint.OWN_KEY, Stream.of(Taint.CLOSED));
    world.cluster.refusesWrites = true;

    assertThat(world.runSeconds(15).nextPassAt()).isAfter(world.now);
  }

  private String nodeWithBlockedPod() {
    world.group("roomy", node(4, 16, 0)).bounds(1, 1).addNode();
    world.cluster.unevictable.add("x");
    return group.addNode(pod("x", cpus(2)));
  }

  private FakeGroup replaceOnce() {
    String old = group.addNode(pod("x", cpus(1)));
    Reason reason = Reason.of(Reason.Code.CONSOLIDATION, "A smaller node will do.");
    world.policy =
        (snapshot, context) -> {
          ScalingPlan.Builder plan = ScalingPlan.builder().memory(true);
          return context.memory(Boolean.class).isPresent()
              ? plan.build()
              : plan.add(new Action.Remove(old, ImmutableSet.of("cheaper"), reason))
                  .add(new Action.Grow("cheaper", 1, reason))
                  .build();
        };
    return world.group("cheaper", node(2, 8, 0));
  }

  @Test
  void aDaemonThatAsksForItIsEvictedAfterTheOtherPods() {
    World own = new World();
    FakeGroup nodes = own.group("a", C16);
    String node =
        nodes.addNode(
            pod("logs", cpus(1)).mobility(Pod.Mobility.NODE_BOUND).evictedLast(true),
            pod("cni", cpus(1)).mobility(Pod.Mobility.NODE_BOUND),
            pod("web", cpus(1)));
    nodes.addNode(pod("busy", cpus(14)));

    own.runMinutes(11);

    assertThat(own.cluster.writes).containsExactly("taint " + node, "evict web", "evict logs");
    assertThat(nodes.instances).doesNotContainKey(node);
  }

  @Test
  void aRequestedDelayHoldsTheDeletionForTwoMinutesAtMost() {
    World own = new World();
    FakeGroup nodes = own.group("a", C16);
    own.cluster.edit(nodes.addNode(), node -> node.deletionDelayed(true));

    own.runMinutes(12);
    assertThat(nodes.target).isEqualTo(1);
    own.runSeconds(10);

    assertThat(nodes.target).isZero();
  }
}
