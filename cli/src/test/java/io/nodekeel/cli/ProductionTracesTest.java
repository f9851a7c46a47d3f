package io.nodekeel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.nodekeel.engine.Policies;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Has an independent auditor check plans and replays of public production traces. Replays take a
 * sample of each trace, unless {@code -Dnodekeel.traces=whole} asks for the many minutes that all
 * of it takes.
 */
@Tag("shared-data")
class ProductionTracesTest {
  private static final Path SHARED = Path.of(System.getProperty("nodekeel.shared")).normalize();

  @TempDir Path folder;

  @BeforeEach
  void requireTraces() {
    boolean present = Files.isDirectory(SHARED.resolve("data/workloads"));
    if (!present) {
      assertNotEquals("true", System.getenv("CI"), SHARED + " is required in CI");
      System.err.println("SKIPPED: the production traces are not in " + SHARED);
    }
    assumeTrue(present, "the production traces are not in " + SHARED);
  }

  @ParameterizedTest
  @CsvSource({"openb-default, 1.03", "openb-gpuspec33, 1.08", "dlrm-even, 1.005"})
  void plansServeEveryJobNearTheFloor(String name, double mostOverFloor)
      throws IOException, InterruptedException {
    String plan = Run.on(trace(name), "plan", "--output", "json").succeeded();

    JsonNode audit =
        audit("plan", trace(name), Files.writeString(folder.resolve("plan.json"), plan));

    assertThat(audit.get("left_out").asInt()).isZero();
    assertThat(audit.get("cost_over_floor").asDouble()).isLessThanOrEqualTo(mostOverFloor);
  }

  @ParameterizedTest
  @CsvSource({
    "openb-default, 7000, cost",
    "openb-gpuspec33, 7000, cost wait_mean_s",
    "philly-october, 3000, cost",
    "dlrm-even, 12500, cost"
  })
  void replaysOfAThousandJobsPassTheAuditAndBeatClassic(String name, int first, String figures)
      throws IOException, InterruptedException {
    List<String> lines = Files.readAllLines(trace(name).resolve("jobs.csv"));
    Files.write(
        folder.resolve("jobs.csv"),
        startingAtZero(lines.get(0), lines.subList(first, first + 1000)));
    Files.copy(trace(name).resolve("groups.csv"), folder.resolve("groups.csv"));

    JsonNode ours = replay(folder, Policies.DEFAULT);
    JsonNode classic = replay(folder, Policies.CLASSIC);

    assertThat(ours.get("left_out").asInt()).isZero();
    for (String figure : figures.split(" ", -1)) {
      assertThat(ours.get(figure).asDouble()).as(figure).isLessThan(classic.get(figure).asDouble());
    }
  }

  @ParameterizedTest
  @EnabledIfSystemProperty(named = "nodekeel.traces", matches = "whole")
  @CsvSource({
    "openb-default, 1.25, 55",
    "openb-gpuspec33, 1.50, 36",
    "philly-october, 1.12, 95",
    "dlrm-even, 1.04, 130"
  })
  void wholeReplaysKeepTheirCostsAndWaits(String name, double mostOverFloor, double longestMeanWait)
      throws IOException, InterruptedException {
    JsonNode audit = replay(trace(name), Policies.DEFAULT);

    assertThat(audit.get("cost_over_floor").asDouble()).isLessThanOrEqualTo(mostOverFloor);
    assertThat(audit.get("wait_mean_s").asDouble()).isLessThanOrEqualTo(longestMeanWait);
    assertThat(2 * audit.get("evictions").asInt())
        .isLessThanOrEqualTo(audit.get("movable_pods").asInt());
  }

  /** Moves the jobs to the start, which spares a replay the months before the first arrives. */
  private static List<String> startingAtZero(String header, List<String> jobs) {
    int submit = List.of(header.split(",", -1)).indexOf("submit_s");
    BigDecimal start = new BigDecimal(jobs.get(0).split(",", -1)[submit]);
    List<String> lines = new ArrayList<>(List.of(header));
    for (String job : jobs) {
      String[] cells = job.split(",", -1);
      cells[submit] = new BigDecimal(cells[submit]).subtract(start).toPlainString();
      lines.add(String.join(",", cells));
    }
    return lines;
  }

  /** The audit of a replay, which must agree with the replay's own report. */
  private JsonNode replay(Path workload, String policy) throws IOException, InterruptedException {
    Path events = folder.resolve("events.csv");
    JsonNode report =
        Run.on(workload, "replay", "--policy", policy, "--events", events, "--output", "json")
            .json();
    JsonNode audit = audit("replay", workload, events);
    assertThat(report.get("cost").asDouble()).isCloseTo(audit.get("cost").asDouble(), within(0.01));
    assertThat(report.get("waitMeanSeconds").asDouble())
        .isCloseTo(audit.get("wait_mean_s").asDouble(), within(0.01));
    return audit;
  }

  private static JsonNode audit(String kind, Path workload, Path output)
      throws IOException, InterruptedException {
    Process auditor =
        new ProcessBuilder(
                "python3",
                SHARED.resolve("tools/audit").toString(),
                kind,
                workload.toString(),
                output.toString())
            .redirectErrorStream(true)
            .start();
    String verdict = new String(auditor.getInputStream().readAllBytes(), UTF_8);
    assertThat(auditor.waitFor()).as(verdict).isZero();
    return new JsonMapper().readTree(verdict);
  }

  private static Path trace(String name) {
    return SHARED.resolve("data/workloads").resolve(name);
  }
}
