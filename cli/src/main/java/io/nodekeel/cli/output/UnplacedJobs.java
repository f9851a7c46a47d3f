package io.nodekeel.cli.output;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.simulator.UnplacedJob;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The jobs that got no nodes, as text or JSON. */
public final class UnplacedJobs {
  private UnplacedJobs() {}

  public static List<Map<String, String>> toJson(List<UnplacedJob> jobs) {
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

  public static void print(PrintWriter out, List<UnplacedJob> jobs) {
    Map<String, Reason> reasons = new LinkedHashMap<>();
    jobs.forEach(job -> reasons.put(job.job(), job.reason()));
    ReasonPrinter.print(out, "Jobs without nodes", reasons);
  }
}
