package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.Reason;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Pods that fit a node in our model, and that the scheduler refuses for a cause that we cannot see.
 */
class SchedulerRefusalTest {
  private static final String WORDS = "0/1 nodes are available: 1 node(s) exceed max volume count.";

  private final World world = new World();
  private final LiveWorld live = new LiveWorld(world);
  private final FakeGroup group = world.group("a", G8).price(1);

  @Test
  void aPodThatOneNodeRefusesGetsANewOne() {
    String old = group.addNode(pod("busy", gpus(1)).protectedBecause("it says so"));
    live.admits = (pod, node) -> !node.name().equals(old);
    String pod = pend(1, gpus(1));

    live.runMinutes(2);
    assertReason(world.whyWaiting(pod), Reason.Code.FITS_EXISTING_NODE);
    assertThat(live.bought()).isZero();
    live.runMinutes(2);
    assertReason(world.whyWaiting(pod), Reason.Code.NODE_ON_ITS_WAY, WORDS, "being tried");

    assertThat(live.minutesUntilAllRun(60)).isLessThanOrEqualTo(3);
    assertThat(live.bought()).isOne();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 6})
  void podsThatEveryNodeRefusesCostOneNodeAndKeepNone(int pods) {
    IntStream.range(0, pods).forEach(i -> group.addNode());
    String pod = refusedEverywhere(pods);

    live.runMinutes(25);
    assertThat(group.target).isZero();
    live.runMinutes(12 * 60);

    assertThat(live.bought()).isOne();
    assertReason(
        world.whyWaiting(pod), Reason.Code.SCHEDULER_REFUSES, WORDS, "a new one among them");
    assertThat(world.failures()).singleElement().asString().contains(pod, WORDS);
  }

  @Test
  void aTrialEndsThoughOtherPodsTakeEachNewNode() {
    group.addNode(pod("busy", gpus(1)).protectedBecause("it says so"));
    live.admits = (pod, node) -> false;
    String pod = pend(1, gpus(1));

    for (int minute = 0; minute < 30; minute++) {
      live.runMinutes(1);
      for (Node node : List.copyOf(world.cluster.nodes.values())) {
        if (node.pods().isEmpty() && node.createdAt().isBefore(world.now.minusSeconds(60))) {
          world.cluster.bind(node.name(), pod("on-" + node.name(), gpus(8)));
        }
      }
    }

    assertReason(world.whyWaiting(pod), Reason.Code.SCHEDULER_REFUSES);
    assertThat(live.bought()).isEqualTo(2);
  }

  @Test
  void aPodIsNotMovedBackToTheRoomThatItWasRefused() {
    String old = group.addNode(pod("busy", gpus(1)).protectedBecause("it says so"));
    live.admits = (pod, node) -> !node.name().equals(old);
    pend(1, gpus(1));
    live.runMinutes(10);

    world.crash();
    live.runMinutes(12 * 60);

    assertThat(world.cluster.writes).isEmpty();
    assertReason(world.whyKept("a-2"), Reason.Code.NO_ROOM_ELSEWHERE);
  }

  @Test
  void restartsNeitherRepeatTheTrialNorPutItOff() {
    group.addNode();
    String pod = refusedEverywhere(1);

    for (int life = 0; life < 60; life++) {
      live.runMinutes(2);
      world.crash();
    }

    assertThat(live.bought()).isOne();
    assertThat(group.target).isZero();
    assertReason(world.whyWaiting(pod), Reason.Code.SCHEDULER_REFUSES, WORDS);
  }

  @Test
  void onceANewNodeHasHelpedTheOthersGetTheirsTogether() {
    List<String> old = IntStream.range(0, 4).mapToObj(i -> group.addNode()).toList();
    live.admits = (pod, node) -> !old.contains(node.name());
    pend(4, gpus(8));

    assertThat(live.minutesUntilAllRun(60)).isLessThanOrEqualTo(11);
    assertThat(world.decisions(Decision.Kind.GROW).get(0).count()).isOne();
    assertThat(live.bought()).isEqualTo(4);
  }

  @Test
  void aLimitOnEveryNodeIsMetOneNodeAtATime() {
    live.admits = (pod, node) -> node.pods().size() < 2;
    pend(8, gpus(1));

    assertThat(live.minutesUntilAllRun(60)).isLessThan(30);
    assertThat(live.bought()).isEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aGangGetsOneWholeSet(boolean newNodesHelp) {
    List<String> old = IntStream.range(0, 3).mapToObj(i -> group.addNode()).toList();
    live.admits = (pod, node) -> newNodesHelp && !old.contains(node.name());
    world.pendGang(Gang.of("train", 3), 3, gpus(8));

    live.runMinutes(120);

    assertThat(world.decisions(Decision.Kind.GROW)).extracting(Decision::count).containsExactly(3);
    assertThat(group.target).isEqualTo(newNodesHelp ? 3 : 0);
    assertThat(world.cluster.pending).hasSize(newNodesHelp ? 0 : 3);
  }

  @Test
  void aGangThatWaitsForItsLastNodeIsNotRefused() {
    group.addNode();
    live.isDead = group::equals;
    String pod = world.pendGang(Gang.of("train", 2), 2, gpus(8));

    live.runMinutes(14);

    assertThat(live.bought()).isOne();
    assertReason(world.whyWaiting(pod), Reason.Code.FITS_EXISTING_NODE);
  }

  @Test
  void theTrialGoesToAnotherGroupIfANewEmptyNodeWasRefused() {
    FakeGroup other = world.group("b", G8).price(2);
    live.admits = (pod, node) -> node.name().startsWith("b-");
    pend(1, gpus(8));

    live.runMinutes(30);

    assertThat(world.cluster.pending).isEmpty();
    assertThat(List.of(group.target, other.target)).containsExactly(0, 1);
    assertThat(live.bought()).isEqualTo(2);
  }

  @Test
  void whereNoNodeCanBeHadItIsReportedAndItsNodeIsFree() {
    group.bounds(0, 1).addNode();
    String pod = refusedEverywhere(1);

    live.runMinutes(5);

    assertReason(world.whyWaiting(pod), Reason.Code.SCHEDULER_REFUSES, WORDS, "maximum");
    assertReason(world.whyKept("a-1"), Reason.Code.UNNEEDED_TOO_BRIEFLY);
  }

  @Test
  void aNewGroupIsWorthAnotherTrial() {
    givenUp();
    world.group("b", G8).price(2);
    live.admits = (pod, node) -> node.name().startsWith("b-");

    assertThat(live.minutesUntilAllRun(60)).isLessThanOrEqualTo(5);
  }

  @Test
  void aRecreatedPodStartsAfresh() {
    givenUp();
    world.cluster.pending.replaceAll(pod -> pod.toBuilder().createdAt(world.now).build());
    live.admits = (pod, node) -> true;

    assertThat(live.minutesUntilAllRun(60)).isLessThanOrEqualTo(5);
  }

  @Test
  void aNewComplaintIsWorthAnotherTrialAndNewNumbersAreNot() {
    givenUp();
    complain("0/7 nodes are available: 7 node(s) exceed max volume count.");
    live.runMinutes(30);
    assertThat(live.bought()).isOne();

    complain("0/7 nodes are available: 7 Insufficient nvidia.com/gpu.");
    live.admits = (pod, node) -> true;

    assertThat(live.minutesUntilAllRun(60)).isLessThanOrEqualTo(5);
  }

  @Test
  void theComplaintThatFollowsTheLossOfTheNodesIsNoChange() {
    group.addNode();
    refusedEverywhere(1);
    while (live.bought() == 0 || group.target > 0) {
      live.runMinutes(1);
    }

    complain("no nodes available to schedule pods");
    live.runMinutes(120);

    assertThat(live.bought()).isOne();
  }

  @Test
  void aLaterPodOfTheSameShapeIsServedAsUsual() {
    String refused = givenUp();
    live.admits = (pod, node) -> !pod.id().equals(refused);
    world.pend(1, gpus(8), pod -> pod.createdAt(world.now));

    live.runMinutes(5);

    assertThat(world.cluster.pending).extracting(Pod::id).containsExactly(refused);
  }

  @Test
  void refusedPodsKeepNoNodeAsHeadroom() {
    world.group("busy", G8).price(100).addNode(pod("busy", gpus(8)).protectedBecause("it says so"));
    live.admits = (pod, node) -> false;
    world.pend(8, gpus(1), pod -> pod.createdAt(world.now));

    live.runMinutes(30);

    assertThat(world.cluster.nodes).containsOnlyKeys("busy-1");
  }

  @Test
  void aSinglePlanGoesByTheTimesOnTheObjects() {
    group.addNode();
    world.now = world.now.plus(Duration.ofHours(1));
    String pod =
        world.pend(
            1,
            gpus(8),
            each -> each.schedulerMessage(WORDS).unschedulableSince(world.now.minusSeconds(60)));
    assertThat(world.increases()).isEmpty();

    world.now = world.now.plus(Duration.ofMinutes(2));

    assertThat(world.increases()).isEqualTo(Map.of("a", 1));
    assertReason(world.whyWaiting(pod), Reason.Code.NODE_ON_ITS_WAY, WORDS);
    assertThat(World.increases(world.step().plan()))
        .as("a running autoscaler goes by what it has seen")
        .isEmpty();
  }

  @Test
  void classicIsLeftAsClusterAutoscalerIs() {
    world.set("policy", "classic");
    group.addNode();
    refusedEverywhere(1);

    live.runMinutes(30);

    assertThat(live.bought()).isZero();
  }

  private String pend(int count, PodShape shape) {
    return world.pend(count, shape, pod -> pod.schedulerMessage(WORDS));
  }

  private String refusedEverywhere(int pods) {
    live.admits = (pod, node) -> false;
    return pend(pods, gpus(8));
  }

  private String givenUp() {
    group.addNode();
    String pod = refusedEverywhere(1);
    live.runMinutes(45);
    assertThat(group.target).isZero();
    return pod;
  }

  private void complain(String message) {
    world.cluster.pending.replaceAll(pod -> pod.toBuilder().schedulerMessage(message).build());
  }
}
