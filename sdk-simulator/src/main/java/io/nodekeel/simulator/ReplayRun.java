package io.nodekeel.simulator;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Comparators;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.Decision;
import io.nodekeel.simulator.internal.Rig;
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
  /**
   * With nothing running, a pod that has not started after this long and a few boots never will.
   */
  private static final Duration PATIENCE_FOR_PODS = Duration.ofHours(2);

  /** Warm spares, or a policy that never scales down, keep the fleet above its minimum for ever. */
  private static final Duration PATIENCE_FOR_NODES = Duration.ofDays(2);

  private final Workload workload;
  private final VirtualTime time = new VirtualTime();
  private final Accountant accountant;
  private final SimulatedCluster cluster;
  private final Map<String, Reason> lastReasons = new HashMap<>();
  private final List<UnplacedJob> unplaced = new ArrayList<>();

  /** Kept to be thrown later, because the engine contains whatever is thrown into it. */
  private @Nullable RuntimeException failure;

  ReplayRun(Workload workload, Consumer<ReplayEvent> events) {
    this.workload = workload;
    accountant = new Accountant(workload);
    cluster =
        new SimulatedCluster(
            time,
            workload.queues,
            accountant.andThen(
                event -> {
                  try {
                    events.accept(event);
                  } catch (RuntimeException e) {
                    failure = e;
                  }
                }));
  }

  ReplayReport run(Autoscaler.Builder builder, Settings settings) {
    Rig rig =
        Rig.assemble(
            builder.cluster(cluster).listener(this::hear), time, workload.groups, settings);
    SimulatedCloud cloud = rig.cloud();
    cloud.observe(cluster);
    cloud.groups().forEach(group -> group.raiseTo(group.spec().min()));
    workload.outages.forEach(cloud::addOutage);
    workload.jobs.forEach(cluster::submit);
    try (Autoscaler autoscaler = rig.autoscaler()) {
      autoscaler.start();
      runJobs(cloud);
      Instant end = time.instant().plus(PATIENCE_FOR_NODES);
      runWhile(
          () ->
              time.instant().isBefore(end)
                  && cloud.groups().stream()
                      .anyMatch(group -> group.target() > group.spec().min()));
    }
    checkState(
        cluster.violations().isEmpty(), "the autoscaler broke a promise: %s", cluster.violations());
    return accountant.report(unplaced);
  }

  private void runJobs(SimulatedCloud cloud) {
    Instant outagesEnd =
        VirtualTime.START.plus(longest(cloud.outages().stream().map(Outage::until)));
    Duration patience =
        PATIENCE_FOR_PODS.plus(
            longest(workload.groups.stream().map(GroupSpec::boot)).multipliedBy(3));
    runWhile(
        () ->
            !cluster.isIdle()
                || (cluster.hasPendingPods()
                    && time.instant()
                        .isBefore(
                            Comparators.max(cluster.lastPodEvent(), outagesEnd).plus(patience))));
    cluster
        .cancelPending()
        .forEach(
            (job, podIds) ->
                unplaced.add(new UnplacedJob(job.name(), whyNeverStarted(job, podIds))));
  }

  /** A policy that knows no gangs or queues takes such a job's pods for ones about to be bound. */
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

  private void hear(Decision decision) {
    if (decision.kind() == Decision.Kind.POD_WAITS) {
      lastReasons.put(decision.subject(), decision.reason());
    }
    Rig.defectIn(decision).ifPresent(defect -> failure = defect);
  }

  private static Duration longest(Stream<Duration> durations) {
    return durations.max(Comparator.naturalOrder()).orElse(Duration.ZERO);
  }
}
