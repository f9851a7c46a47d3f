package io.nodekeel.cli.plan;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.nodekeel.cli.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Small clusters, each with its right plan. Each folder in {@code cases} is one: {@code
 * cluster.yaml}, {@code groups.csv}, {@code expect.json} and perhaps {@code config.yaml}.
 *
 * <p>The unneeded time is 0, so that the plan shows what is due after it. Times on 2098-12-31 and
 * 2099-01-01 are moved so that the midnight between them is now, which lets a node be 30 s old.
 */
class PlanCasesTest {
  private static final Path CASES =
      Path.of(
          System.getProperty("nodekeel.root"), "cli/src/test/resources/io/nodekeel/cli/plan/cases");
  private static final Instant STAND_IN_FOR_NOW = Instant.parse("2099-01-01T00:00:00Z");
  private static final Pattern MOVED_TIME = Pattern.compile("(2098-12-31|2099-01-01)T[\\d:]{8}Z");
  private static final JsonMapper JSON = new JsonMapper();

  @TempDir Path folder;

  /**
   * What {@code expect.json} holds.
   *
   * @param increases all that is bought
   * @param removed nodes that must go, or be replaced as unhealthy
   * @param kept nodes that must stay
   */
  record Expected(
      String about, Map<String, Integer> increases, Set<String> removed, Set<String> kept) {
    Expected {
      increases = Maps.filterValues(increases, count -> count != 0);
      removed = removed == null ? Set.of() : removed;
      kept = kept == null ? Set.of() : kept;
    }
  }

  static List<String> cases() throws IOException {
    try (Stream<Path> folders = Files.list(CASES)) {
      return folders.map(each -> each.getFileName().toString()).sorted().toList();
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("cases")
  void getsTheRightPlan(String name) throws IOException {
    Path files = CASES.resolve(name);
    Expected expected = JSON.readValue(files.resolve("expect.json").toFile(), Expected.class);

    JsonNode plan =
        Run.of(
                "plan",
                "--cluster",
                dumpAsOfNow(files.resolve("cluster.yaml")),
                "--groups",
                files.resolve("groups.csv"),
                "--config",
                withoutUnneededTime(files.resolve("config.yaml")),
                "--output",
                "json")
            .json();

    Set<String> going = new HashSet<>(plan.get("removals").findValuesAsText("node"));
    going.addAll(plan.get("unneeded").findValuesAsText("node"));
    Set<String> staying = new HashSet<>();
    for (JsonNode kept : plan.get("kept")) {
      boolean isReplaced = kept.get("code").asText().equals("NODE_UNHEALTHY");
      (isReplaced ? going : staying).add(kept.get("node").asText());
    }
    staying.removeAll(going);
    Map<String, Integer> increases =
        JSON.convertValue(plan.get("increases"), new TypeReference<>() {});
    String context = name + ": " + expected.about() + "\n" + plan;
    assertThat(Maps.filterValues(increases, count -> count != 0))
        .as(context)
        .isEqualTo(expected.increases());
    assertThat(going).as(context).containsAll(expected.removed());
    assertThat(staying).as(context).containsAll(expected.kept());
  }

  private Path dumpAsOfNow(Path dump) throws IOException {
    Duration shift =
        Duration.between(STAND_IN_FOR_NOW, Instant.now().truncatedTo(ChronoUnit.SECONDS));
    return Files.writeString(
        folder.resolve("cluster.yaml"),
        MOVED_TIME
            .matcher(Files.readString(dump))
            .replaceAll(time -> Instant.parse(time.group()).plus(shift).toString()));
  }

  private Path withoutUnneededTime(Path config) throws IOException {
    String own = Files.exists(config) ? Files.readString(config) : "{}";
    ObjectNode settings = JSON.valueToTree(new KubernetesSerialization().unmarshal(own, Map.class));
    settings.remove("group-defaults.unneeded-time");
    settings.withObjectProperty("group-defaults").put("unneeded-time", "0s");
    return Files.writeString(folder.resolve("config.json"), settings.toString());
  }
}
