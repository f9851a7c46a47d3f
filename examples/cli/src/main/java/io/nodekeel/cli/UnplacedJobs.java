package io.nodekeel.cli;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.simulator.UnplacedJob;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The jobs that got no nodes, as text or JSON. */
final class UnplacedJobs {
  private static final int MOST_REASONS = 10;

  private UnplacedJobs() {}

  static List<Map<String, String>> toJson(List<UnplacedJob> jobs) {
    return Lists.transform(
        jobs,
        job ->
            ImmutableMap.of(
                "job",
                job.job(),
                "code",
                job.reason().code().name(),
                "reason",
                job.reason().message()));
  }

  /** One line for each reason. */
  static void print(PrintWriter out, List<UnplacedJob> jobs) {
    if (jobs.isEmpty()) {
      return;
    }
    Map<Reason, List<UnplacedJob>> byReason =
        jobs.stream()
            .collect(
                Collectors.groupingBy(
                    UnplacedJob::reason, LinkedHashMap::new, Collectors.toList()));
    out.println();
    out.println("Jobs without nodes: " + Figures.count(jobs.size()));
    byReason.values().stream()
        .limit(MOST_REASONS)
        .forEach(
            alike -> {
              String others =
                  alike.size() == 1 ? "" : " and " + Figures.count(alike.size() - 1) + " more";
              out.println(
                  "  " + alike.get(0).job() + others + ": " + alike.get(0).reason().message());
            });
    if (byReason.size() > MOST_REASONS) {
      out.println(
          "  --output json lists the other "
              + Figures.count(byReason.size() - MOST_REASONS)
              + " reasons.");
    }
  }
}
