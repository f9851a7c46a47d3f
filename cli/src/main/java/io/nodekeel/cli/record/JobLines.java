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
  String of(List<Life> cohort) {
    Map<Object, List<Life>> alike = new LinkedHashMap<>();
    for (Life life : cohort) {
      life.likeness.losses().forEach(loss -> caveats.add(loss, life.facts.id()));
      alike
          .computeIfAbsent(
              life.likeness.inGang() ? life.likeness.kind() : life, unused -> new ArrayList<>())
          .add(life);
    }
    if (alike.size() > 1) {
      cohort.stream()
          .filter(life -> life.likeness.inGang())
          .forEach(life -> caveats.add(Caveats.Kind.GANG_SPLIT, life.facts.id()));
    }
    jobs += alike.size();
    pods += cohort.size();
    return alike.values().stream().map(this::line).collect(Collectors.joining());
  }

  long jobs() {
    return jobs;
  }

  long pods() {
    return pods;
  }

  private String line(List<Life> replicas) {
    Life first = replicas.get(0);
    Pod like = first.likeness.pod();
    String name =
        (replicas.size() > 1 ? PodLives.podGroupOf(first.facts) : like.id())
            + "@"
            + Ascii.truncate(first.facts.uid(), UID_LENGTH, "");
    Pod.Builder job =
        Pod.builder(name, like.shape())
            .mobility(like.mobility())
            .priority(like.priority())
            .preemptible(like.preemptible());
    like.queue().ifPresent(job::queue);
    like.gang().ifPresent(gang -> job.gang(gang, like.podSet()));
    // A gang can start once its last pod exists. The mean keeps the GPU-hours that it took.
    Instant submit = Collections.max(Lists.transform(replicas, life -> life.submit));
    Duration duration =
        replicas.stream()
            .map(Life::duration)
            .reduce(Duration.ZERO, Duration::plus)
            .dividedBy(replicas.size());
    return WorkloadExport.jobLine(
        job.build(),
        replicas.size(),
        Duration.between(start, submit),
        duration,
        first.likeness.nodes());
  }
}
