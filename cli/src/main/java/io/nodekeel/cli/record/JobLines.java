package io.nodekeel.cli.record;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.simulator.internal.workload.WorkloadExport;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Turns pods that have ended into lines of {@code jobs.csv}, and counts them. */
final class JobLines {
  /** Enough of a UID to tell apart the pods that have had one name. */
  private static final int UID_LENGTH = 13;

  private final Instant start;
  private final Caveats caveats;
  private long jobs;
  private long pods;

  JobLines(Instant start, Caveats caveats) {
    this.start = start;
    this.caveats = caveats;
  }

  /** One line for each kind of pod in a gang, and one for each other pod. */
  String of(List<PodRun> runGroup) {
    Map<Object, List<PodRun>> alike = new LinkedHashMap<>();
    for (PodRun run : runGroup) {
      run.simplified.losses().forEach(loss -> caveats.add(loss, run.info.id()));
      alike
          .computeIfAbsent(
              run.simplified.inGang() ? run.simplified.kind() : run, unused -> new ArrayList<>())
          .add(run);
    }
    if (alike.size() > 1) {
      runGroup.stream()
          .filter(run -> run.simplified.inGang())
          .forEach(run -> caveats.add(Caveats.Kind.GANG_SPLIT, run.info.id()));
    }
    jobs += alike.size();
    pods += runGroup.size();
    return alike.values().stream().map(this::line).collect(Collectors.joining());
  }

  long jobs() {
    return jobs;
  }

  long pods() {
    return pods;
  }

  private String line(List<PodRun> replicas) {
    PodRun first = replicas.get(0);
    Pod like = first.simplified.pod();
    String name =
        (replicas.size() > 1 ? PodTracker.podGroupOf(first.info) : like.id())
            + "@"
            + Ascii.truncate(first.info.uid(), UID_LENGTH, "");
    Pod.Builder job =
        Pod.builder(name, like.shape())
            .mobility(like.mobility())
            .priority(like.priority())
            .preemptible(like.preemptible())
            .spot(like.spot())
            .namespace(like.namespace());
    like.owner()
        .filter(owner -> !owner.kind().isEmpty() && !owner.name().isEmpty())
        .ifPresent(job::owner);
    like.queue().ifPresent(job::queue);
    like.gang().ifPresent(gang -> job.gang(gang, like.podSet()));
    // A gang is submitted when its last pod exists. Its duration is the mean of its pods', so that
    // its GPU-hours stay the same.
    Instant submit = Collections.max(Lists.transform(replicas, run -> run.submit));
    Duration duration =
        replicas.stream()
            .map(PodRun::duration)
            .reduce(Duration.ZERO, Duration::plus)
            .dividedBy(replicas.size());
    return WorkloadExport.jobLine(
        job.build(),
        replicas.size(),
        Duration.between(start, submit),
        duration,
        first.simplified.nodes());
  }
}
