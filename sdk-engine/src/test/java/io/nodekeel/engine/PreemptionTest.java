package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G4;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.api.policy.Reason;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the scheduler would free, by evicting pods or because they are ending, is not bought. */
class PreemptionTest {
  private final World world = new World();

  @Test
  void aGangBuysWhatPreemptionLeavesItShortOfAndKeepsThoseNodes() {
    FakeGroup group = world.group("a", G8).bounds(0, 4);
    group.addNode(pod("low", gpus(8)));
    pendUrgentGang(4, true);
    assertThat(world.increases()).isEqualTo(Map.of("a", 3));

    IntStream.range(0, 3).forEach(i -> group.addNode());
    world.crash();
    assertThat(world.increases()).isEmpty();
    assertReason(world.whyKept("a-4"), Reason.Code.ROOM_NEEDED);
  }

  @ParameterizedTest
  @CsvSource({"false, 0, true", "true, 10, true", "true, 0, false"})
  void nothingIsBoughtIfTheSchedulerWouldNotPreempt(
      boolean mayPreempt, int priority, boolean preemptible) {
    world
        .group("a", G8)
        .bounds(0, 4)
        .addNode(pod("other", gpus(8)).priority(priority).preemptible(preemptible));
    String member = pendUrgentGang(4, mayPreempt);

    assertThat(world.increases()).isEmpty();
    assertReason(world.whyWaiting(member), Reason.Code.GANG_DOES_NOT_FIT);
  }

  @Test
  void noVictimIsCountedWhileTheWholeGangCanBeBought() {
    world.group("a", G8).addNode(pod("low", gpus(8)));
    pendUrgentGang(4, true);

    assertThat(world.increases()).isEqualTo(Map.of("a", 4));
  }

  @Test
  void aGangThatNeedsNoNodeOfOursIsLeftToTheScheduler() {
    world.group("a", G8).bounds(0, 1).addNode(pod("low", gpus(8)));
    Gang gang = Gang.of("urgent", 2);
    String member = world.pend(2, gpus(4), pod -> pod.gang(gang).priority(10).mayPreempt(true));

    assertReason(world.whyWaiting(member), Reason.Code.GANG_DOES_NOT_FIT);
  }

  @ParameterizedTest
  @CsvSource({"8, 0, 1", "16, 0, 2", "16, 8, 1", "4, 0, 0", "16, 16, 0"})
  void aTeamGetsNodesForWhatItCanReclaim(int guarantee, int borrowersGuarantee, int bought) {
    FakeGroup small = world.group("small", G4);
    IntStream.range(0, 4)
        .forEach(i -> small.addNode(pod("borrowed" + i, gpus(4)).queue("borrower")));
    world.group("large", G8);
    world.cluster.queues.addAll(
        List.of(
            Queue.named("org").withLimit(Quota.ofGpus(16)),
            team("team", guarantee),
            team("borrower", borrowersGuarantee)));
    world.pend(3, gpus(8), pod -> pod.queue("team").mayPreempt(true));

    assertThat(world.increases()).isEqualTo(bought == 0 ? Map.of() : Map.of("large", bought));
  }

  @Test
  void theRoomOfAPodThatHangsIsNotWaitedFor() {
    world
        .group("a", G8)
        .addNode(
            pod("hung", gpus(8))
                .mobility(Pod.Mobility.TERMINATING)
                .hinderedBecause("it is overdue"));
    world.pend(1, gpus(8));

    assertThat(world.increases()).isEqualTo(Map.of("a", 1));
  }

  @Test
  void aBorrowerLosesWholeNodesRatherThanItsNewestPods() {
    FakeGroup group = world.group("a", G8).bounds(0, 3);
    for (int node = 0; node < 2; node++) {
      group.addNode(
          pod("old" + node, gpus(4)).queue("borrower"),
          pod("new" + node, gpus(4)).queue("borrower").createdAt(Instant.EPOCH.plusSeconds(9)));
    }
    world.cluster.queues.addAll(List.of(Queue.named("org"), team("team", 16), team("borrower", 8)));
    Gang gang = Gang.of("train", 2);
    world.pend(2, gpus(8), pod -> pod.gang(gang).queue("team").mayPreempt(true));

    assertThat(world.increases()).isEqualTo(Map.of("a", 1));
  }

  @Test
  void aGangThatCannotPreemptDoesNotStopASimilarOneThatCan() {
    world.group("a", G8).bounds(0, 2).addNode(pod("low", gpus(8)));
    for (int gpus : List.of(16, 8)) {
      Gang gang = Gang.of("with-" + gpus, 3);
      world.pend(1, Shapes.cpus(1), pod -> pod.gang(gang).priority(10).mayPreempt(true));
      world.pend(2, gpus(gpus), pod -> pod.gang(gang).priority(10).mayPreempt(true));
    }

    assertThat(world.increases()).isEqualTo(Map.of("a", 1));
  }

  @Test
  void aGangWaitsForPodsThatAreEndingButNotForLong() {
    FakeGroup group = world.group("a", G8);
    IntStream.range(0, 2)
        .forEach(i -> group.addNode(pod("old" + i, gpus(8)).mobility(Pod.Mobility.TERMINATING)));
    world.pendGang(Gang.of("next", 2), 2, gpus(8));

    world.runSeconds(110);
    assertThat(group.target).isEqualTo(2);
    world.runSeconds(20);
    assertThat(group.target).isEqualTo(4);
  }

  @Test
  void noPodIsMovedOntoRoomThatIsNotFreeYet() {
    FakeGroup group = world.group("a", G8);
    group.addNode(
        pod("old", gpus(6)).mobility(Pod.Mobility.TERMINATING),
        pod("stays", gpus(2)).protectedBecause("it says so"));
    String node = group.addNode(pod("small", gpus(1)));
    world.pend(1, gpus(8));

    assertReason(world.whyKept(node), Reason.Code.NO_ROOM_ELSEWHERE);
  }

  private static Queue team(String name, int guarantee) {
    return Queue.named(name).withParent("org").withFairShare(Quota.ofGpus(guarantee), 1, 0);
  }

  private String pendUrgentGang(int size, boolean mayPreempt) {
    Gang gang = Gang.of("urgent", size);
    return world.pend(size, gpus(8), pod -> pod.gang(gang).priority(10).mayPreempt(mayPreempt));
  }
}
