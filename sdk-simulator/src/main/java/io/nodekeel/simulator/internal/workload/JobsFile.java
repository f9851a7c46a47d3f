package io.nodekeel.simulator.internal.workload;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.cluster.Toleration;
import io.nodekeel.simulator.internal.csv.Columns;
import io.nodekeel.simulator.internal.csv.Table;
import io.nodekeel.simulator.internal.csv.TableRow;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Reads {@code jobs.csv}. */
public final class JobsFile {
  static final Columns COLUMNS =
      new Columns(
          List.of(
              "name",
              "queue",
              "submit_s",
              "duration_s",
              "replicas",
              "cpu_milli",
              "memory_mib",
              "gpus",
              "gpu_models",
              "movable"),
          List.of(
              "priority",
              "preemptible",
              "node_selector",
              "tolerations",
              "spot",
              "colocated",
              "namespace",
              "pod_labels",
              "pod_owner"),
          Set.of(
              "submit_s", "duration_s", "replicas", "cpu_milli", "memory_mib", "gpus", "priority"));

  /** The value of the column {@code spot} that forbids it. */
  static final String NEVER = "never";

  private final Map<String, Long> names = new HashMap<>();
  private final Interner<PodShape> shapes = Interners.newStrongInterner();
  private final Map<String, TableRow> modelRows = new LinkedHashMap<>();
  private final Interner<Job.Metadata> metadata = Interners.newStrongInterner();
  private int pods;

  /** The jobs of a file, and the first row that names each GPU model. */
  public record Contents(ImmutableList<Job> jobs, Map<String, TableRow> models) {
    /** Refuses a model that these groups spell differently, as its jobs would not get them. */
    public void checkModels(List<GroupSpec> groups) {
      Names offered =
          new Names(
              groups.stream()
                  .map(group -> group.shape().labels().get(NodeLabels.GPU_MODEL))
                  .filter(Objects::nonNull)
                  .toList());
      models.forEach(
          (model, row) -> {
            Optional<String> other = offered.otherSpellingOf(model);
            if (other.isPresent()) {
              throw row.problem(
                  "gpu_models",
                  "the groups have '" + other.get() + "', not '" + model + "'; spell them alike");
            }
          });
    }
  }

  private JobsFile() {}

  public static ImmutableList<Job> read(Path file) {
    return readWithModels(file).jobs();
  }

  public static Contents readWithModels(Path file) {
    JobsFile reader = new JobsFile();
    return new Contents(Table.read(file, COLUMNS, reader::job), reader.modelRows);
  }

  private Job job(TableRow row) {
    return new Job(
        Fields.uniqueName(row, names),
        row.has("queue") ? row.value("queue", Fields::name) : "",
        Fields.seconds(row, "submit_s"),
        Fields.seconds(row, "duration_s"),
        replicas(row),
        shapes.intern(
            PodShape.of(Fields.resources(row), gpus(row))
                .withSelector(selector(row))
                .withTolerations(row.list("tolerations", JobsFile::toleration))),
        row.flag("movable"),
        row.has("priority") ? (int) row.whole("priority", Integer.MIN_VALUE, Integer.MAX_VALUE) : 0,
        !row.has("preemptible") || row.flag("preemptible"),
        spot(row),
        !row.has("colocated") || row.flag("colocated"),
        metadata.intern(
            new Job.Metadata(
                row.has("namespace") ? row.value("namespace", Fields::name) : "",
                ImmutableMap.copyOf(Fields.labels(row, "pod_labels")),
                row.has("pod_owner")
                    ? Optional.of(row.value("pod_owner", JobsFile::owner))
                    : Optional.empty())));
  }

  private static Pod.Owner owner(String text) {
    List<String> parts = Splitter.on('/').limit(2).trimResults().splitToList(Fields.name(text));
    checkArgument(
        parts.size() == 2 && !parts.contains(""),
        "an owner is written KIND/NAME, such as Job/train");
    return new Pod.Owner(parts.get(0), parts.get(1));
  }

  /** False is only the lack of an opt-in: release 0.1.0 recorded it for every job without one. */
  private static Pod.Spot spot(TableRow row) {
    if (!row.has("spot")) {
      return Pod.Spot.UNSTATED;
    }
    return row.value(
        "spot",
        cell -> {
          if (Ascii.equalsIgnoreCase(cell, NEVER)) {
            return Pod.Spot.FORBIDDEN;
          }
          return TableRow.truthOf(cell)
                  .orElseThrow(() -> new IllegalArgumentException("expected true, false or never"))
              ? Pod.Spot.ALLOWED
              : Pod.Spot.UNSTATED;
        });
  }

  private int replicas(TableRow row) {
    int replicas = (int) row.whole("replicas", 1, Limits.REPLICAS);
    pods += replicas;
    if (pods > Limits.PODS) {
      throw row.problem("replicas", "a workload may have " + Limits.PODS + " pods at most");
    }
    return replicas;
  }

  private static GpuRequest gpus(TableRow row) {
    BigDecimal gpus = row.decimal("gpus", Limits.GPUS).stripTrailingZeros();
    if (gpus.scale() <= 0) {
      return GpuRequest.whole(gpus.intValueExact());
    } else if (gpus.compareTo(BigDecimal.ONE) > 0) {
      throw row.problem("gpus", "expected a whole number, or below 1 a share of one device");
    }
    return row.value("gpus", cell -> GpuRequest.fraction(gpus.doubleValue()));
  }

  private NodeSelector selector(TableRow row) {
    List<LabelRequirement> requirements = new ArrayList<>();
    List<String> models = row.list("gpu_models", JobsFile::model);
    models.forEach(model -> modelRows.putIfAbsent(model, row));
    if (!models.isEmpty()) {
      requirements.add(LabelRequirement.in(NodeLabels.GPU_MODEL, models.toArray(String[]::new)));
    }
    Fields.labels(row, "node_selector")
        .forEach((key, value) -> requirements.add(LabelRequirement.in(key, value)));
    return NodeSelector.allOf(requirements);
  }

  /**
   * Refuses a model with a separator in it: it is two models, and would silently match no group.
   */
  private static String model(String text) {
    checkArgument(TableRow.LIST_SEPARATOR.matchesNoneOf(text), "join all of the models with |");
    return text;
  }

  /** {@code key}, {@code key=value} or {@code *}, each optionally followed by {@code :Effect}. */
  private static Toleration toleration(String text) {
    List<String> parts = Splitter.on(':').limit(2).trimResults().splitToList(text);
    List<String> pair = Splitter.on('=').limit(2).trimResults().splitToList(parts.get(0));
    checkArgument(
        !pair.get(0).isEmpty() && !(pair.get(0).equals("*") && pair.size() == 2),
        "a toleration is written *, key, key=value or key=value:Effect");
    pair.forEach(Fields::checkWord);
    Toleration toleration =
        pair.size() == 2
            ? Toleration.equal(pair.get(0), pair.get(1))
            : pair.get(0).equals("*") ? Toleration.ALL : Toleration.exists(pair.get(0));
    return parts.size() == 2 ? toleration.withEffect(Taint.Effect.parse(parts.get(1))) : toleration;
  }
}
