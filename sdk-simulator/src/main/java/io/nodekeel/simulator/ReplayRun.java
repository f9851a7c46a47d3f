package io.nodekeel.simulator;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Comparators;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.Decision;
import io.nodekeel.simulator.internal.SimulatedAutoscaler;
import io.nodekeel.simulator.internal.cloud.Outage;
import io.nodekeel.simulator.internal.cloud.SimulatedCloud;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.simulator.internal.workload.Job;
import io.nodekeel.simulator.internal.world.SimulatedCluster;
import io.nodekeel.simulator.internal.world.VirtualTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of a {@link Replay}. */
final class ReplayRun {
  /** How long to wait, beyond a few boot times, for a pending pod once nothing else runs. */
  private static final Duration PENDING_POD_TIMEOUT = Duration.ofHours(2);

  /** How long to wait for scale-down. Spare nodes, or a policy that keeps nodes, never go. */
  private static final Duration SCALE_DOWN_TIMEOUT = Duration.ofDays(2);

  private static final Setting<Boolean> STEER =
      Setting.flag("steer-scheduler", "Whether pods are nominated.").withDefault("false");

  private final Workload workload;
  private final VirtualTime time = new VirtualTime();
  private final ReportBuilder reportBuilder;
  private final SimulatedCluster cluster;
  private final Pod.Scoring scoring;
  private final Map<String, Reason> lastReasons = new HashMap<>();
  private final List<UnplacedJob> unplaced = new ArrayList<>();

  /** Thrown after the current event, because the engine catches what its listeners throw. */
  private @Nullable RuntimeException failure;

  ReplayRun(Workload workload, Pod.Scoring scoring, Consumer<ReplayEvent> events) {
    this.workload = workload;
    reportBuilder = new ReportBuilder(workload);
    cluster =
        new SimulatedCluster(
            time,
            workload.queues,
            reportBuilder.andThen(
                event -> {
                  try {
                    events.accept(event);
                  } catch (RuntimeException e) {
                    failure = e;
                  }
                }));
    this.scoring = scoring;
    cluster.scheduleBy(scoring);
  }

  ReplayReport run(Autoscaler.Builder builder, Settings settings) {
    SimulatedAutoscaler simulated =
        SimulatedAutoscaler.assemble(
            builder.cluster(cluster).listener(this::onDecision), time, workload.groups, settings);
    SimulatedCloud cloud = simulated.cloud();
    if (scoring == Pod.Scoring.SPREAD && settings.get(STEER)) {
      cluster.showStartingNodes();
    }
    workload.jobs.forEach(cluster::submit);
    simulated.connect(cluster, time, settings);
    workload.outages.forEach(cloud::addOutage);

    try (Autoscaler autoscaler = simulated.autoscaler()) {
      autoscaler.start();
      runJobs(cloud);
      Instant end = time.instant().plus(SCALE_DOWN_TIMEOUT);
      runWhile(
          () ->
              time.instant().isBefore(end)
                  && cloud.groups().stream()
                      .anyMatch(group -> group.target() > group.spec().min()));
    }
    checkState(
        cluster.violations().isEmpty(), "the autoscaler broke a promise: %s", cluster.violations());
    return reportBuilder.report(unplaced, settings, scoring);
  }

  private void runJobs(SimulatedCloud cloud) {
    Instant outagesEnd =
        VirtualTime.START.plus(longest(cloud.outages().stream().map(Outage::until)));
    Duration timeout =
        PENDING_POD_TIMEOUT.plus(
            longest(workload.groups.stream().map(GroupSpec::boot)).multipliedBy(3));
    runWhile(
        () ->
            !cluster.isIdle()
                || (cluster.hasPendingPods()
                    && time.instant()
                        .isBefore(
                            Comparators.max(cluster.lastPodEvent(), outagesEnd).plus(timeout))));
    cluster
        .cancelPending()
        .forEach(
            (job, podIds) ->
                unplaced.add(new UnplacedJob(job.name(), whyNeverStarted(job, podIds))));
  }

  /**
   * Falls back on a general reason, since a policy that ignores gangs or queues reports that such a
   * job's pods fit an existing node.
   */
  private Reason whyNeverStarted(Job job, List<String> podIds) {
    return podIds.stream()
        .flatMap(podId -> Stream.ofNullable(lastReasons.get(podId)))
        .filter(reason -> reason.code() != Reason.Code.FITS_EXISTING_NODE)
        .findFirst()
        .orElseGet(
            () ->
                workload.queues.isEmpty() || job.queue().isEmpty()
                    ? Reason.of(
                        Reason.Code.OTHER,
                        "The policy counted on room that the scheduler did not find for the whole job.")
                    : Reason.of(
                        Reason.Code.QUEUE_LIMIT,
                        "It has nodes, but the scheduler did not start it; check the limits of queue "
                            + job.queue()
                            + "."));
  }

  private void runWhile(BooleanSupplier condition) {
    while (condition.getAsBoolean() && time.runNext()) {
      if (failure != null) {
        throw failure;
      }
    }
  }

  private void onDecision(Decision decision) {
    if (decision.kind() == Decision.Kind.POD_WAITS) {
      lastReasons.put(decision.subject(), decision.reason());
    }
    SimulatedAutoscaler.defectIn(decision).ifPresent(defect -> failure = defect);
  }

  private static Duration longest(Stream<Duration> durations) {
    return durations.max(Comparator.naturalOrder()).orElse(Duration.ZERO);
  }
}
