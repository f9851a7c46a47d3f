package io.nodekeel.simulator.internal.workload;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.simulator.Workload;
import io.nodekeel.simulator.internal.csv.TableWriter;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Turns pods, groups and queues into the text of the files that {@link Workload} reads, so that a
 * recorded cluster can be replayed. What has no column, such as host ports, is left out. The caller
 * keeps names unique, and stores the text as UTF-8. Stateless and thread-safe.
 */
public final class WorkloadExport {
  private static final double MIB = 1 << 20;

  private interface TextSource {
    void to(StringBuilder out) throws IOException;
  }

  private WorkloadExport() {}

  /** The first line of a {@code jobs.csv}, with its line end. */
  public static String jobsHeader() {
    return text(out -> WorkloadWriter.writeJobs(List.of(), out));
  }

  /**
   * One further line of a {@code jobs.csv}, for a job of pods like this one and named by its id.
   *
   * @param submit from the start of the workload
   * @param nodes stands in for the pod's selector: any number of values of {@link
   *     NodeLabels#GPU_MODEL}, and one of each other label
   * @throws IllegalArgumentException if the pod asks for GPU memory or for shares of several
   *     devices, or if {@code nodes} says more than the format can
   */
  public static String jobLine(
      Pod pod, int replicas, Duration submit, Duration duration, List<LabelRequirement> nodes) {
    List<String> models = new ArrayList<>();
    Map<String, String> labels = new TreeMap<>();
    for (LabelRequirement each : nodes) {
      boolean model = each.key().equals(NodeLabels.GPU_MODEL);
      checkArgument(
          each.operator() == LabelRequirement.Operator.IN && (model || each.values().size() == 1),
          "a workload file cannot say %s",
          each);
      if (model) {
        models.addAll(each.values());
      } else {
        labels.put(each.key(), Iterables.getOnlyElement(each.values()));
      }
    }
    Job job = Job.like(pod, replicas, submit, duration);
    WorkloadWriter.JobRow row = new WorkloadWriter.JobRow(job, models, labels);
    return text(out -> WorkloadWriter.writeJobs(List.of(row), out))
        .substring(jobsHeader().length());
  }

  /** The first line of a {@code nodes.csv}, with its line end. */
  public static String nodesHeader() {
    return text(out -> new TableWriter(out, NodesFile.COLUMNS.required()));
  }

  /** One further line of a {@code nodes.csv}, with times from the start of the workload. */
  public static String nodeLine(String name, String group, Duration from, Duration until) {
    return text(out ->
            new TableWriter(out, NodesFile.COLUMNS.required()).row(name, group, from, until))
        .substring(nodesHeader().length());
  }

  /**
   * A whole {@code groups.csv}, for groups by name.
   *
   * @param boot how long each node takes from its request until it is ready
   * @throws IllegalArgumentException if a group has no template
   */
  public static String groups(Map<String, GroupState> groups, Duration boot) {
    List<GroupSpec> specs = new ArrayList<>();
    groups.forEach((name, group) -> specs.add(GroupSpec.of(name, group, boot)));
    return text(out -> WorkloadWriter.writeGroups(specs, out));
  }

  /**
   * A whole {@code queues.csv}. Of the bounds on pods that are not preemptible, it has the GPUs.
   */
  public static String queues(Collection<Queue> queues) {
    return text(
        out -> {
          TableWriter table =
              new TableWriter(
                  out,
                  List.of(
                      "name", "parent", "gpus", "cpu_milli", "memory_mib", "non_preemptible_gpus"));
          for (Queue queue : queues) {
            table.row(
                queue.name(),
                queue.parent().orElse(""),
                bound(queue.limit().gpus()),
                bound(Math.floor(queue.limit().cpuMillis())),
                bound(Math.floor(queue.limit().memoryBytes() / MIB)),
                bound(queue.nonPreemptibleLimit().gpus()));
          }
        });
  }

  private static Object bound(double amount) {
    return Double.isInfinite(amount) ? "" : amount;
  }

  private static String text(TextSource writing) {
    StringBuilder out = new StringBuilder();
    try {
      writing.to(out);
    } catch (IOException e) {
      throw new AssertionError("a StringBuilder does not fail", e);
    }
    return out.toString();
  }
}
