package io.nodekeel.simulator;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.simulator.internal.cloud.Outage;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.simulator.internal.workload.GroupsFile;
import io.nodekeel.simulator.internal.workload.Job;
import io.nodekeel.simulator.internal.workload.JobsFile;
import io.nodekeel.simulator.internal.workload.QueuesFile;
import io.nodekeel.simulator.internal.workload.SampleWorkload;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Jobs over time, and the node groups that could run them. Immutable. */
public final class Workload {
  final ImmutableList<Job> jobs;
  final ImmutableList<GroupSpec> groups;
  final ImmutableList<Queue> queues;
  final ImmutableList<Outage> outages;

  Workload(List<Job> jobs, List<GroupSpec> groups, List<Queue> queues, List<Outage> outages) {
    this.jobs = ImmutableList.copyOf(jobs);
    this.groups = ImmutableList.copyOf(groups);
    this.queues = ImmutableList.copyOf(queues);
    this.outages = ImmutableList.copyOf(outages);
  }

  /**
   * Reads a {@code jobs.csv} and a {@code groups.csv}.
   *
   * @throws InputException if either cannot be used
   */
  public static Workload read(Path jobsFile, Path groupsFile) {
    return new Workload(JobsFile.read(jobsFile), GroupsFile.read(groupsFile), List.of(), List.of());
  }

  /** A made-up day with gangs, shared GPUs and a stockout. Later releases may change it. */
  public static Workload sample(long seed) {
    Duration from = SampleWorkload.FIRST_GANG.minusMinutes(15);
    Outage stockout =
        new Outage(
            SampleWorkload.CHEAP_TRAINING_GROUP, Outage.Kind.STOCKOUT, from, from.plusHours(1));
    return new Workload(
        SampleWorkload.jobs(seed), SampleWorkload.groups(), List.of(), List.of(stockout));
  }

  /**
   * A copy with the limits of a {@code queues.csv}. A queue that only the jobs name has none.
   *
   * @throws InputException if the file cannot be used
   */
  public Workload withQueues(Path queuesFile) {
    Map<String, Queue> all =
        new LinkedHashMap<>(Maps.uniqueIndex(QueuesFile.read(queuesFile), Queue::name));
    jobs.stream()
        .map(Job::queue)
        .filter(name -> !name.isEmpty())
        .forEach(name -> all.computeIfAbsent(name, Queue::named));
    return new Workload(jobs, groups, List.copyOf(all.values()), outages);
  }

  public int jobCount() {
    return jobs.size();
  }

  public int podCount() {
    return jobs.stream().mapToInt(Job::replicas).sum();
  }
}
