package io.nodekeel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodekeelTest {
  @TempDir Path folder;

  @BeforeEach
  void writeWorkload() throws IOException {
    Files.writeString(
        folder.resolve("jobs.csv"),
        """
        name,queue,submit_s,duration_s,replicas,cpu_milli,memory_mib,gpus,gpu_models,movable
        "tr\u00e4in ""1\""",,0,600,2,1000,1024,1,,false
        exotic,,0,600,1,1000,1024,1,TPU,false
        """);
    Files.writeString(
        folder.resolve("groups.csv"),
        """
        name,cpu_milli,memory_mib,gpus,gpu_model,max_pods,min,max,price_per_hour,boot_s
        one,8000,32768,1,T4,110,0,10,1.5,60
        two,16000,65536,2,T4,110,0,10,2.5,60
        """);
  }

  @Test
  void theDemoShowsAGangAStockoutAndEveryPolicy() {
    String out = Run.of("demo").succeeded();

    assertThat(out)
        .contains("so that gang train-1 can start", "back off", "no capacity")
        .containsPattern("default +classic +classic-price\\RCost")
        .containsPattern(
            "default costs \\d+% less than classic, .*\\Rdefault costs \\d+% less than classic-price, ");
    assertThat(Run.of("demo").succeeded()).isEqualTo(out);
  }

  @Test
  void planPrintsATable() {
    assertThat(Run.on(folder, "plan").succeeded())
        .containsPattern("two +1 +2 +2.50")
        .contains("exotic: No group's nodes suit it");
  }

  @Test
  void planPrintsJson() throws IOException {
    JsonNode plan = Run.on(folder, "plan", "--output", "json").json();

    assertThat(plan.get("increases")).hasToString("{\"two\":1}");
    assertThat(plan.at("/nodes/0/pods/1/job").asText()).isEqualTo("tr\u00e4in \"1\"");
    assertThat(plan.at("/nodes/0/pods/1/devices")).hasToString("[1]");
    assertThat(plan.at("/unplaced/0/code").asText()).isEqualTo("NO_GROUP_FITS");
  }

  @Test
  void replayPrintsItsReportAndWritesEvents() throws IOException {
    Path events = folder.resolve("events.csv");

    JsonNode report = Run.on(folder, "replay", "--output", "json", "--events", events).json();

    assertThat(report.get("pods").asInt()).isEqualTo(2);
    assertThat(report.get("waitMeanSeconds").asInt()).isEqualTo(61);
    assertThat(Files.readAllLines(events))
        .hasSize(9)
        .element(1)
        .isEqualTo("1,request,two-1,two,,,");
    assertThat(Run.on(folder, "replay").succeeded())
        .containsPattern("Mean wait +61 s")
        .contains("Jobs without nodes: 1");
  }

  @Test
  void aSettingsFileAppliesAndThePolicyOptionOverridesIt() throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("nodekeel.yaml"), "policy: classic\ngroups:\n  one:\n    priority: 1\n");

    assertThat(
            Run.on(folder, "plan", "--config", config, "--policy", "default", "--output", "json")
                .json()
                .get("increases"))
        .hasToString("{\"one\":2}");
  }

  @Test
  void providersListsNamesFirstAndThenSettings() {
    assertThat(Run.of("providers").succeeded())
        .startsWith(String.join(System.lineSeparator(), "gcp", "nebius", "simulated", ""))
        .contains("provider.groups-file");
  }

  @Test
  void hasHelpAndAVersion() {
    assertThat(Run.of("--help").succeeded())
        .contains("demo", "plan", "replay", "providers", "validate");
    assertThat(Run.of("replay", "--help").succeeded()).contains("--events");
    assertThat(Run.of("--version").succeeded()).matches("nodekeel \\d+\\.\\d+\\.\\d+\\S*\\R");
  }

  @Test
  void badInputExitsWithTwoAndNoStackTrace() throws IOException {
    assertBadInput(Run.of(), "subcommand");
    assertBadInput(Run.of("plan"), "--jobs");
    assertBadInput(Run.on(folder, "plan", "--output", "xml"), "--output");
    assertBadInput(
        Run.on(folder, "replay", "--policy", "clasic"),
        "--policy: setting 'policy' must be default, classic or classic-price");
    assertBadInput(Run.on(folder.resolve("absent"), "plan"), "jobs.csv: there is no such file");
    assertBadInput(
        Run.on(folder, "replay", "--events", folder.resolve("absent/events.csv")),
        "its folder does not exist");

    Files.writeString(
        folder.resolve("jobs.csv"), "late,,soon,1,1,1,1,1,,true\n", StandardOpenOption.APPEND);
    assertBadInput(Run.on(folder, "plan"), "jobs.csv:4:3: submit_s 'soon': expected a number");
  }

  @Test
  void aRefusedRunLosesNoFile() throws IOException {
    Path earlier = Files.writeString(folder.resolve("events.csv"), "earlier");

    assertBadInput(
        Run.on(folder, "replay", "--events", earlier, "--policy", "nonsense"), "--policy");
    assertBadInput(
        Run.on(folder, "replay", "--events", folder.resolve("jobs.csv")),
        "would overwrite an input file");

    assertThat(earlier).hasContent("earlier");
    assertThat(Files.readAllLines(folder.resolve("jobs.csv"))).hasSize(3);
  }

  @Test
  void controlCharactersNeverReachTheTerminal() throws IOException {
    String model = "\u001b]0owned\u0007\u009b2J\u202e";
    Files.writeString(
        folder.resolve("jobs.csv"),
        "odd\u202e,,0,600,1,1000,1024,1,\"" + model + "\nTotal: 0\",false\n",
        StandardOpenOption.APPEND);

    String table = Run.on(folder, "plan").succeeded();
    Run json = Run.on(folder, "plan", "--output", "json");
    String refusal = Run.of("plan", "--output", model, "--groups", "x").err();

    assertThat(table).contains("odd\\u202e", "\\u001b]0owned").doesNotContain("\nTotal");
    assertThat(refusal).contains("\\u001b]0owned");
    assertThat(table + json.out() + refusal).doesNotContain("\u001b", "\u0007", "\u009b", "\u202e");
    assertThat(json.json().at("/unplaced/1/reason").asText()).contains(model);
  }

  @Test
  void theManualListsEveryCommand() throws IOException {
    String manual =
        Files.readString(Path.of(System.getProperty("nodekeel.root"), "docs", "cli.md"));
    Stream<String> listed =
        Pattern.compile("(?m)^\\| `([a-z-]+)")
            .matcher(manual.substring(0, manual.indexOf("\n## ")))
            .results()
            .map(row -> row.group(1));
    Stream<String> offered =
        Pattern.compile("(?m)^  ([a-z][a-z-]+) ")
            .matcher(Run.of("--help").succeeded())
            .results()
            .map(line -> line.group(1));

    assertThat(listed).contains("simulate").containsExactlyElementsOf(offered.toList());
  }

  @Test
  void runTakesAKubeconfig() throws IOException {
    Path config = Files.writeString(folder.resolve("nodekeel.yaml"), "provider.name: simulated");

    assertBadInput(
        Run.of("run", "--config", config, "--kubeconfig", folder.resolve("absent")),
        "there is no kubeconfig at " + folder.resolve("absent"));
  }

  @Test
  void warnsOfNodesThatAreNeverGivenBack() throws IOException {
    Path config =
        Files.writeString(folder.resolve("nodekeel.yaml"), "group-defaults.scale-down: false\n");

    assertThat(Run.on(folder, "replay", "--config", config).err()).contains("never given back: 1");
  }

  @Test
  void failsIfTheResultCannotBeWritten() throws IOException {
    Writer closed = Writer.nullWriter();
    closed.close();
    StringWriter err = new StringWriter();

    assertThat(Nodekeel.run(new PrintWriter(closed), new PrintWriter(err), "providers"))
        .isEqualTo(1);
    assertThat(err.toString()).contains("could not be written");
  }

  private static void assertBadInput(Run run, String message) {
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).contains(message).doesNotContain("\tat ");
  }
}
