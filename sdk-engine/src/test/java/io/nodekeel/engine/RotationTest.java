package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.Shapes.spread;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.Instance;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Outdated nodes are replaced new before old, within their budgets, and each pod moves once. */
class RotationTest {
  private final World world =
      new World()
          .set("group-defaults.rotation.drift", true)
          .set("group-defaults.disruption-budget", 2)
          .set("scale-down.replace", false);
  private final LivingWorld living = new LivingWorld(world);
  private final FakeGroup group = world.group("a", G8).bounds(0, 20);

  @Test
  void nothingIsReplacedUntilConfigured() {
    world.set("group-defaults.rotation.drift", false);
    outdated(3, 8);

    living.runMinutes(30);

    assertThat(world.cluster.writes).isEmpty();
    assertThat(group.resizes).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"0, 20, 8", "6, 20, 8", "6, 7, 8", "6, 20, 3", "6, 20, 0"})
  void aGroupRollsWithinItsBudget(int min, int max, int gpusInUse) {
    group.bounds(min, max);
    List<String> old = outdated(6, gpusInUse);

    living.runMinutes(30);

    assertThat(group.instances).hasSize(6).doesNotContainKeys(old.toArray(String[]::new));
    assertThat(living.evictions).hasSize(gpusInUse == 0 ? 0 : 6).doesNotHaveDuplicates();
    assertThat(living.mostRemoving).isEqualTo(Math.min(2, max - 6));
    assertThat(living.fewestNodes).isEqualTo(6);
    assertThat(world.cluster.pending).isEmpty();
    assertThat(world.codes(Decision.Kind.DELETE)).containsOnly(Reason.Code.NODE_DRIFTED);
    assertThat(world.decisions(Decision.Kind.RELEASE)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 7, 8})
  void aRollGoesOnThroughRestarts(int max) {
    world.set("group-defaults.replace-at-maximum", max == 6);
    group.bounds(6, max);
    List<String> old = outdated(6, 3);

    for (int i = 0; i < 40; i++) {
      living.runMinutes(1);
      world.crash();
    }

    assertThat(group.instances).hasSize(6).doesNotContainKeys(old.toArray(String[]::new));
    assertThat(living.evictions).hasSize(6).doesNotHaveDuplicates();
    assertThat(living.mostRemoving).isLessThanOrEqualTo(2);
    assertThat(group.resizes.stream().mapToInt(resize -> resize.to() - resize.from()).sum())
        .isEqualTo(6);
  }

  @Test
  void replacementsThatAPredecessorBoughtDoNotRaiseAShare() {
    world.set("group-defaults.disruption-budget", "50%");
    outdated(6, 8);
    IntStream.range(0, 3).forEach(i -> group.addNode());

    assertThat(world.plan().actions()).filteredOn(Action.Remove.class::isInstance).hasSize(3);
    assertThat(world.increases()).isEmpty();
  }

  @Test
  void aProtectedJobRunsToItsEndOnAClosedNode() {
    String node = drift(group.addNode(pod("job", gpus(1)).protectedBecause("it says so")));
    living.runMinutes(1);
    world.pend(1, gpus(1), next -> next.protectedBecause("it says so"));
    living.runMinutes(60);
    assertThat(world.cluster.nodes.get(node).pods()).extracting(Pod::id).containsExactly("job");
    assertThat(world.cluster.pending).isEmpty();
    assertReason(
        world.whyKept(node), Reason.Code.PROTECTED_POD, "outdated because its image is old", "job");

    living.finishPodsOn(node);
    living.runMinutes(1);

    assertThat(group.instances).doesNotContainKey(node);
    assertThat(living.evictions).isEmpty();
  }

  @Test
  void aPodThatSuitsOnlyAnOutdatedNodeGetsIt() {
    String node = drift(group.addNode(pod("job", gpus(1)).protectedBecause("it says so")));
    living.runMinutes(1);
    assertThat(living.tainted(Taint.CLOSED)).containsExactly(node);

    world.pend(1, Shapes.selecting(gpus(1), NodeLabels.HOSTNAME, node));
    living.runMinutes(1);

    assertThat(world.cluster.pending).isEmpty();
    assertThat(living.tainted(Taint.CLOSED)).containsExactly(node);
  }

  @Test
  void theDeadlineOverridesProtectionsAndSurvivesARestart() {
    world.set("group-defaults.rotation.deadline", "1h");
    Gang gang = Gang.of("train", 2);
    drift(group.addNode(pod("job", gpus(8)).protectedBecause("it says so")));
    drift(group.addNode(pod("w0", gpus(4)).gang(gang), pod("w1", gpus(4)).gang(gang)));
    living.runMinutes(40);
    world.crash();
    living.runMinutes(19);
    assertThat(group.resizes).isEmpty();

    living.runMinutes(3);
    assertThat(living.evictions).as("before the new nodes are ready").isEmpty();
    living.runMinutes(3);

    assertThat(living.evictions).containsExactlyInAnyOrder("job", "w0", "w1");
    assertThat(group.instances).containsOnlyKeys("a-3", "a-4");
  }

  @Test
  void pastTheDeadlineAPodBudgetHoldsTheNodeOnlyForTheDrainTimeout() {
    world.set("group-defaults.rotation.deadline", "10m");
    world.cluster.budgets.put("pdb", 0);
    world.cluster.unevictable.add("web");
    String node = drift(group.addNode(pod("web", gpus(8)).disruptionBudgets(List.of("pdb"))));
    living.runMinutes(22);
    assertThat(group.instances).containsKey(node);

    world.now = world.now.plus(Duration.ofMinutes(2));
    for (int i = 0; i < 5; i++) {
      world.stepLater(world.autoscaler());
    }

    assertThat(world.harm).containsExactly(node + " was deleted while in use");
  }

  @Test
  void noDeadlineOverridesTheNodesOwnProtection() {
    world.set("group-defaults.rotation.deadline", "1m");
    String node = outdated(1, 8).get(0);
    world.cluster.edit(node, builder -> builder.protectedBecause("it is annotated"));

    living.runMinutes(10);

    assertThat(world.cluster.writes).isEmpty();
    assertReason(world.whyKept(node), Reason.Code.SCALE_DOWN_DISABLED, "outdated", "annotated");
  }

  @Test
  void theGuardLetsNoPolicyPassAProtectionBeforeTheDeadline() {
    world.set("group-defaults.rotation.deadline", "10m");
    String old = drift(group.addNode(pod("first", gpus(1)).protectedBecause("it says so")));
    String current = group.addNode(pod("second", gpus(1)).protectedBecause("it says so"));
    Reason claim = Reason.of(Reason.Code.NODE_DRIFTED, "So I say.");
    world.policy =
        (snapshot, context) ->
            ScalingPlan.builder()
                .add(new Action.Remove(old, claim))
                .add(new Action.Remove(current, claim))
                .build();

    assertThat(world.runMinutes(9).refusals())
        .extracting(refusal -> refusal.reason().code())
        .containsExactly(Reason.Code.PROTECTED_POD, Reason.Code.PROTECTED_POD);
    world.runMinutes(3);

    assertThat(world.cluster.evicted).extracting(Pod::id).containsExactly("first");
  }

  @Test
  void aNodeWhoseDriftEndsIsReopenedAndItsReplacementGivenBack() {
    List<String> old = outdated(3, 8);
    living.outOfStock.add(group);
    living.runMinutes(1);
    assertThat(group.target).isEqualTo(5);

    old.forEach(node -> group.instances.put(node, Instance.of(node, Instance.State.RUNNING)));
    living.runMinutes(8);

    assertThat(old).allMatch(node -> world.cluster.taints(node).isEmpty());
    assertThat(group.target).isEqualTo(3);
    assertThat(living.evictions).isEmpty();
  }

  @Test
  void aGroupThatIsOutOfStockKeepsItsNodesAndStarvesNoOther() {
    List<String> old = outdated(3, 7);
    group.beforeChange = FakeGroup.failing(CloudError.Kind.OUT_OF_CAPACITY);
    FakeGroup other = world.group("b", G8);
    String replaced = other.addNode(pod("other", gpus(8)));
    other.instances.computeIfPresent(replaced, (name, instance) -> instance.withDrift("it is old"));
    living.runMinutes(18);
    assertReason(world.whyKept(old.get(2)), Reason.Code.BACKED_OFF, "outdated");

    world.pend(3, gpus(1));
    living.runMinutes(1);

    assertThat(group.instances.keySet()).containsExactlyElementsOf(old);
    assertThat(other.instances).containsOnlyKeys("b-2");
    assertThat(living.evictions).containsExactly("other");
    assertThat(world.cluster.pending).isEmpty();
  }

  @Test
  void aGroupAtItsMaximumWaitsForPermission() {
    group.bounds(4, 4);
    List<String> old = outdated(4, 8);

    living.runMinutes(10);

    assertThat(world.cluster.writes).isEmpty();
    assertReason(world.whyKept(old.get(0)), Reason.Code.GROUP_MAXIMUM, "replace-at-maximum");
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 8})
  void withPermissionItRollsOldBeforeNew(int gpusInUse) {
    world.set("group-defaults.replace-at-maximum", true);
    group.bounds(6, 6);
    List<String> old = outdated(6, gpusInUse);

    living.runMinutes(20);

    assertThat(group.instances).hasSize(6).doesNotContainKeys(old.toArray(String[]::new));
    assertThat(living.fewestNodes).isEqualTo(4);
    assertThat(living.evictions).hasSize(6).doesNotHaveDuplicates();
    assertThat(group.deletions).allMatch(Deletion::mayGoBelowMinimum);
  }

  @Test
  void oldBeforeNewStopsWhenTheNewDoNotCome() {
    world.set("group-defaults.replace-at-maximum", true);
    group.bounds(6, 6);
    outdated(6, 8);
    living.outOfStock.add(group);

    living.runMinutes(120);

    assertThat(living.fewestNodes).isEqualTo(4);
  }

  @Test
  void aBacklogOfProtectedJobsDoesNotKeepAFullGroupOutdated() {
    world.set("group-defaults.replace-at-maximum", true).set("group-defaults.disruption-budget", 1);
    group.bounds(3, 3);
    List<String> old = outdated(3, 0);
    world.pend(200, gpus(4), job -> job.protectedBecause("it says so"));
    old.forEach(
        node ->
            Stream.of("x", "y")
                .forEach(
                    id ->
                        world.cluster.bind(
                            node, pod(node + id, gpus(4)).protectedBecause("it says so"))));

    for (int round = 0; round < 12; round++) {
      living.runMinutes(6);
      // One job ends on each node, so an open node is never empty.
      for (Node node : List.copyOf(world.cluster.nodes.values())) {
        world.cluster.edit(
            node.name(), builder -> builder.pods(node.pods().stream().skip(1).toList()));
      }
    }

    assertThat(group.instances).hasSize(3).doesNotContainKeys(old.toArray(String[]::new));
    assertThat(living.evictions).isEmpty();
    assertThat(living.fewestNodes).isEqualTo(2);
  }

  @Test
  void nodesThatDoNotWorkUseUpTheBudget() {
    List<String> old = outdated(3, 8);
    world.set("group-defaults.disruption-budget", 1).set("group-defaults.unhealthy-time", "1h");
    String broken = group.addNode(pod("lost", gpus(8)));
    world.now = world.now.plus(Duration.ofHours(1));
    world.cluster.edit(broken, builder -> builder.ready(false));

    living.runMinutes(5);

    assertThat(group.resizes).isEmpty();
    assertReason(
        world.whyKept(old.get(0)), Reason.Code.GROUP_DISRUPTION_BUDGET, "less 1 not ready");
  }

  @Test
  void anOutdatedNodeThatFailsStillGetsItsTimeToRecover() {
    String node = group.addNode(pod("web", gpus(8)));
    living.runMinutes(1);
    world.cluster.edit(drift(node), builder -> builder.ready(false));

    living.runMinutes(9);

    assertThat(living.evictions).isEmpty();
    assertReason(world.whyKept(node), Reason.Code.NODE_UNHEALTHY, "unless it recovers");
  }

  @Test
  void theBrakeStopsARollAndReopensItsNodes() {
    outdated(4, 8);
    living.runMinutes(1);
    assertThat(living.tainted(Taint.CLOSED)).hasSize(2);

    world.autoscaler().brake(Brake.RELEASED.pausingScaleDown());
    living.runMinutes(10);

    assertThat(world.cluster.nodes.keySet()).allMatch(node -> world.cluster.taints(node).isEmpty());
    assertThat(living.evictions).isEmpty();
  }

  @Test
  void aSpareNodeGoesOnlyOnceAnotherIsReady() {
    world.set("group-defaults.spare-nodes", 1);
    outdated(1, 0);

    living.runMinutes(6);

    assertThat(group.instances).containsOnlyKeys("a-2");
    assertThat(living.fewestNodes).isEqualTo(1);
  }

  @Test
  void scheduledCapacityIsRolledWithinTheBudgetAndNeverFallsShort() {
    world.set("group-defaults.scheduled-nodes", "5 during 00:00-12:00");
    List<String> old = outdated(5, 0);

    living.runMinutes(3);
    assertThat(group.target).isEqualTo(7);
    living.runMinutes(12);

    assertThat(group.instances).hasSize(5).doesNotContainKeys(old.toArray(String[]::new));
    assertThat(living.fewestNodes).isEqualTo(5);
  }

  @Test
  void roomOnSpotNodesNeitherStopsARollNorStandsInForANewNode() {
    outdated(1, 4);
    world
        .group("spot", G8)
        .with(state -> state.capacityType(CapacityType.SPOT))
        .addNode(pod("other", gpus(1)));

    living.runMinutes(1);

    assertThat(group.target).isEqualTo(2);
  }

  @Test
  void nodesThatWereBoughtTogetherExpireApartAndInTime() {
    world.set("group-defaults.rotation.max-age", "100m");
    IntStream.range(0, 10)
        .forEach(i -> group.addNode(pod("job-" + i, gpus(8)).protectedBecause("it says so")));
    world.runMinutes(89);
    assertThat(world.cluster.writes).isEmpty();

    world.runMinutes(12);

    assertThat(world.decisions(Decision.Kind.CLOSE))
        .hasSize(10)
        .allMatch(decision -> decision.reason().code() == Reason.Code.NODE_EXPIRED);
    assertThat(
            world.decisions(Decision.Kind.CLOSE).stream()
                .map(decision -> decision.time().truncatedTo(ChronoUnit.MINUTES))
                .distinct())
        .hasSizeGreaterThan(4);
  }

  @Test
  void aNewMaximumAgeGivesTheJobsOnOldNodesTheWholeDeadline() {
    world
        .set("group-defaults.rotation.max-age", "30d")
        .set("group-defaults.rotation.deadline", "1d");
    String node = group.addNode(pod("job", gpus(8)).protectedBecause("it says so"));
    world.now = world.now.plus(Duration.ofDays(100));

    world.runMinutes(30);

    assertReason(
        world.whyKept(node), Reason.Code.PROTECTED_POD, "expired", "until 2030-04-12T00:00:00Z");
  }

  @Test
  void anOperatorMayAskForOneNodeEvenIfItIsCordoned() {
    world.set("group-defaults.rotation.drift", false);
    List<String> nodes = outdated(2, 8);
    world.cluster.edit(nodes.get(1), builder -> builder.replacementRequested(true).cordoned(true));

    living.runMinutes(6);

    assertThat(group.instances).containsOnlyKeys(nodes.get(0), "a-3");
    assertThat(world.codes(Decision.Kind.DELETE))
        .containsExactly(Reason.Code.REPLACEMENT_REQUESTED);
  }

  @Test
  void aPodThatSpreadsOverZonesIsNotInItsOwnSuccessorsWay() {
    FakeGroup east = world.group("east", labelled(G8, NodeLabels.ZONE, "east"));
    world.group("west", labelled(Shapes.C16, NodeLabels.ZONE, "west")).bounds(1, 1).addNode();
    String old = east.addNode(pod("web", spread(gpus(2), "web", NodeLabels.ZONE, 1)));
    east.instances.computeIfPresent(old, (name, instance) -> instance.withDrift("it is old"));

    living.runMinutes(10);

    assertThat(world.decisions(Decision.Kind.RELEASE)).isEmpty();
    assertThat(east.instances).containsOnlyKeys("east-2");
  }

  @Test
  void anIdleOutdatedNodeGoesThoughABrokenOneHasHaltedTheRoll() {
    world.set("group-defaults.disruption-budget", 1);
    String broken = group.addNode(pod("job", gpus(4)).protectedBecause("it says so"));
    String idle = group.addNode(pod("web", gpus(8)));
    living.runMinutes(20);
    world.cluster.edit(broken, builder -> builder.shape(G8.toBuilder().gpus(4).build()));
    living.runMinutes(1);
    living.finishPodsOn(drift(idle));

    living.runMinutes(20);

    assertThat(group.instances).containsOnlyKeys(broken);
  }

  @Test
  void theRoomThatAnOldNodeLeavesUnderALimitGoesToItsReplacement() {
    world.set("group-defaults.replace-at-maximum", true).set("limits.max-nodes", 2);
    world.set("group-defaults.disruption-budget", 1);
    group.bounds(2, 2).price(20);
    FakeGroup cheaper = world.group("b", G8).price(10);
    outdated(2, 8);

    living.runMinutes(30);

    assertThat(cheaper.resizes).isEmpty();
    assertThat(group.instances).containsOnlyKeys("a-3", "a-4");
  }

  @Test
  void aRollThatALimitHasStrandedBelowTheMinimumReopensItsNodes() {
    world.set("group-defaults.replace-at-maximum", true).set("limits.max-nodes", 2);
    world.set("group-defaults.disruption-budget", 1);
    group.bounds(2, 2);
    world.group("b", G8).addNode(pod("job", gpus(8)).protectedBecause("it says so"));
    String node = outdated(1, 0).get(0);
    world.cluster.replaceTaints(node, Taint.OWN_KEY, Stream.of(Taint.CLOSED));
    world.pend(1, gpus(8));

    living.runMinutes(10);

    assertThat(world.cluster.pending).isEmpty();
  }

  @Test
  void aNodeThatGoesNextTakesTheReplicaThatItsPodsBudgetWaitsFor() {
    world.set("group-defaults.replace-at-maximum", true);
    String node = group.bounds(1, 1).addNode(pod("web", gpus(2)).disruptionBudgets(List.of("web")));
    world.cluster.budgets.put("web", 0);
    world.cluster.replaceTaints(drift(node), Taint.OWN_KEY, Stream.of(Taint.CLOSED));
    world.pend(1, gpus(2));

    living.runMinutes(10);

    assertThat(world.cluster.pending).isEmpty();
  }

  private List<String> outdated(int count, int gpusInUse) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                drift(
                    gpusInUse == 0
                        ? group.addNode()
                        : group.addNode(pod("web-" + i, gpus(gpusInUse)))))
        .toList();
  }

  private String drift(String node) {
    group.instances.computeIfPresent(
        node, (name, instance) -> instance.withDrift("its image is old"));
    return node;
  }
}
