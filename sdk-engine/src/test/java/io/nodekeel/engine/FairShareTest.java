package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G4;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.Shapes.selecting;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When not all jobs can start, nodes are bought for those that a fair-share scheduler takes. */
class FairShareTest {
  private final World world = new World();

  @BeforeEach
  void addAGroupForEachTeamUnderOneLimit() {
    world.cluster.queues.add(
        Queue.named("org").withLimit(Quota.ofGpus(6)).withFairShare(Quota.ofGpus(6), 1, 0));
    List.of("early", "late").forEach(team -> world.group(team, labelled(G1, "team", team)));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "equal teams,       0, 1, 0, 3",
    "a guarantee,       4, 1, 0, 5",
    "twice the weight,  0, 2, 0, 4",
    "a higher priority, 0, 1, 1, 6",
    "no weight,         0, 0, 0, 0"
  })
  void theLimitIsSharedWhoeverCameFirst(
      String name, int guarantee, int weight, int priority, int forLate) {
    submit("early", 0, 1, 0);
    submit("late", guarantee, weight, priority);

    Map<String, Integer> increases = world.increases();

    assertThat(increases.getOrDefault("late", 0)).as(name).isEqualTo(forLate);
    assertThat(increases.getOrDefault("early", 0)).isEqualTo(6 - forLate);
  }

  @Test
  void runningPodsCountTowardATeamsShare() {
    world.group("full", G4).addNode(pod("running", gpus(3)).queue("early"));
    submit("early", 0, 1, 0);
    submit("late", 0, 1, 0);

    assertThat(world.increases()).isEqualTo(Map.of("late", 3));
  }

  private void submit(String team, int guarantee, int weight, int priority) {
    world.cluster.queues.add(
        Queue.named(team)
            .withParent("org")
            .withFairShare(Quota.ofGpus(guarantee), weight, priority));
    world.pend(6, selecting(gpus(1), "team", team), pod -> pod.queue(team));
  }
}
