package io.nodekeel.cli.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodekeel.cli.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The right plan for each cluster that was recorded beside a real KAI scheduler. */
@Tag("shared-data")
class RecordedKaiTest {
  private static final Path RECORDED =
      Path.of(System.getProperty("nodekeel.shared"), "data/kai/observed").normalize();
  private static final Pattern TIME = Pattern.compile("\\d{4}-\\d\\d-\\d\\dT[\\d:]{8}Z");
  private static final Pattern CREATED = Pattern.compile("creationTimestamp: \"?'?(" + TIME + ")");

  @TempDir Path folder;

  @BeforeEach
  void requireDumps() {
    if (!Files.isDirectory(RECORDED)) {
      assertNotEquals("true", System.getenv("CI"), RECORDED + " is required in CI");
      System.err.println("SKIPPED: the recorded clusters are not in " + RECORDED);
    }
    assumeTrue(Files.isDirectory(RECORDED), "the recorded clusters are not in " + RECORDED);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      topology-one-rack    | 4 | Name ex.com/onerack-block as the preferred level too
      elastic-head-of-line | 3 | only after pod headline/b
      scheduling-backoff   | 1 | remove the group's schedulingBackoff
      missing-configmap    | 4 | KAI waits for the ConfigMaps [absent]
      """)
  void aJobThatKaiRefusesIsToldWhyAndItsNodesGo(String name, int idleNodes, String advice)
      throws IOException {
    for (JsonNode plan : List.of(plan(name, Duration.ZERO), plan(name, Duration.ofHours(1)))) {
      assertThat(plan.get("increases")).as("%s", plan).isEmpty();
      assertThat(plan.get("placed")).as("%s", plan).isEmpty();
      assertThat(plan.get("unplaced").findValuesAsText("reason"))
          .anyMatch(reason -> reason.contains(advice));
      assertThat(going(plan)).as("%s", plan).hasSize(idleNodes);
    }
  }

  /** KAI started the first at five nodes. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({"topology-mixed-sizes, mixed-h, 3", "topology-preferred, prefer-h, 1"})
  void aGangOfMixedSizesGetsTheNodesThatKaiCounts(String name, String group, int more)
      throws IOException {
    for (JsonNode plan : List.of(plan(name, Duration.ZERO), plan(name, Duration.ofHours(1)))) {
      assertThat(plan.get("increases")).hasToString("{\"" + group + "\":" + more + "}");
      assertThat(plan.get("growth").toString()).contains("as the largest");
      assertThat(going(plan)).isEmpty();
    }
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "buys-while-pods-end, 4",
    "drain-against-consolidation, 2",
    "gang-on-spot-two-zones, 0"
  })
  void nothingIsBoughtOrDrainedWhereKaiNeedsNoHelp(String name, int placed) throws IOException {
    JsonNode plan = plan(name, Duration.ZERO);

    assertThat(plan.get("increases")).as("%s", plan).isEmpty();
    assertThat(plan.get("placed")).as("%s", plan).hasSize(placed);
    assertThat(plan.get("unplaced")).isEmpty();
    assertThat(going(plan)).as("%s", plan).isEmpty();
  }

  @Test
  void theAdviceForOneRackIsEnough() throws IOException {
    Path dump = dump("topology-one-rack", Duration.ZERO);
    Files.writeString(
        dump,
        Files.readString(dump)
            .replaceAll(
                "(?m)^( +)requiredTopologyLevel: (.*)$", "$0\n$1preferredTopologyLevel: $2"));

    assertThat(plan("topology-one-rack", dump).get("placed")).hasSize(4);
  }

  private JsonNode plan(String name, Duration age) throws IOException {
    return plan(name, dump(name, age));
  }

  private JsonNode plan(String name, Path dump) throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("config.yaml"),
            "{scale-down: {headroom: false}, group-defaults: {unneeded-time: 0s}}");
    return Run.of(
            "plan",
            "--cluster",
            dump,
            "--groups",
            RECORDED.resolve(name).resolve("groups.csv"),
            "--config",
            config,
            "--output",
            "json")
        .json();
  }

  /** A copy whose newest object has this age. */
  private Path dump(String name, Duration age) throws IOException {
    String text = Files.readString(RECORDED.resolve(name).resolve("cluster.yaml"));
    Instant newest =
        CREATED
            .matcher(text)
            .results()
            .map(time -> Instant.parse(time.group(1)))
            .max(Instant::compareTo)
            .orElseThrow();
    Duration shift =
        Duration.between(newest, Instant.now().truncatedTo(ChronoUnit.SECONDS).minus(age));
    return Files.writeString(
        folder.resolve("cluster.yaml"),
        TIME.matcher(text).replaceAll(time -> Instant.parse(time.group()).plus(shift).toString()));
  }

  private static List<String> going(JsonNode plan) {
    List<String> nodes = new ArrayList<>(plan.get("removals").findValuesAsText("node"));
    nodes.addAll(plan.get("unneeded").findValuesAsText("node"));
    return nodes;
  }
}
