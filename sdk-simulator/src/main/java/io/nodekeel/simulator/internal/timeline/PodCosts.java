package io.nodekeel.simulator.internal.timeline;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.engine.internal.billing.CostShares;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.simulator.internal.workload.Job;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** How long each kind of pod ran in each group, and what that part of the nodes cost. */
public final class PodCosts {
  private record Kind(String queue, String namespace, PodShape shape, String group) {}

  /** The sum of the pods' end times, minus the sum of their start times. */
  private final Map<Kind, Long> millis = new LinkedHashMap<>();

  /** Notes that a pod starts, with a {@code change} of 1, or stops, with -1. */
  public void run(Duration time, Job job, String group, int change) {
    millis.merge(
        new Kind(job.queue(), job.metadata().namespace(), job.shape(), group),
        -change * time.toMillis(),
        Long::sum);
  }

  /**
   * The shares of the queues and namespaces. Each pod is counted as if it had its node to itself,
   * so the idle cost and the total mean nothing.
   */
  public CostShares shares(Map<String, GroupSpec> groups) {
    CostShares shares = new CostShares();
    millis.forEach(
        (kind, ran) -> {
          GroupSpec group = requireNonNull(groups.get(kind.group()));
          Pod pod =
              Pod.builder("", kind.shape()).queue(kind.queue()).namespace(kind.namespace()).build();
          group
              .pricePerHour()
              .ifPresent(price -> shares.add(group.shape(), List.of(pod), price * ran / 3_600_000));
        });
    return shares;
  }
}
