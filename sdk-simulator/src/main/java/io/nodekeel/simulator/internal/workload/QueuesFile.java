package io.nodekeel.simulator.internal.workload;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.api.config.Spelling;
import io.nodekeel.simulator.internal.csv.Columns;
import io.nodekeel.simulator.internal.csv.Table;
import io.nodekeel.simulator.internal.csv.TableRow;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads {@code queues.csv}. An empty limit is no limit. */
public final class QueuesFile {
  private static final List<String> FURTHER_LIMITS =
      List.of("cpu_milli", "memory_mib", "non_preemptible_gpus");

  private static final Columns COLUMNS =
      new Columns(
          List.of("name", "gpus"),
          ImmutableList.<String>builder().add("parent").addAll(FURTHER_LIMITS).build(),
          ImmutableSet.<String>builder().add("gpus").addAll(FURTHER_LIMITS).build());

  private QueuesFile() {}

  public static ImmutableList<Queue> read(Path file) {
    Map<String, Long> names = new HashMap<>();
    Map<String, TableRow> rows = new LinkedHashMap<>();
    ImmutableList<Queue> queues =
        Table.read(
            file,
            COLUMNS,
            row -> {
              String name = Fields.uniqueName(row, names);
              rows.put(name, row);
              Queue queue =
                  Queue.named(name)
                      .withLimit(
                          new Quota(
                              limit(row, "cpu_milli"),
                              limit(row, "memory_mib") * (1 << 20),
                              limit(row, "gpus")))
                      .withNonPreemptibleLimit(Quota.ofGpus(limit(row, "non_preemptible_gpus")));
              return row.has("parent") ? queue.withParent(row.text("parent")) : queue;
            });
    checkParents(rows);
    return queues;
  }

  private static double limit(TableRow row, String column) {
    return row.has(column)
        ? row.decimal(column, Long.MAX_VALUE).doubleValue()
        : Double.POSITIVE_INFINITY;
  }

  private static void checkParents(Map<String, TableRow> rows) {
    Set<TableRow> rooted = new HashSet<>();
    for (TableRow start : rows.values()) {
      Set<TableRow> path = new HashSet<>();
      for (TableRow row = start; row.has("parent") && !rooted.contains(row); ) {
        TableRow parent = rows.get(row.text("parent"));
        if (parent == null) {
          throw row.problem(
              "parent",
              "there is no such queue" + Spelling.suggestion(row.text("parent"), rows.keySet()));
        } else if (!path.add(row)) {
          throw row.problem("parent", "the queue is its own ancestor");
        }
        row = parent;
      }
      rooted.addAll(path);
    }
  }
}
