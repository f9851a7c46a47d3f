package io.nodekeel.simulator.internal.workload;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.math.LongMath;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.simulator.internal.csv.TableRow;
import io.nodekeel.simulator.internal.csv.TableWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Writes the files that {@link JobsFile} and {@link GroupsFile} read. Times are cut to
 * milliseconds; memory is rounded to MiB, up for a job and down for a node. What has no column,
 * such as host ports and extended resources, is left out. The caller keeps names unique and numbers
 * within the readers' limits, and writes UTF-8.
 */
public final class WorkloadWriter {
  private static final long MIB = 1 << 20;
  private static final ImmutableSet<String> LABELS_WITH_A_COLUMN =
      ImmutableSet.of(NodeLabels.NODE_GROUP, NodeLabels.GPU_MODEL);

  /**
   * A job and the nodes that it may run on. The selector of its shape is not written, since a
   * selector can say more than these two columns.
   *
   * @param gpuModels empty for any
   */
  public record JobRow(Job job, List<String> gpuModels, Map<String, String> nodeSelector) {}

  private WorkloadWriter() {}

  /**
   * Writes a {@code jobs.csv}.
   *
   * @throws IllegalArgumentException if a job asks for GPU memory or for shares of several devices,
   *     or an item of a list holds a bar, comma or semicolon
   */
  public static void writeJobs(Iterable<JobRow> rows, Appendable out) throws IOException {
    TableWriter table = new TableWriter(out, JobsFile.COLUMNS.all());
    for (JobRow row : rows) {
      Job job = row.job();
      PodShape shape = job.shape();
      table.row(
          job.name(),
          job.queue(),
          job.submit(),
          job.duration(),
          job.replicas(),
          shape.requests().cpuMillis(),
          LongMath.divide(shape.requests().memoryBytes(), MIB, RoundingMode.CEILING),
          gpus(job),
          list(row.gpuModels().stream()),
          job.movable(),
          job.priority(),
          job.preemptible(),
          list(row.nodeSelector().entrySet().stream()),
          list(shape.tolerations().stream()),
          job.spot() == Pod.Spot.FORBIDDEN
              ? JobsFile.NEVER
              : String.valueOf(job.spot() == Pod.Spot.ALLOWED),
          job.colocated(),
          job.metadata().namespace(),
          list(job.metadata().labels().entrySet().stream()),
          job.metadata().owner().map(owner -> owner.kind() + "/" + owner.name()).orElse(""));
    }
  }

  /**
   * Writes a {@code groups.csv}, without the autoscaler's own taint. The sizes are what is left for
   * jobs, so they are marked as having DaemonSets taken off.
   *
   * @throws IllegalArgumentException if a label or taint holds a bar, comma or semicolon
   */
  public static void writeGroups(Iterable<GroupSpec> groups, Appendable out) throws IOException {
    TableWriter table = new TableWriter(out, GroupsFile.COLUMNS.all());
    for (GroupSpec group : groups) {
      NodeShape shape = group.shape();
      Map<String, String> labels =
          Maps.filterKeys(shape.labels(), key -> !LABELS_WITH_A_COLUMN.contains(key));
      table.row(
          group.name(),
          shape.allocatable().cpuMillis(),
          shape.allocatable().memoryBytes() / MIB,
          shape.gpus(),
          shape.labels().getOrDefault(NodeLabels.GPU_MODEL, ""),
          shape.maxPods(),
          group.min(),
          group.max(),
          group.pricePerHour().isPresent() ? group.pricePerHour().getAsDouble() : "",
          group.boot(),
          list(labels.entrySet().stream()),
          list(shape.taints().stream().filter(taint -> !taint.key().equals(Taint.OWN_KEY))),
          shape.gpuMemoryMib(),
          Ascii.toLowerCase(group.capacityType().name()).replace('_', '-'),
          true);
    }
  }

  private static Number gpus(Job job) {
    GpuRequest gpus = job.shape().gpus();
    if (gpus.devices() == 0 || gpus.shareOf(0) == GpuRequest.WHOLE) {
      return gpus.devices();
    }
    checkArgument(
        gpus.devices() == 1 && !gpus.isByMemory(),
        "job %s asks for %s, which a workload file cannot say",
        job.name(),
        gpus);
    return BigDecimal.valueOf(gpus.shareOf(0)).divide(BigDecimal.valueOf(GpuRequest.WHOLE));
  }

  private static String list(Stream<?> items) {
    return items.map(WorkloadWriter::item).collect(joining("|"));
  }

  private static String item(Object value) {
    String text =
        value instanceof Map.Entry<?, ?> label
            ? label.getKey() + "=" + label.getValue()
            : value.toString();
    checkArgument(
        TableRow.LIST_SEPARATOR.matchesNoneOf(text),
        "'%s' cannot be written in a list, as it holds a separator",
        text);
    return text;
  }
}
