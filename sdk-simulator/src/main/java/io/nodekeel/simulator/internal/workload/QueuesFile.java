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
    return readFor(file, List.of());
  }

  /** Also refuses a queue that these jobs spell differently, as they would escape its limits. */
  public static ImmutableList<Queue> readFor(Path file, List<Job> jobs) {
    Map<String, Long> names = new HashMap<>();
    Map<String, TableRow> rows = new LinkedHashMap<>();
    ImmutableList<Queue> queues =
        Table.read(
            file,
            COLUMNS,
            row -> {
              String name = Fields.uniqueName(row, names);
              rows.put(name, row);
              if (rows.size() > Limits.QUEUES) {
                throw row.problem("name", "there may be " + Limits.QUEUES + " queues at most");
              }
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
    rows.values().forEach(row -> checkAncestors(row, rows));
    checkSpelling(jobs, rows);
    return queues;
  }

  private static double limit(TableRow row, String column) {
    return row.has(column)
        ? row.decimal(column, Long.MAX_VALUE).doubleValue()
        : Double.POSITIVE_INFINITY;
  }

  private static void checkAncestors(TableRow start, Map<String, TableRow> rows) {
    Set<TableRow> path = new HashSet<>();
    for (TableRow row = start; row.has("parent"); ) {
      TableRow parent = rows.get(row.text("parent"));
      if (parent == null) {
        throw row.problem(
            "parent",
            "there is no such queue" + Spelling.suggestion(row.text("parent"), rows.keySet()));
      } else if (!path.add(row)) {
        throw row.problem("parent", "the queue is its own ancestor");
      } else if (path.size() >= Limits.QUEUE_DEPTH) {
        throw start.problem(
            "parent", "queues are nested more than " + Limits.QUEUE_DEPTH + " deep");
      }
      row = parent;
    }
  }

  private static void checkSpelling(List<Job> jobs, Map<String, TableRow> rows) {
    Names declared = new Names(rows.keySet());
    for (Job job : jobs) {
      TableRow row = declared.otherSpellingOf(job.queue()).map(rows::get).orElse(null);
      if (row != null) {
        throw row.problem(
            "name", "job " + job.name() + " has the queue '" + job.queue() + "'; spell them alike");
      }
    }
  }
}
