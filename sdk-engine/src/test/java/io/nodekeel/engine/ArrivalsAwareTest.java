package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G4;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.node;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.provider.CloudError;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What the default policy does for the pods that it expects, going by those that came lately. */
class ArrivalsAwareTest {
  private final World world = new World();
  private final FakeGroup small = world.group("small", G1).price(3).bounds(0, 20);
  private final FakeGroup large = world.group("large", G8).price(24);
  private int serial;

  @Test
  void someIdleNodesOutstayTheOthersWhilePodsKeepComing() {
    runOnSmallNodes(4, Pod.Mobility.MOVABLE);
    IntStream.range(0, 5).forEach(i -> small.addNode());

    world.set("scale-down.replace", false).runMinutes(25);
    // The first spares waiting that is worth eight hours of its price, and each further one a
    // quarter of that.
    assertThat(small.target).isEqualTo(7);
    world.runMinutes(10);
    assertThat(small.target).isEqualTo(6);
    world.runMinutes(90);
    assertThat(small.target).isEqualTo(5);
    // None stays beyond fifteen unneeded-times.
    world.runMinutes(30);

    assertThat(small.target).isEqualTo(4);
  }

  @ParameterizedTest
  @CsvSource({
    "value.preference, cost, 10",
    "value.preference, balanced, 59",
    "value.waiting-minute, 3, 119"
  })
  void aNodeStaysAsLongAsTheWaitingThatItSparesIsWorthItsPrice(
      String key, String value, int minutes) {
    world.set(key, value);
    runOnSmallNodes(4, Pod.Mobility.MOVABLE);
    large.addNode(pod("old", gpus(8)).createdAt(Instant.EPOCH));
    large.addNode();
    world.set("scale-down.replace", false).runMinutes(minutes - 1);
    assertThat(large.target).isEqualTo(2);
    world.runMinutes(2);

    assertThat(large.target).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({"balanced, 0", "latency, 1"})
  void headroomCostsNoMoreThanTheBusyNodesUnlessLatencyIsPreferred(String preference, int kept) {
    runOnSmallNodes(4, Pod.Mobility.MOVABLE);
    large.addNode();

    world.set("value.preference", preference).set("scale-down.replace", false).runMinutes(15);

    assertThat(large.target).isEqualTo(kept);
  }

  @Test
  void orWhileItsGroupHasJustFailedToDeliver() {
    world.set("value.preference", "cost");
    runOnSmallNodes(4, Pod.Mobility.MOVABLE);
    large.beforeChange = FakeGroup.failingOnce(CloudError.Kind.OUT_OF_CAPACITY);
    world.set("scale-down.replace", false).set("scale-up.backoff", "20m");
    world.pend(1, gpus(8));
    world.runSeconds(5);
    world.cluster.pending.clear();
    large.addNode();

    world.runMinutes(15);
    assertThat(large.target).isEqualTo(1);
    world.runMinutes(6);

    assertThat(large.target).isZero();
  }

  @Test
  void notWhileBusyNodesHaveAmpleRoom() {
    runOnSmallNodes(4, Pod.Mobility.PROTECTED);
    large.addNode(pod("pinned", gpus(1)).mobility(Pod.Mobility.PROTECTED));
    small.addNode();

    world.set("scale-down.close", false).runMinutes(11);

    assertThat(small.target).isEqualTo(4);
  }

  @Test
  void notIfHeadroomIsOff() {
    runOnSmallNodes(4, Pod.Mobility.MOVABLE);
    small.addNode();

    world.set("scale-down.headroom", false).runMinutes(11);

    assertThat(small.target).isEqualTo(4);
  }

  @ParameterizedTest
  @CsvSource({"4, roomy", "3, small"})
  void aMuchRoomierNodeThatCostsLittleMoreIsBoughtIfArrivalsWouldFillIt(
      int recentPods, String group) {
    world.group("roomy", G4).price(3.5);
    runOnSmallNodes(recentPods, Pod.Mobility.MOVABLE);
    world.step();
    world.pend(1, gpus(1));

    assertThat(world.increases()).isEqualTo(Map.of(group, 1));
  }

  @Test
  void aLargeNodeIsClosedToSmallJobsAndTheyGetNodesOfTheirOwn() {
    String node = closedLargeNode(Duration.ofHours(1));

    pendJob(gpus(1));
    world.runSeconds(5);

    assertThat(world.cluster.taints(node)).containsExactly(Taint.CLOSED);
    assertThat(small.target).isEqualTo(5);
  }

  static Stream<Named<Consumer<ArrivalsAwareTest>>> reasonsToReopen() {
    return Stream.of(
        Named.of("a large job", test -> test.pendJob(gpus(4))),
        Named.of("a movable pod", test -> test.world.pend(1, gpus(1))),
        Named.of(
            "no small node to be had",
            test -> {
              test.world.autoscaler().brake(Brake.RELEASED.withMaxSize("small", 4));
              test.pendJob(gpus(1));
            }),
        Named.of(
            "a pod that the planner cannot place",
            test -> test.pendJob(gpus(1).withUnevaluatedConstraint("magic"))),
        Named.of(
            "the brake", test -> test.world.autoscaler().brake(Brake.RELEASED.pausingScaleDown())),
        Named.of("no more arrivals", test -> test.world.runMinutes(361)));
  }

  @ParameterizedTest
  @MethodSource("reasonsToReopen")
  void itOpensAgainAndNothingIsBought(Consumer<ArrivalsAwareTest> cause) {
    String node = closedLargeNode(Duration.ofHours(1));

    cause.accept(this);
    world.runSeconds(5);

    assertThat(world.cluster.taints(node)).isEmpty();
    assertThat(world.decisions(Decision.Kind.GROW)).isEmpty();
  }

  @Test
  void aClosedSmallNodeIsReopenedBeforeALargeOneThatIsHeldForLong() {
    String held = closedLargeNode(Duration.ofDays(3));
    String idle = small.addNode();
    world.runMinutes(2);
    world.cluster.replaceTaints(idle, Taint.OWN_KEY, Stream.of(Taint.CLOSED));

    pendJob(gpus(1));
    ScalingPlan plan = world.step().plan();

    assertThat(plan.assignments())
        .extracting(Assignment::target)
        .containsExactly(new Assignment.ExistingNode(idle));
    assertThat(world.cluster.taints(held)).containsExactly(Taint.CLOSED);
  }

  @Test
  void aNodeThatIsHeldForLongAnywayTakesSmallJobsBeforeAnyIsBought() {
    String younger = closedLargeNode(Duration.ofHours(13));
    String older = large.addNode(job(gpus(4), Duration.ofDays(3)));
    world.runSeconds(15);

    pendJob(gpus(1));
    world.runSeconds(5);

    assertThat(world.cluster.taints(older)).isEmpty();
    assertThat(world.cluster.taints(younger)).containsExactly(Taint.CLOSED);
    assertThat(world.decisions(Decision.Kind.GROW)).isEmpty();
  }

  static Stream<Named<Consumer<World>>> reasonsNotToClose() {
    return Stream.of(
        Named.of("it is off", world -> world.set("scale-down.close", false)),
        Named.of("a DaemonSet needs to get on", world -> world.cluster.daemons.add(cpus(0))));
  }

  @ParameterizedTest
  @MethodSource("reasonsNotToClose")
  void nothingIsClosedWhereThatCouldDoHarm(Consumer<World> cause) {
    cause.accept(world);
    runOnSmallNodes(4, Pod.Mobility.PROTECTED);
    large.addNode(job(gpus(4), Duration.ofHours(1)));

    world.runMinutes(5);

    assertThat(world.cluster.writes).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"0, -1, 0", "-1, -1, 1", "0, 8, 0", "0, 1, 1"})
  void roomStaysOpenForPodsThatWouldOtherwisePreemptOrReclaim(
      int lowestPriority, double guaranteedGpus, int open) {
    Queue other = Queue.named("other");
    world.cluster.queues.add(Queue.named("team"));
    world.cluster.queues.add(
        guaranteedGpus < 0 ? other : other.withFairShare(Quota.ofGpus(guaranteedGpus), 1, 0));
    IntStream.range(0, 4)
        .forEach(
            i -> small.addNode(job(gpus(1), Duration.ofMinutes(1)).queue("team").mayPreempt(true)));
    List<String> nodes =
        Stream.generate(
                () ->
                    large.addNode(
                        job(gpus(4), Duration.ofHours(1)).queue("other").priority(lowestPriority)))
            .limit(2)
            .toList();

    world.runMinutes(5);

    assertThat(nodes).filteredOn(node -> world.cluster.taints(node).isEmpty()).hasSize(open);
  }

  @Test
  void aClosedNodeThatLosesItsGpusIsUnhealthy() {
    String node = closedLargeNode(Duration.ofHours(1));

    world.cluster.edit(
        node,
        builder ->
            builder.shape(node(96, 1000, 0).toBuilder().taints(List.of(Taint.CLOSED)).build()));

    assertReason(world.whyKept(node), Reason.Code.NODE_UNHEALTHY);
  }

  private String closedLargeNode(Duration heldFor) {
    runOnSmallNodes(4, Pod.Mobility.PROTECTED);
    String node = large.addNode(job(gpus(4), heldFor));
    world.runMinutes(3);
    assertThat(world.cluster.taints(node)).containsExactly(Taint.CLOSED);
    return node;
  }

  private void runOnSmallNodes(int pods, Pod.Mobility mobility) {
    IntStream.range(0, pods)
        .forEach(i -> small.addNode(job(gpus(1), Duration.ofMinutes(1)).mobility(mobility)));
  }

  private Pod.Builder job(PodShape shape, Duration age) {
    return pod("job-" + ++serial, shape)
        .createdAt(world.now.minus(age))
        .mobility(Pod.Mobility.PROTECTED);
  }

  private void pendJob(PodShape shape) {
    world.pend(1, shape, pod -> pod.mobility(Pod.Mobility.PROTECTED));
  }
}
