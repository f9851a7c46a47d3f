package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.provider.CloudError;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Policies that try to break the promises. */
class GuardTest {
  private static final Reason BECAUSE = Reason.of(Reason.Code.OTHER, "Because I can.");

  private final World world = new World();
  private final FakeGroup group = world.group("a", G8).bounds(1, 4);

  @Test
  void growthStaysWithinEveryLimit() {
    world.set("limits.max-gpus", 40).set("groups.theirs.managed", false);
    world.group("b", G8);
    world.group("theirs", G8);

    assertThat(
            refusals(
                grow("a", 5),
                grow("a", Integer.MAX_VALUE),
                grow("a", -1),
                grow("a", 4),
                grow("a", 1),
                grow("b", 2),
                grow("theirs", 1),
                grow("nowhere", 1)))
        .containsExactly(
            Reason.Code.GROUP_MAXIMUM,
            Reason.Code.GROUP_MAXIMUM,
            Reason.Code.INVALID_ACTION,
            Reason.Code.INVALID_ACTION,
            Reason.Code.CLUSTER_LIMIT,
            Reason.Code.NOT_MANAGED,
            Reason.Code.NOT_MANAGED);
    assertThat(world.groups).extracting(each -> each.target).containsExactly(4, 0, 0);
  }

  @Test
  void heldNodesAreNotRemoved() {
    group.bounds(0, 10);
    world.cluster.nodes.put("foreign", Node.builder("foreign", "elsewhere", G8).build());
    String protectedPod = group.addNode(pod("x", gpus(1)).mobility(Pod.Mobility.PROTECTED));
    String gang = group.addNode(pod("y", gpus(1)).gang(Gang.of("train", 2)));
    String budgeted = group.addNode(pod("z", gpus(1)).disruptionBudgets(List.of("web")));

    assertThat(
            refusals(
                remove(protectedPod),
                remove(gang),
                remove(budgeted),
                remove("foreign"),
                remove("imaginary")))
        .containsExactly(
            Reason.Code.PROTECTED_POD,
            Reason.Code.RUNNING_GANG,
            Reason.Code.POD_DISRUPTION_BUDGET,
            Reason.Code.NOT_MANAGED,
            Reason.Code.INVALID_ACTION);
    assertThat(world.cluster.writes).isEmpty();
    assertReason(world.step().plan().keptNodes().get(gang), Reason.Code.RUNNING_GANG);
  }

  @Test
  void removalsAndWithdrawalsAddUpAgainstTheMinimumAndTheBudget() {
    group.bounds(2, 10);
    List<String> nodes =
        List.of(
            group.addNode(pod("x", gpus(1))),
            group.addNode(pod("y", gpus(1))),
            group.addNode(),
            group.addNode());

    assertThat(
            refusals(
                remove(nodes.get(0)),
                remove(nodes.get(1)),
                remove(nodes.get(2)),
                remove(nodes.get(3)),
                new Action.Withdraw("a", 1, BECAUSE)))
        .containsExactly(
            Reason.Code.GROUP_DISRUPTION_BUDGET,
            Reason.Code.GROUP_MINIMUM,
            Reason.Code.INVALID_ACTION);
  }

  @Test
  void aRemovalThatCountsOnRefusedGrowthIsRefusedToo() {
    group.addNode();
    Action replace = new Action.Remove(group.addNode(), ImmutableSet.of("a"), BECAUSE);

    assertThat(refusals(grow("a", 99), replace))
        .containsExactly(Reason.Code.GROUP_MAXIMUM, Reason.Code.INVALID_ACTION);
  }

  @Test
  void onlyOurOwnTaintIsEverTakenOff() {
    String cordoned = group.addNode();
    world.cluster.edit(cordoned, node -> node.cordoned(true));
    world.cluster.nodes.put(
        "foreign",
        Node.builder("foreign", "", G8.toBuilder().taints(List.of(Taint.CLOSED)).build()).build());

    assertThat(
            refusals(
                new Action.Reopen(cordoned, BECAUSE),
                new Action.Reopen("foreign", BECAUSE),
                new Action.Close("foreign", BECAUSE)))
        .containsExactly(
            Reason.Code.INVALID_ACTION, Reason.Code.NOT_MANAGED, Reason.Code.NOT_MANAGED);
    assertThat(world.cluster.writes).isEmpty();
  }

  @Test
  void aStaleGroupIsNotTouched() {
    group.with(state -> state.observedAt(Instant.EPOCH)).addNode();
    String node = group.addNode();
    group.target = 3;

    assertThat(refusals(grow("a", 1), remove(node), new Action.Withdraw("a", 1, BECAUSE)))
        .hasSize(3)
        .containsOnly(Reason.Code.GROUP_UNAVAILABLE);
  }

  @Test
  void reasonsAreCompletedAndMadeTrue() {
    String node = group.addNode();
    String promised = world.pend(1, gpus(1));
    String ignored = world.pend(1, gpus(1));
    world.policy =
        (snapshot, context) ->
            ScalingPlan.builder()
                .add(grow("a", 99))
                .assign(
                    new Assignment(
                        snapshot.cluster().pendingPods().get(0),
                        new Assignment.NewNode("a", 0),
                        ImmutableList.of()))
                .waiting(promised, Reason.of(Reason.Code.NODE_ON_ITS_WAY, "Soon."))
                .build();

    ScalingPlan plan = world.runMinutes(1).plan();

    assertThat(plan.assignments()).isEmpty();
    assertReason(plan.waitingPods().get(promised), Reason.Code.GROUP_MAXIMUM);
    assertReason(plan.waitingPods().get(ignored), Reason.Code.OTHER, "no reason");
    assertReason(plan.keptNodes().get(node), Reason.Code.OTHER, "no reason");
    assertThat(world.decisions(Decision.Kind.REFUSE)).hasSize(1);
  }

  @Property(tries = 150, seed = "20300101")
  void noRunOfRandomPlansBreaksAPromise(@ForAll long seed) {
    Random random = new Random(seed);
    World hostile = new World().set("limits.max-nodes", 14).set("groups.theirs.managed", false);
    FakeGroup theirs = hostile.group("theirs", G8);
    Set<String> untouchable = new HashSet<>(Set.of(theirs.addNode()));
    List<FakeGroup> ours =
        List.of(hostile.group("a", G8).bounds(2, 8), hostile.group("b", G8).bounds(2, 8));
    for (FakeGroup each : ours) {
      untouchable.add(
          each.addNode(pod("protected-" + each.id(), gpus(1)).mobility(Pod.Mobility.PROTECTED)));
      each.addNode(pod("movable-" + each.id(), gpus(1)));
      each.addNode();
    }
    hostile.policy = (snapshot, context) -> randomPlan(snapshot, random);

    for (int step = 0; step < 120; step++) {
      FakeGroup some = ours.get(random.nextInt(ours.size()));
      some.afterChange =
          random.nextInt(5) == 0 ? FakeGroup.failingOnce(CloudError.Kind.TRANSIENT) : () -> {};
      if (some.instances.size() < some.target) {
        some.addNode();
      }
      if (random.nextInt(30) == 0) {
        hostile.crash();
      }
      hostile.step();
      hostile.now = hostile.now.plusSeconds(1 + random.nextInt(8));

      assertThat(ours).allSatisfy(each -> assertThat(each.target).isBetween(2, 8));
      assertThat(hostile.groups.stream().mapToInt(each -> each.target).sum())
          .isLessThanOrEqualTo(14);
    }
    assertThat(hostile.cluster.nodes).containsKeys(untouchable.toArray(String[]::new));
    assertThat(hostile.cluster.writes)
        .noneMatch(write -> write.contains("theirs") || write.contains("protected"));
    assertThat(theirs.resizes).isEmpty();
    assertThat(hostile.decisions)
        .extracting(Decision::kind)
        .contains(Decision.Kind.GROW, Decision.Kind.DELETE, Decision.Kind.REFUSE);
  }

  private static ScalingPlan randomPlan(ClusterSnapshot snapshot, Random random) {
    ScalingPlan.Builder plan = ScalingPlan.builder();
    for (int i = 0; i < 6; i++) {
      String groupId = List.of("a", "b", "theirs").get(random.nextInt(3));
      String node = snapshot.nodes().get(random.nextInt(snapshot.nodes().size())).node().name();
      int count = random.nextInt(9) - 1;
      plan.add(
          switch (random.nextInt(7)) {
            case 0 -> grow(groupId, count);
            case 1 -> new Action.Withdraw(groupId, count, BECAUSE);
            case 2 -> new Action.Close(node, BECAUSE);
            case 3 -> new Action.Reopen(node, BECAUSE);
            case 4 -> new Action.Remove(node, ImmutableSet.of(groupId), BECAUSE);
            default -> remove(node);
          });
    }
    return plan.build();
  }

  private List<Reason.Code> refusals(Action... actions) {
    world.policy = (snapshot, context) -> ScalingPlan.builder().actions(List.of(actions)).build();
    return world.step().refusals().stream().map(refusal -> refusal.reason().code()).toList();
  }

  private static Action grow(String groupId, int count) {
    return new Action.Grow(groupId, count, BECAUSE);
  }

  private static Action remove(String node) {
    return new Action.Remove(node, BECAUSE);
  }
}
