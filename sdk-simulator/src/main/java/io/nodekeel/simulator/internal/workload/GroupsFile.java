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
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;

/** Reads {@code groups.csv}. */
public final class GroupsFile {
  private static final int MAX_NODES = 1_000_000;
  private static final int MAX_PODS = 1_000_000;
  private static final int MAX_GPUS = 4096;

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
          List.of("labels", "taints", "gpu_memory_mib", "capacity_type"),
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

  private GroupsFile() {}

  public static ImmutableList<GroupSpec> read(Path file) {
    Map<String, Long> names = new HashMap<>();
    List<TableRow> unpriced = new ArrayList<>();
    ImmutableList<GroupSpec> groups =
        Table.read(
            file,
            COLUMNS,
            row -> {
              if (!row.has("price_per_hour")) {
                unpriced.add(row);
              }
              return group(Fields.uniqueName(row, names), row);
            });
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
    return groups;
  }

  private static GroupSpec group(String name, TableRow row) {
    NodeShape shape = shape(name, row);
    int min = (int) row.whole("min", 0, MAX_NODES);
    int max = (int) row.whole("max", 0, MAX_NODES);
    if (min > max) {
      throw row.problem("min", "it is above max, " + max);
    }
    OptionalDouble price =
        row.has("price_per_hour")
            ? OptionalDouble.of(row.decimal("price_per_hour", Fields.MAX_AMOUNT).doubleValue())
            : OptionalDouble.empty();
    CapacityType type =
        row.has("capacity_type")
            ? row.value("capacity_type", GroupsFile::capacityType)
            : CapacityType.ON_DEMAND;
    return new GroupSpec(name, shape, min, max, price, Fields.seconds(row, "boot_s"), type);
  }

  private static NodeShape shape(String name, TableRow row) {
    NodeShape.Builder shape =
        NodeShape.builder(Fields.resources(row))
            .gpus((int) row.whole("gpus", 0, MAX_GPUS))
            .maxPods((int) row.whole("max_pods", 1, MAX_PODS))
            .gpuMemoryMib(
                row.has("gpu_memory_mib") ? row.whole("gpu_memory_mib", 0, Fields.MAX_AMOUNT) : 0)
            .labels(Fields.labels(row, "labels"))
            .label(NodeLabels.NODE_GROUP, name)
            .taints(row.list("taints", GroupsFile::taint));
    return (row.has("gpu_model") ? shape.label(NodeLabels.GPU_MODEL, row.text("gpu_model")) : shape)
        .build();
  }

  private static Taint taint(String text) {
    Taint taint = Taint.parse(text);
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
