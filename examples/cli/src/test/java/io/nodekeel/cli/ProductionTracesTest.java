package io.nodekeel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.nodekeel.engine.Policies;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Has an independent auditor check plans and replays of public production traces. */
@Tag("shared-data")
class ProductionTracesTest {
  private static final Path SHARED = Path.of(System.getProperty("nodekeel.shared")).normalize();

  @TempDir Path folder;

  @BeforeEach
  void requireTraces() {
    boolean present = Files.isDirectory(SHARED.resolve("data/workloads"));
    if (!present) {
      System.err.println("SKIPPED: the production traces are not in " + SHARED);
    }
    assumeTrue(present, "the production traces are not in " + SHARED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"openb-default", "openb-gpuspec33", "dlrm-even"})
  void plansPassTheAudit(String name) throws IOException, InterruptedException {
    Map<String, JsonNode> audits = new HashMap<>();
    for (String policy : Policies.names()) {
      String plan =
          Run.on(workload(name), "plan", "--policy", policy, "--output", "json").succeeded();
      audits.put(policy, audit("plan", name, Files.writeString(folder.resolve("plan.json"), plan)));
    }

    assertDefaultServesAllForLess(audits);
  }

  @ParameterizedTest
  @ValueSource(strings = {"openb-default", "openb-gpuspec33", "philly-october", "dlrm-even"})
  void replaysPassTheAuditWithTheFiguresThatTheyReport(String name)
      throws IOException, InterruptedException {
    Map<String, JsonNode> audits = new HashMap<>();
    for (String policy : Policies.names()) {
      Path events = folder.resolve("events.csv");
      JsonNode report =
          Run.on(
                  workload(name),
                  "replay",
                  "--policy",
                  policy,
                  "--events",
                  events,
                  "--output",
                  "json")
              .json();
      JsonNode audit = audit("replay", name, events);
      audits.put(policy, audit);

      assertThat(report.get("cost").asDouble())
          .isCloseTo(audit.get("cost").asDouble(), within(0.01));
      assertThat(report.get("waitMeanSeconds").asDouble())
          .isCloseTo(audit.get("wait_mean_s").asDouble(), within(0.01));
    }

    assertDefaultServesAllForLess(audits);
  }

  private static void assertDefaultServesAllForLess(Map<String, JsonNode> audits) {
    assertThat(audits.get(Policies.DEFAULT).get("left_out").asInt()).isZero();
    assertThat(audits.get(Policies.DEFAULT).get("cost").asDouble())
        .isLessThan(audits.get(Policies.CLASSIC).get("cost").asDouble());
  }

  private static JsonNode audit(String kind, String name, Path output)
      throws IOException, InterruptedException {
    Process auditor =
        new ProcessBuilder(
                "python3",
                SHARED.resolve("tools/audit").toString(),
                kind,
                workload(name).toString(),
                output.toString())
            .redirectErrorStream(true)
            .start();
    String verdict = new String(auditor.getInputStream().readAllBytes(), UTF_8);
    assertThat(auditor.waitFor()).as(verdict).isZero();
    return new JsonMapper().readTree(verdict);
  }

  private static Path workload(String name) {
    return SHARED.resolve("data/workloads").resolve(name);
  }
}
