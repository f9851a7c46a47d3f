package io.nodekeel.simulator;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.simulator.internal.cloud.Outage;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.simulator.internal.workload.GroupsFile;
import io.nodekeel.simulator.internal.workload.Job;
import io.nodekeel.simulator.internal.workload.JobsFile;
import io.nodekeel.simulator.internal.workload.NodesFile;
import io.nodekeel.simulator.internal.workload.QueuesFile;
import io.nodekeel.simulator.internal.workload.RecordedNode;
import io.nodekeel.simulator.internal.workload.SampleWorkload;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Jobs over time, and the node groups that could run them. Immutable and thread-safe.
 *
 * <p>Its files are a stored format: later releases may add optional columns, and go on reading the
 * present ones. A file is read whole or refused; no row is dropped or guessed at.
 */
public final class Workload {
  final ImmutableList<Job> jobs;
  final ImmutableList<GroupSpec> groups;
  final ImmutableList<Queue> queues;
  final ImmutableList<Outage> outages;

  /** Empty unless they were recorded. */
  final ImmutableList<RecordedNode> recordedNodes;

  Workload(List<Job> jobs, List<GroupSpec> groups, List<Queue> queues, List<Outage> outages) {
    this(jobs, groups, queues, outages, List.of());
  }

  private Workload(
      List<Job> jobs,
      List<GroupSpec> groups,
      List<Queue> queues,
      List<Outage> outages,
      List<RecordedNode> recordedNodes) {
    this.recordedNodes = ImmutableList.copyOf(recordedNodes);
    this.jobs = ImmutableList.copyOf(jobs);
    this.groups = ImmutableList.copyOf(groups);
    this.queues = ImmutableList.copyOf(queues);
    this.outages = ImmutableList.copyOf(outages);
  }

  /**
   * Reads a {@code jobs.csv} and a {@code groups.csv}.
   *
   * @throws InputException if either cannot be read, is malformed or is beyond a limit, or if they
   *     spell a GPU model differently
   */
  public static Workload read(Path jobsFile, Path groupsFile) {
    JobsFile.Contents jobs = JobsFile.readWithModels(jobsFile);
    List<GroupSpec> groups = GroupsFile.read(groupsFile);
    jobs.checkModels(groups);
    return new Workload(jobs.jobs(), groups, List.of(), List.of());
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
   * @throws InputException if the file cannot be used, or a job names one of its queues in another
   *     letter case
   */
  public Workload withQueues(Path queuesFile) {
    Map<String, Queue> all =
        new LinkedHashMap<>(Maps.uniqueIndex(QueuesFile.readFor(queuesFile, jobs), Queue::name));
    jobs.stream()
        .map(Job::queue)
        .filter(name -> !name.isEmpty())
        .forEach(name -> all.computeIfAbsent(name, Queue::named));
    return new Workload(jobs, groups, List.copyOf(all.values()), outages, recordedNodes);
  }

  /**
   * A copy with the {@code nodes.csv} of a recording, whose bill is then set beside a replay's. It
   * has no effect on the replay itself.
   *
   * @throws InputException if the file cannot be used, or names a group that is not here
   */
  public Workload withRecordedNodes(Path nodesFile) {
    return new Workload(jobs, groups, queues, outages, NodesFile.read(nodesFile, groups));
  }

  /** The number of jobs, where a gang is one. */
  public int jobCount() {
    return jobs.size();
  }

  /** The number of replicas of all jobs. */
  public int podCount() {
    return jobs.stream().mapToInt(Job::replicas).sum();
  }
}
