package io.nodekeel.simulator;

import static io.nodekeel.simulator.Workloads.fixed;
import static io.nodekeel.simulator.Workloads.group;
import static io.nodekeel.simulator.Workloads.job;
import static io.nodekeel.simulator.Workloads.policy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.Policies;
import io.nodekeel.simulator.internal.report.EventLog;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.simulator.internal.workload.Job;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReplayTest {
  private static final GpuRequest ONE = GpuRequest.whole(1);

  private final List<ReplayEvent> events = new ArrayList<>();
  private final List<Decision> decisions = new ArrayList<>();

  @Test
  void oneJobFromZeroAndBackAgain() throws IOException {
    StringWriter csv = new StringWriter();

    ReplayReport report =
        Replay.of(
                Workloads.of(
                    List.of(group("g", 1, 3.6)), job("a,\"b\"", 10, 100, 1, 1, ONE, false)))
            .settings(Settings.of(Map.of("group-defaults.unneeded-time", "10m")))
            .onEvent(new EventLog(csv))
            .run();

    assertThat(csv)
        .hasToString(
            """
        time_s,event,node,group,job,replica,devices
        11,request,g-1,g,,,
        191,ready,g-1,,,,
        191,bind,g-1,,"a,""b\""",0,0
        291,finish,g-1,,"a,""b\""",0,
        892,close,g-1,,,,
        897.5,remove,g-1,,,,
        """);
    assertThat(report.cost()).isCloseTo(0.8865, within(1e-9));
    assertThat(report.meanWait()).hasSeconds(181);
  }

  @Test
  void theSchedulerPacksFractionsOnTheFullestDeviceAndCpuPodsOffGpuNodes() {
    run(
        Workloads.of(
            List.of(fixed(group("gpu", 2, 1), 2), fixed(group("cpu", 0, 1), 1)),
            job("a", 1, 50, 1, 1, GpuRequest.fraction(0.5), false),
            job("b", 2, 50, 1, 1, GpuRequest.fraction(0.7), false),
            job("c", 3, 50, 1, 1, GpuRequest.fraction(0.3), false),
            job("d", 4, 50, 1, 1, ONE, false),
            job("e", 5, 50, 1, 1, GpuRequest.NONE, false)));

    assertThat(of(ReplayEvent.Kind.BIND))
        .extracting(event -> event.node() + event.devices())
        .containsExactly("gpu-1[0]", "gpu-1[1]", "gpu-1[1]", "gpu-2[0]", "cpu-3[]");
  }

  @Test
  void aGangBindsWholeAndAJobThatDoesNotFitIsSkipped() {
    run(
        Workloads.of(
            List.of(fixed(group("g", 1, 1), 2)),
            job("first", 0, 100, 1, 1, ONE, false),
            job("gang", 1, 100, 2, 1, ONE, false),
            job("small", 2, 10, 1, 1, ONE, false)));

    assertThat(of(ReplayEvent.Kind.BIND))
        .extracting(event -> event.job() + "@" + event.time().toSeconds())
        .containsExactly("first@0", "small@2", "gang@100", "gang@100");
  }

  @Test
  void anEvictedPodIsBackAfterThirtySecondsAndRunsItsRemainingTime() {
    ReplayReport report =
        run(
            Workloads.of(
                List.of(group("g", 2, 1)),
                job("filler", 0, 600, 1, 1, ONE, false),
                job("x", 0, 9000, 1, 1, ONE, true),
                job("y", 300, 9000, 1, 1, ONE, false)));

    assertThat(of(ReplayEvent.Kind.EVICT)).extracting(ReplayEvent::job).containsExactly("x");
    assertThat(report.waitAtQuantile(1)).hasSeconds(181 + 30);
  }

  @ParameterizedTest
  @CsvSource({"quota,1", "stockout,31", "silent-stockout,902", "never-registers,902"})
  void demandMovesOnFromAGroupThatFails(String outage, long latestRequest) {
    Workload workload =
        Workloads.of(
            List.of(group("cheap", 1, 1), group("dear", 1, 2)), job("a", 0, 60, 1, 1, ONE, false));

    ReplayReport report =
        run(
            workload,
            Settings.of(Map.of("provider.outages", List.of("cheap " + outage + " 0 5000"))));

    assertThat(of(ReplayEvent.Kind.BIND)).extracting(ReplayEvent::group).containsExactly("dear");
    assertThat(report.meanWait()).isLessThanOrEqualTo(Duration.ofSeconds(latestRequest + 181));
    assertThat(of(ReplayEvent.Kind.REMOVE)).hasSameSizeAs(of(ReplayEvent.Kind.REQUEST));
  }

  @Test
  void queueLimitsBindTheSchedulerAndSaveTheDefaultPolicyNodes(@TempDir Path folder)
      throws IOException {
    Job[] jobs =
        IntStream.range(0, 3)
            .mapToObj(
                i ->
                    new Job(
                        "j" + i,
                        "team",
                        Duration.ZERO,
                        Duration.ofHours(1),
                        1,
                        PodShape.of(Resources.NONE, ONE),
                        false,
                        0,
                        true,
                        Pod.Spot.UNSTATED,
                        true))
            .toArray(Job[]::new);
    Workload workload =
        Workloads.of(List.of(group("g", 1, 1)), jobs)
            .withQueues(
                Files.writeString(
                    folder.resolve("queues.csv"), "name,parent,gpus\nall,,1\nteam,all,\n"));

    ReplayReport ours = run(workload);
    ReplayReport classic = run(workload, policy(Policies.CLASSIC));

    assertThat(ours.waitAtQuantile(1)).isGreaterThan(Duration.ofHours(2));
    assertThat(List.of(ours.peakNodes(), classic.peakNodes())).containsExactly(1, 3);
  }

  @ParameterizedTest
  @ValueSource(strings = {Policies.DEFAULT, Policies.CLASSIC, Policies.CLASSIC_PRICE})
  void endsAtTheMinimumAndExplainsJobsThatCanNeverRun(String policy) {
    ReplayReport report =
        run(
            Workloads.of(
                List.of(group("g", 1, 1)),
                job("huge", 0, 60, 1, 99, ONE, false),
                job("wide", 0, 60, 11, 1, ONE, false),
                job("fine", 0, 60, 1, 1, ONE, false)),
            policy(policy));

    assertThat(report.finishedPods()).isEqualTo(1);
    assertThat(report.unplaced()).extracting(UnplacedJob::job).containsExactly("huge", "wide");
    assertThat(report.unplaced().get(0).reason().message()).contains("too little CPU");
    assertThat(report.unplaced().get(1).reason().message()).contains("maximum of 10");
    assertThat(report.nodesLeft()).isZero();
    assertThat(of(ReplayEvent.Kind.REMOVE)).hasSameSizeAs(of(ReplayEvent.Kind.REQUEST));
  }

  @Test
  void aWarmSpareEndsTheWaitAndIsBilled() {
    Workload workload =
        Workloads.of(List.of(group("g", 1, 1)), job("a", 3600, 60, 1, 1, ONE, false));

    ReplayReport report = run(workload, Settings.of(Map.of("groups.g.spare-nodes", 1)));

    assertThat(report.meanWait()).isZero();
    assertThat(report.cost()).isGreaterThan(1);
    assertThat(report.nodesLeft()).isEqualTo(1);
  }

  @Test
  void nodesThatBootSlowlyStillArrive() {
    GroupSpec slow =
        new GroupSpec(
            "slow",
            group("g", 1, 1).shape(),
            0,
            1,
            OptionalDouble.empty(),
            Duration.ofHours(3),
            CapacityType.ON_DEMAND);

    assertThat(run(Workloads.of(List.of(slow), job("a", 0, 0, 1, 1, ONE, false))).finishedPods())
        .isEqualTo(1);
  }

  @Test
  void aPolicyThatThrowsEndsTheReplay() {
    Replay replay =
        Replay.of(Workload.sample(1))
            .policy(
                (snapshot, context) -> {
                  throw new ArithmeticException("broken");
                });

    assertThatThrownBy(replay::run)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("broken");
  }

  @Property(tries = 25, seed = "20300101")
  void cuttingATraceShortChangesNoEarlierDecision(@ForAll long seed, @ForAll boolean classic) {
    Workload whole = Workload.sample(seed);
    Duration cut = Duration.ofSeconds(3600 + new Random(seed).nextInt(6 * 3600));
    // Later jobs are dropped, and those that outlast the cut end at another time.
    List<Job> before =
        whole.jobs.stream()
            .filter(job -> job.submit().compareTo(cut) < 0)
            .map(
                job ->
                    job.submit().plus(job.duration()).compareTo(cut) < 0
                        ? job
                        : Job.of(
                            job.name(),
                            job.submit(),
                            cut.minus(job.submit()),
                            job.replicas(),
                            job.shape(),
                            job.movable()))
            .toList();
    Settings settings = policy(classic ? Policies.CLASSIC : Policies.DEFAULT);

    List<Object> ofWhole = historyBefore(cut, whole, settings);
    List<Object> ofCut =
        historyBefore(
            cut, new Workload(before, whole.groups, whole.queues, whole.outages), settings);

    assertThat(before).hasSizeLessThan(whole.jobs.size());
    assertThat(ofCut).hasSizeGreaterThan(20).isEqualTo(ofWhole);
  }

  @Property(tries = 25, seed = "20300102")
  void everyJobOfAnySampleRunsAndEveryNodeIsGivenBack(@ForAll long seed) {
    events.clear();
    Workload workload = Workload.sample(seed);

    assertThat(run(workload).finishedPods()).isEqualTo(workload.podCount());
    assertThat(of(ReplayEvent.Kind.REMOVE)).hasSameSizeAs(of(ReplayEvent.Kind.REQUEST));
    assertThat(decisions)
        .extracting(Decision::kind)
        .contains(Decision.Kind.BACK_OFF)
        .doesNotContain(Decision.Kind.REFUSE, Decision.Kind.FAILURE);
  }

  private static List<Object> historyBefore(Duration cut, Workload workload, Settings settings) {
    List<Object> history = new ArrayList<>();
    Replay.of(workload)
        .settings(settings)
        .onEvent(event -> history.add(event.time().compareTo(cut) < 0 ? event : null))
        .listener(
            decision ->
                history.add(decision.time().isBefore(Replay.START.plus(cut)) ? decision : null))
        .run();
    return history.stream().filter(Objects::nonNull).toList();
  }

  private ReplayReport run(Workload workload) {
    return run(workload, Settings.EMPTY);
  }

  private ReplayReport run(Workload workload, Settings settings) {
    return Replay.of(workload)
        .settings(settings)
        .onEvent(events::add)
        .listener(decisions::add)
        .run();
  }

  private List<ReplayEvent> of(ReplayEvent.Kind kind) {
    return events.stream().filter(event -> event.kind() == kind).toList();
  }
}
