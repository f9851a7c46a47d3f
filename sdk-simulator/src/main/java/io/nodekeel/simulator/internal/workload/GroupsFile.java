package io.nodekeel.simulator.internal.workload;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.simulator.InputException;
import io.nodekeel.simulator.internal.csv.Columns;
import io.nodekeel.simulator.internal.csv.Table;
import io.nodekeel.simulator.internal.csv.TableRow;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.BiConsumer;

/** Reads {@code groups.csv}. */
public final class GroupsFile {
  static final Columns COLUMNS =
      new Columns(
          List.of(
              "name",
              "cpu_milli",
              "memory_mib",
              "gpus",
              "gpu_model",
              "max_pods",
              "min",
              "max",
              "price_per_hour",
              "boot_s"),
          List.of("labels", "taints", "gpu_memory_mib", "capacity_type", "less_daemonsets"),
          Set.of(
              "cpu_milli",
              "memory_mib",
              "gpus",
              "max_pods",
              "min",
              "max",
              "price_per_hour",
              "boot_s",
              "gpu_memory_mib"));

  private final Map<String, Long> names = new HashMap<>();
  private final List<TableRow> unpriced = new ArrayList<>();
  private final Set<String> lessDaemonSets = new HashSet<>();
  private int startingNodes;

  /** The groups of a file, and the names of those whose sizes have DaemonSets taken off. */
  public record Contents(ImmutableList<GroupSpec> groups, Set<String> lessDaemonSets) {}

  private GroupsFile() {}

  public static ImmutableList<GroupSpec> read(Path file) {
    return readFully(file).groups();
  }

  public static Contents readFully(Path file) {
    GroupsFile reader = new GroupsFile();
    ImmutableList<GroupSpec> groups = Table.read(file, COLUMNS, reader::group);
    List<TableRow> unpriced = reader.unpriced;
    if (!unpriced.isEmpty() && unpriced.size() < groups.size()) {
      throw unpriced
          .get(0)
          .problem(
              "price_per_hour",
              "other groups have prices, so the bill would be wrong without this one; write 0 if it is free");
    }
    if (groups.isEmpty()) {
      throw new InputException(file + ": there is no group under the header");
    }
    return new Contents(groups, reader.lessDaemonSets);
  }

  private GroupSpec group(TableRow row) {
    String name = Fields.uniqueName(row, names);
    if (names.size() > Limits.GROUPS) {
      throw row.problem("name", "there may be " + Limits.GROUPS + " groups at most");
    }
    NodeShape shape = shape(name, row);
    int min = (int) row.whole("min", 0, Limits.GROUP_SIZE);
    int max = (int) row.whole("max", 0, Limits.GROUP_SIZE);
    if (min > max) {
      throw row.problem("min", "it is above max, " + max);
    }
    startingNodes += min;
    if (startingNodes > Limits.STARTING_NODES) {
      throw row.problem(
          "min", "the minimums may add up to " + Limits.STARTING_NODES + " nodes at most");
    }
    if (row.has("less_daemonsets") && row.flag("less_daemonsets")) {
      lessDaemonSets.add(name);
    }
    OptionalDouble price = price(row);
    CapacityType type =
        row.has("capacity_type")
            ? row.value("capacity_type", GroupsFile::capacityType)
            : CapacityType.ON_DEMAND;
    return new GroupSpec(name, shape, min, max, price, Fields.seconds(row, "boot_s"), type);
  }

  private OptionalDouble price(TableRow row) {
    if (!row.has("price_per_hour")) {
      unpriced.add(row);
      return OptionalDouble.empty();
    }
    return OptionalDouble.of(row.decimal("price_per_hour", Limits.AMOUNT).doubleValue());
  }

  private static NodeShape shape(String name, TableRow row) {
    return NodeShape.builder(Fields.resources(row))
        .gpus((int) row.whole("gpus", 0, Limits.GPUS))
        .maxPods((int) row.whole("max_pods", 1, Limits.PODS))
        .gpuMemoryMib(row.has("gpu_memory_mib") ? row.whole("gpu_memory_mib", 0, Limits.AMOUNT) : 0)
        .labels(labels(name, row))
        .taints(taints(row))
        .build();
  }

  private static Map<String, String> labels(String name, TableRow row) {
    Map<String, String> labels = Fields.labels(row, "labels");
    BiConsumer<String, String> add =
        (key, value) -> {
          String given = labels.put(key, value);
          if (given != null && !given.equals(value)) {
            throw row.problem("labels", "another column sets " + key + " to '" + value + "'");
          }
        };
    add.accept(NodeLabels.NODE_GROUP, name);
    if (row.has("gpu_model")) {
      add.accept(NodeLabels.GPU_MODEL, row.value("gpu_model", GroupsFile::model));
    }
    return labels;
  }

  private static String model(String text) {
    checkArgument(TableRow.LIST_SEPARATOR.matchesNoneOf(text), "a group has one model");
    return Fields.name(text);
  }

  private static List<Taint> taints(TableRow row) {
    List<Taint> taints = row.list("taints", GroupsFile::taint);
    Set<Map.Entry<String, Taint.Effect>> seen = new HashSet<>();
    for (Taint taint : taints) {
      if (!seen.add(Map.entry(taint.key(), taint.effect()))) {
        throw row.problem("taints", "taint " + taint.key() + " is given twice");
      }
    }
    return taints;
  }

  private static Taint taint(String text) {
    Taint taint = Taint.parse(text);
    List.of(taint.key(), taint.value()).forEach(Fields::checkWord);
    checkArgument(
        !taint.key().equals(Taint.OWN_KEY), "%s is the autoscaler's own taint", Taint.OWN_KEY);
    return taint;
  }

  private static CapacityType capacityType(String text) {
    return switch (CharMatcher.anyOf(" -_").removeFrom(Ascii.toLowerCase(text))) {
      case "ondemand" -> CapacityType.ON_DEMAND;
      case "spot" -> CapacityType.SPOT;
      case "reserved" -> CapacityType.RESERVED;
      default -> throw new IllegalArgumentException("expected on-demand, spot or reserved");
    };
  }
}
