package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.pod;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a removal does for load balancers, critical pods and volumes. */
class DrainingTest {
  private static final Reason WHY = Reason.of(Reason.Code.OTHER, "The test says so.");
  private static final int CLUSTER_CRITICAL = 2_000_000_000;

  private final World world = new World();
  private final FakeGroup group = world.group("a", C16);

  DrainingTest() {
    world.cluster.hasLoadBalancers = true;
    world.policy = (snapshot, context) -> ScalingPlan.EMPTY;
  }

  @Test
  void loadBalancersAreToldOnlyOnceTheReplacementIsReadyAndGetTimeToNotice() {
    FakeGroup other = world.group("b", C16);
    String node = group.addNode(pod("web", cpus(1)));
    planOnce(new Action.Grow("b", 1, WHY), new Action.Remove(node, ImmutableSet.of("b"), WHY));
    world.runMinutes(5);
    assertThat(world.cluster.writes).containsExactly("taint a-1");

    other.addNode();
    while (world.cluster.writes.size() == 1) {
      world.runSeconds(1);
    }
    world.runSeconds(3);
    assertThat(world.cluster.writes).containsExactly("taint a-1", "exclude a-1");
    world.runSeconds(30);

    assertThat(world.cluster.writes).containsExactly("taint a-1", "exclude a-1", "evict web");
    assertThat(group.instances).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReleasedNodeGetsTrafficAgainThoughTheWatchLags(boolean lags) {
    removeNodeWithBlockedPod();
    if (lags) {
      world.cluster.freezeWatch();
    }

    world.runMinutes(12);

    assertThat(world.cluster.writes)
        .containsExactly("taint a-1", "exclude a-1", "restore a-1", "untaint a-1");
  }

  @Test
  void aSuccessorGivesAHalfDrainedNodeBackToLoadBalancers() {
    removeNodeWithBlockedPod();
    world.runMinutes(1);

    world.crash();
    world.runMinutes(1);

    assertThat(world.cluster.writes)
        .containsExactly("taint a-1", "exclude a-1", "restore a-1", "untaint a-1");
  }

  @Test
  void marksThatOutliveOurTaintAreRemovedFromManagedNodesOnly() {
    String open = group.addNode();
    String closed = group.addNode();
    String foreign = world.set("groups.b.managed", false).group("b", C16).addNode();
    world.cluster.replaceTaints(closed, Taint.OWN_KEY, Stream.of(Taint.CLOSED));
    Stream.of(open, closed, foreign)
        .forEach(name -> world.cluster.edit(name, node -> node.excludedFromLoadBalancers(true)));

    world.runMinutes(2);

    assertThat(world.cluster.writes).containsExactly("restore " + open, "restore " + closed);
  }

  @Test
  void aDryRunLeavesStrayMarks() {
    world.set("dry-run", true);
    world.cluster.edit(group.addNode(), node -> node.excludedFromLoadBalancers(true));

    world.runMinutes(2);

    assertThat(world.cluster.writes).isEmpty();
  }

  @Test
  void aClusterThatRefusesTheMarksStillShrinksAndIsToldWhy() {
    world.cluster.refusesExclusions = true;
    planOnce(new Action.Remove(group.addNode(), WHY));

    world.runMinutes(1);

    assertThat(group.instances).isEmpty();
    assertThat(world.failures())
        .singleElement()
        .asString()
        .contains("load balancer", "denied by a policy");
  }

  @Test
  void criticalPodsAreEvictedOnceTheOthersHaveEnded() {
    world.cluster.podsLinger = true;
    String node =
        group.addNode(
            pod("cni", cpus(1))
                .mobility(Pod.Mobility.NODE_BOUND)
                .evictedLast(true)
                .priority(CLUSTER_CRITICAL + 1000),
            pod("dns", cpus(1)).priority(CLUSTER_CRITICAL),
            pod("logs", cpus(1)).mobility(Pod.Mobility.NODE_BOUND).evictedLast(true),
            pod("important", cpus(1)).priority(1_000_000_000),
            pod("web", cpus(1)));
    planOnce(new Action.Remove(node, WHY));

    for (List<String> wave :
        List.of(List.of("important", "web"), List.of("logs"), List.of("dns"), List.of("cni"))) {
      world.runMinutes(1);
      assertThat(world.cluster.evicted).extracting(Pod::id).isEqualTo(wave);
      world.cluster.evicted.clear();
      world.cluster.endTerminatingPods(node);
    }

    world.runMinutes(1);
    assertThat(group.instances).isEmpty();
  }

  @Test
  void aCriticalPodIsNotEvictedForADrainThatFails() {
    world.cluster.bind(removeNodeWithBlockedPod(), pod("dns", cpus(1)).priority(CLUSTER_CRITICAL));

    world.runMinutes(12);

    assertThat(world.codes(Decision.Kind.RELEASE))
        .containsExactly(Reason.Code.POD_DISRUPTION_BUDGET);
    assertThat(world.cluster.evicted).isEmpty();
  }

  @Test
  void podsThatCannotEndOnADeadNodeDoNotHoldUpItsCriticalPods() {
    world.cluster.podsLinger = true;
    String node =
        group.addNode(pod("web", cpus(1)), pod("dns", cpus(1)).priority(CLUSTER_CRITICAL));
    world.cluster.edit(node, dead -> dead.ready(false).createdAt(Instant.EPOCH));
    world.cluster.detaching.put(node, List.of("disk"));
    planOnce(new Action.Remove(node, WHY));

    world.runSeconds(30);

    assertThat(world.cluster.evicted).extracting(Pod::id).containsExactly("web", "dns");
    assertThat(group.instances).isEmpty();
  }

  @Test
  void aDeletionWaitsUntilTheVolumesHaveDetached() {
    String node = removeNodeWithVolume();

    world.runMinutes(1);
    assertThat(group.instances).containsKey(node);
    world.cluster.detaching.clear();
    world.runSeconds(6);

    assertThat(group.instances).isEmpty();
    assertThat(world.failures()).isEmpty();
  }

  @Test
  void theWaitForVolumesIsBoundedAndReported() {
    world.set("scale-down.detach-timeout", "3m");
    removeNodeWithVolume();

    world.runMinutes(3);
    assertThat(group.instances).isNotEmpty();
    world.runSeconds(20);

    assertThat(group.instances).isEmpty();
    assertThat(world.failures())
        .singleElement()
        .asString()
        .contains("scale-down.detach-timeout", "disk-7");
  }

  @Test
  void theWaitForVolumesCanBeSwitchedOff() {
    world.set("scale-down.detach-timeout", "0s");
    removeNodeWithVolume();

    world.runSeconds(20);

    assertThat(group.instances).isEmpty();
    assertThat(world.failures()).isEmpty();
  }

  private String removeNodeWithVolume() {
    String node = group.addNode(pod("db", cpus(1)));
    world.cluster.detaching.put(node, List.of("disk-7"));
    planOnce(new Action.Remove(node, WHY));
    return node;
  }

  private String removeNodeWithBlockedPod() {
    String node = group.addNode(pod("web", cpus(1)));
    world.cluster.unevictable.add("web");
    planOnce(new Action.Remove(node, WHY));
    return node;
  }

  private void planOnce(Action... actions) {
    AtomicBoolean planned = new AtomicBoolean();
    world.policy =
        (snapshot, context) ->
            planned.getAndSet(true)
                ? ScalingPlan.EMPTY
                : ScalingPlan.builder().actions(List.of(actions)).build();
  }
}
