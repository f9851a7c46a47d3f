package io.nodekeel.cli.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import io.nodekeel.cli.Run;
import io.nodekeel.cli.output.Figures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code --report}, of {@code replay} and {@code demo}. */
class ReportTest {
  private static final String JOBS =
      "name,queue,submit_s,duration_s,replicas,cpu_milli,memory_mib,gpus,gpu_models,movable\n";
  private static final String GROUPS =
      "name,cpu_milli,memory_mib,gpus,gpu_model,max_pods,min,max,price_per_hour,boot_s\n";

  @TempDir Path folder;
  private Path report;

  @BeforeEach
  void writeWorkload() throws IOException {
    report = folder.resolve("report.html");
    write(
        "jobs.csv",
        JOBS
            + "train,,0,3600,2,1000,1024,2,,false\nbook,,1800,7200,1,500,1024,0.5,,true\netl,,600,900,1,9000,1024,0,,true\n");
    write(
        "groups.csv",
        GROUPS + "cpu,16000,65536,0,,110,0,9,0.5,100\ngpu,8000,32768,2,T4,110,0,9,2.5,600\n");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void eachPolicysFiguresAreThoseOfItsOwnReplay(int column) throws Exception {
    String policy = List.of("default", "classic", "classic-price").get(column);
    String table = Run.on(folder, "replay", "--policy", policy).succeeded();
    JsonNode json = Run.on(folder, "replay", "--policy", policy, "--output", "json").json();

    WebPage page = page();

    List<String> figures = Splitter.onPattern("\\R\\R").splitToList(table).get(1).lines().toList();
    assertThat(figures).hasSize(9);
    for (String line : figures) {
      List<String> cells = Splitter.onPattern(" {2,}").splitToList(line);
      assertThat(page.row(cells.get(0)).get(column)).as(line).isEqualTo(cells.get(1));
    }
    assertThat(json.get("groups")).hasSize(2);
    for (JsonNode group : json.get("groups")) {
      assertThat(page.row(group.get("group").asText()).get(column))
          .isEqualTo(Figures.amount(group.get("cost").asDouble()));
    }
    assertThat(
            page.texts("//table[@id='waits']//td[" + (column + 1) + "]").stream()
                .mapToInt(Integer::parseInt)
                .sum())
        .isEqualTo(json.get("pods").asInt());
    assertThat(page.row("1 to 2 min").get(column)).isEqualTo("1");

    double hours = json.get("simulatedSeconds").asDouble() / 3600;
    double paid = 2 * json.at("/groups/1/nodeHours").asDouble();
    double used = 2 * 2 * 1 + 0.5 * 2;
    assertThat(page.row("GPU-hours").get(column)).isEqualTo(Figures.amount(paid));
    assertThat(page.meanOf(column + 1, "paid") * hours).isCloseTo(paid, withinPercentage(1));
    assertThat(page.meanOf(column + 1, "running") * hours).isCloseTo(used, withinPercentage(1));
    assertThat(page.meanOf(column + 1, "waiting") * hours).isGreaterThan(used + 4 * 600 / 3600.0);
  }

  @Test
  void theChosenPolicyComesFirstAndStandardOutputIsUnchanged() throws Exception {
    String plain = Run.on(folder, "replay", "--policy", "classic").succeeded();

    assertThat(Run.on(folder, "replay", "--policy", "classic", "--report", report).succeeded())
        .isEqualTo(plain);
    assertThat(policies(new WebPage(report)))
        .containsExactly("classic", "default", "classic-price");
    assertThat(new WebPage(report).texts("//p[@class='verdict']"))
        .map(verdict -> verdict.substring(0, verdict.indexOf(" costs ")))
        .containsExactly("Against default, classic", "Against classic-price, classic");
    assertThat(policies(page("--no-compare"))).containsExactly("default");
  }

  @Test
  void hostileNamesStayText() throws Exception {
    Set<String> harmless = page().vocabulary();
    String group = "</td><script>alert(1)</script><!--";
    String job = "'><img src=x onerror=alert(1)>&amp;";
    String model = "</style></svg>]]>\u0007\u202e";
    write("groups.csv", GROUPS + group + ",8000,32768,2,T4,110,0,9,2.5,60\n");
    Path jobs =
        write(
            "<b onclick='x'>&lt;.csv",
            JOBS + "a,,0,60,1,1,1,1,,true\n" + job + ",,0,60,1,1,1,1," + model + ",true\n");

    Run.of("replay", "--jobs", jobs, "--groups", folder.resolve("groups.csv"), "--report", report)
        .succeeded();

    WebPage page = new WebPage(report);
    assertThat(Sets.difference(page.vocabulary(), harmless)).containsOnly("h3", "dl", "dt", "dd");
    assertThat(harmless).doesNotContain("script", "link", "img", "a", "src", "href");
    assertThat(page.texts("//title|//h1"))
        .hasSize(2)
        .allMatch(title -> title.endsWith("<b onclick='x'>&lt;.csv"));
    assertThat(page.texts("//table[@id='groups']/tbody//th")).containsExactly(group);
    assertThat(page.texts("//dt")).containsOnly(job);
    assertThat(page.texts("//dd").get(0)).contains("</style></svg>]]>\ufffd\ufffd");
    assertThat(report).content().doesNotContain("url(", "@import", "http:", "https:");
  }

  @Test
  void manyGroupsAndReasonsAreSummedUp() throws Exception {
    StringBuilder groups = new StringBuilder(GROUPS);
    StringBuilder jobs = new StringBuilder(JOBS);
    for (int i = 0; i < 20; i++) {
      groups.append("g" + i + ",8000,32768,1,M" + i + ",110,0,9," + (i + 1) + ",60\n");
    }
    for (int i = 0; i < 64; i++) {
      jobs.append("j" + i + ",," + i * 2 + ",200,1,100,100,1,M" + i % 32 + ",false\n");
    }
    write("groups.csv", groups.toString());
    write("jobs.csv", jobs.toString());

    WebPage page = page();

    assertThat(page.texts("//table[@id='groups']/tbody//th"))
        .hasSize(12)
        .endsWith("9 other groups");
    assertThat(page.texts("//h3"))
        .containsExactly("default: 24", "classic: 24", "classic-price: 24");
    assertThat(page.texts("//dt")).hasSize(30);
    assertThat(page.texts("//p")).contains("Further reasons: 2");
  }

  @Test
  void showsNodeHoursWithoutPricesAndSurvivesAReplayInWhichNothingRan() throws Exception {
    write("groups.csv", GROUPS + "gpu,16000,32768,2,T4,110,0,9,,60\n");
    assertThat(page().texts("//h2")).contains("Node-hours by group");

    write("jobs.csv", JOBS + "huge,,0,60,1,1,1,64,,true\n");
    assertThat(page().row("Pods finished")).containsExactly("0", "0", "0");
    assertThat(report).content().doesNotContain("NaN", "Infinity");
  }

  @Test
  void theDemoWritesOneToo() throws Exception {
    String out = Run.of("demo", "--report", report).succeeded();

    List<String> costs = new WebPage(report).row("Cost");
    assertThat(Files.size(report)).isLessThan(70_000);
    assertThat(out).containsPattern("Cost +" + costs.get(0) + " +" + costs.get(1));
  }

  @Test
  void aBadPathOrARefusedRunLosesNothing() throws IOException {
    write("report.html", "earlier");
    Path fresh = folder.resolve("fresh");

    assertRefused("--policy", "--report", report, "--policy", "nonsense");
    assertRefused("would overwrite an input file", "--report", folder.resolve("jobs.csv"));
    assertRefused("its folder does not exist", "--report", folder.resolve("absent/r.html"));
    assertRefused("it is a folder", "--report", folder);
    assertRefused("name the same file", "--report", fresh, "--events", folder.resolve("./fresh"));
    assertRefused("--no-compare needs --report", "--no-compare");

    assertThat(report).hasContent("earlier");
    assertThat(fresh).doesNotExist();
  }

  private void assertRefused(String words, Object... options) {
    Run run = Run.on(folder, "replay", options);
    assertThat(run.err()).contains(words);
    assertThat(run.status()).isEqualTo(2);
  }

  private static List<String> policies(WebPage page) throws Exception {
    return page.texts("//table[@id='spending']/thead//bdi");
  }

  private WebPage page(Object... options) throws Exception {
    Run.on(
            folder,
            "replay",
            Stream.concat(Stream.of("--report", report), Stream.of(options)).toArray())
        .succeeded();
    return new WebPage(report);
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }
}
