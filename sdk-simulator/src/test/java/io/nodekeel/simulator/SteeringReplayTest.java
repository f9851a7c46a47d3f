package io.nodekeel.simulator;

import static io.nodekeel.simulator.Workloads.group;
import static io.nodekeel.simulator.Workloads.job;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.config.Settings;
import io.nodekeel.simulator.internal.workload.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The simulated kube-scheduler heeds nominations. */
class SteeringReplayTest {
  private final List<ReplayEvent> events = new ArrayList<>();

  @Test
  void aSpreadingSchedulerStrandsTheLargestPodUnaided() {
    replay(Pod.Scoring.SPREAD, false, 3, 3, 5, 5, 8);

    assertThat(events(ReplayEvent.Kind.REQUEST)).hasSizeGreaterThan(3);
    assertThat(events(ReplayEvent.Kind.NOMINATE)).isEmpty();
  }

  @Test
  void steeredItBindsEveryPodWhereItWasNominatedAsSoonAsTheNodeIsReady() {
    replay(Pod.Scoring.SPREAD, true, 3, 3, 5, 5, 8);

    assertThat(events(ReplayEvent.Kind.REQUEST)).hasSize(3);
    assertThat(nodeByJob(ReplayEvent.Kind.BIND))
        .hasSize(5)
        .isEqualTo(nodeByJob(ReplayEvent.Kind.NOMINATE));
    assertThat(events(ReplayEvent.Kind.BIND))
        .extracting(ReplayEvent::time)
        .containsOnly(events(ReplayEvent.Kind.READY).get(0).time());
  }

  @Test
  void aFailedAttemptErasesANominationWhichIsThenMadeAgain() {
    // The second job's arrival has the scheduler try the first while its node is starting.
    run(
        Pod.Scoring.SPREAD,
        true,
        job("first", 0, 600, 1, 1, GpuRequest.whole(8), false),
        job("second", 175, 600, 1, 1, GpuRequest.whole(8), false));

    assertThat(events(ReplayEvent.Kind.NOMINATE))
        .extracting(ReplayEvent::job)
        .containsExactly("first", "first", "second");
  }

  @Test
  void thePackingSchedulerIsLeftAlone() {
    replay(Pod.Scoring.PACK, false, 3, 3, 5, 5, 8);
    List<ReplayEvent> unsteered = List.copyOf(events);
    events.clear();

    replay(Pod.Scoring.PACK, true, 3, 3, 5, 5, 8);

    assertThat(events).isNotEmpty().isEqualTo(unsteered);
  }

  private void replay(Pod.Scoring scoring, boolean steered, int... gpus) {
    run(
        scoring,
        steered,
        IntStream.range(0, gpus.length)
            .mapToObj(i -> job("job-" + i, 0, 3600, 1, 1, GpuRequest.whole(gpus[i]), false))
            .toArray(Job[]::new));
  }

  private void run(Pod.Scoring scoring, boolean steered, Job... jobs) {
    Replay.of(Workloads.of(List.of(group("g", 8, 10)), jobs))
        .scheduler(scoring)
        .settings(Settings.of(Map.of("steer-scheduler", steered)))
        .onEvent(events::add)
        .run();
  }

  private List<ReplayEvent> events(ReplayEvent.Kind kind) {
    return events.stream().filter(event -> event.kind() == kind).toList();
  }

  private Map<String, String> nodeByJob(ReplayEvent.Kind kind) {
    return events(kind).stream().collect(Collectors.toMap(ReplayEvent::job, ReplayEvent::node));
  }
}
