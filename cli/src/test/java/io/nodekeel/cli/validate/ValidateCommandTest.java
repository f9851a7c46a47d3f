package io.nodekeel.cli.validate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class ValidateCommandTest {
  private static final String QUEUE =
      """
      apiVersion: scheduling.run.ai/v2
      kind: Queue
      metadata: {name: research}
      spec: {parentQueue: org, resources: {gpu: {quota: 4}}}
      """;
  private static final String FAULTY =
      """
      apiVersion: v1
      kind: Secret
      stringData: {token: hunter2}
      ---
      apiVersion: scheduling.run.ai/v2alpha2
      kind: PodGroup
      metadata:
        name: train # Gr\u00fc\u00dfe
        namespace: ml
      spec:
        minSubGroup: 2
        subGroups:
          - name: workers
            minmember: 4
      ---
      """;
  private static final String FAULTY_REPORT =
      """
      a.yaml:11:3: warning: PodGroup ml/train: spec.minSubGroup: minSubGroup 2 exceeds the number of top-level subgroups (1), so it cannot be met
      a.yaml:13:7: error: PodGroup ml/train: spec.subGroups[0].minMember: subgroup "workers" is a leaf, so it needs minMember
      a.yaml:14:7: warning: PodGroup ml/train: spec.subGroups[0].minmember: unknown field; did you mean minMember?
      1 object checked, 1 skipped: 1 error, 2 warnings
      """;

  @TempDir Path folder;

  private record Run(int exitCode, String out, String err) {}

  @Test
  void aCleanFileExitsZero() throws IOException {
    assertThat(run(file(QUEUE)))
        .isEqualTo(new Run(0, "1 object checked, 0 skipped: 0 errors, 0 warnings\n", ""));
  }

  @ParameterizedTest
  @CsvSource({
    "UTF-8, false, false",
    "UTF-8, true, true",
    "UTF-16LE, true, true",
    "UTF-16BE, true, false"
  })
  void printsEachProblemWithItsPlaceHoweverTheFileWasSaved(
      Charset charset, boolean hasMark, boolean hasCrlf) throws IOException {
    String text = (hasMark ? "\uFEFF" : "") + (hasCrlf ? FAULTY.replace("\n", "\r\n") : FAULTY);

    assertThat(run(Files.writeString(folder.resolve("a.yaml"), text, charset).toString()))
        .isEqualTo(new Run(1, FAULTY_REPORT, ""));
  }

  @Test
  void theItemsOfATypedListTakeItsType() throws IOException {
    assertThat(
            run(file(
                    "{apiVersion: scheduling.run.ai/v2, kind: QueueList, items: [{metadata: {name: a}}]}"))
                .out())
        .contains("error: Queue a: spec.resources");
  }

  @Test
  void onePageOfAListMayBeChecked() throws IOException {
    String page = "kind: List\nmetadata: {continue: next}\nitems:\n-\n" + QUEUE.indent(2);

    assertThat(run(file(page)).out()).startsWith("1 object checked");
  }

  @Test
  void aTabMaySeparateOrFollowAValue() throws IOException {
    assertThat(run(file(FAULTY.replace("kind: ", "kind:\t").replace("\n", "\t\n"))).out())
        .isEqualTo(FAULTY_REPORT);
  }

  @Test
  void warningsAloneExitZero() throws IOException {
    Run run = run(file(QUEUE + "---\n" + QUEUE));

    assertThat(run.exitCode()).isZero();
    assertThat(run.out())
        .startsWith("a.yaml:8:12: warning: Queue research: metadata.name: an earlier Queue");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "%s",
        "{}\n%s",
        "[\n%s]",
        "{\"kind\": \"List\", \"items\": [\n%s]}",
        "{kind: list, items: [\n%s]}",
        "{\"kind\": \"Job\", \"apiVersion\": \"batch/v1\"}\n---\n%s"
      })
  void readsJsonStreamsAndLists(String wrapper) throws IOException {
    String queue =
        "{\"apiVersion\": \"scheduling.run.ai\\/v2\", \"kind\": \"Queue\",\n\t\"spec\": {\"priority\": true}}";
    long line = wrapper.lines().count() + 1;

    Run run =
        run(
            file(
                wrapper.replace(
                    "%s",
                    wrapper.startsWith("{kind") || wrapper.contains("---")
                        ? queue.replace('\t', ' ')
                        : queue)));

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.out())
        .contains(
            "a.yaml:"
                + line
                + ":11: error: Queue: spec.priority: must be a whole number, not a boolean");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      markUnschedulable: yes, minMember: 1_000 | 0
      minMember: 0x10, queue: 12e4567          | 0
      minMember: 2.0, queue: !!str 7           | 0
      queue: "no", minMember: 010              | 0
      queue: no                                | 1
      queue: 1.5                               | 1
      <<: [{minMember: 0}], minMember: 1       | 0
      <<: {minMember: 0}                       | 1
      queue: &a x, priorityClassName: *a       | 0
      """)
  void readsYamlAsKubectlDoes(String spec, int exitCode) throws IOException {
    assertThat(run(file(podGroup(spec))).exitCode()).isEqualTo(exitCode);
  }

  static Stream<Arguments> badFiles() {
    String laughs =
        IntStream.range(1, 30)
            .mapToObj(i -> "k" + i + ": &k" + i + " [*k" + (i - 1) + ", *k" + (i - 1) + "]\n")
            .collect(joining("", "k0: &k0 x\n", ""));
    return Stream.of(
        arguments("a: 1\n\tb: hunter2", "2:1: error: not valid YAML"),
        arguments(
            "a: 1\nb: \"hunter2", "2:12: error: not valid YAML: found unexpected end of stream"),
        arguments(
            QUEUE + QUEUE,
            "5:1: error: the key \"apiVersion\" is already set on line 1; is a --- missing"),
        arguments("{\"a\": 1,\n \"a\": 2}", "2:2: error: the key \"a\" is already set on line 1"),
        arguments(
            "{\"a\": [1,\n", "2:1: error: not valid JSON: the file ends in the middle of a value"),
        arguments(
            "{\"a\": hunter2 \"b\": 1}",
            "1:7: error: not valid JSON: a word is not in double quotes"),
        arguments(
            "name: {{ .Values.name }}",
            "1:8: error: a key must be a plain value; if this is a template"),
        arguments("{ // note\n \"a\": 1}", "1:3: error: not valid JSON"),
        arguments("hunter2", "1:1: error: expected a Kubernetes object"),
        arguments("kind: List\nitems: 3", "2:1: error: the items of a List must be a list"),
        arguments("apiVersion: v1\nitems:\n- kind: Queue\n", "4:1: error: the List is cut short"),
        arguments("a: &a [*a]", "1:8: error: the alias has no finished anchor"),
        arguments("a: {<<: 1}", "1:9: error: only a mapping can be merged"),
        arguments(
            "a: 1\nb: \u0007", "2:4: error: not valid YAML: the character U+0007 is not allowed"),
        arguments(
            QUEUE + "---\n" + QUEUE.replace("4", "8"),
            "8:12: error: a different Queue on line 3 has the same name"),
        arguments(
            "spec:\n\u00A0\u00A0a: 1",
            "2:1: error: the key is not indented with spaces; this line"),
        arguments("a\0:\0", "1:2: error: this is not UTF-8 text"),
        arguments(
            "a: &a " + "[".repeat(150) + "]".repeat(150) + "\nb: " + "[".repeat(60) + "*a",
            "2:64: error: values are nested more than 200 deep"),
        arguments(
            "a: &a " + "x".repeat(200_000) + "\nb: [" + "*a,".repeat(1000),
            "2:1502: error: aliases expand to more than 1000000 values"),
        arguments("[".repeat(100_000), "1:202: error: values are nested more than 200 deep"),
        arguments(laughs, "19:18: error: aliases expand to more than 1000000 values"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("badFiles")
  void aFileThatCannotBeParsedExitsTwoWithPlaceAndCause(String text, String expected)
      throws IOException {
    Run run = run(file(text));

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err())
        .startsWith("a.yaml:" + expected)
        .hasLineCount(1)
        .doesNotContain("hunter2");
  }

  @Test
  void whatWasPastedInWithAManifestIsNamed() throws IOException {
    assertThat(run(file("```yaml\n" + QUEUE + "```")).err()).contains("delete the lines of ```");
    assertThat(run(file("// note\n{\"a\": 1}")).err()).contains("// comments");
    assertThat(run(file(QUEUE.replace("kind: ", "kind:\u00A0"))).err()).contains("no-break space");
  }

  @Test
  void anObjectThatChangedWhileItWasListedTwiceIsRead() throws IOException {
    String listed = QUEUE.replace("research", "research, uid: u1");

    assertThat(run(file(listed + "---\n" + listed.replace("4", "8"))).exitCode()).isZero();
  }

  @Test
  void anotherEncodingIsNamed() throws IOException {
    Path file =
        Files.writeString(folder.resolve("a.yaml"), FAULTY, Charset.forName("windows-1252"));

    assertThat(run(file.toString()).err())
        .isEqualTo("a.yaml:8:19: error: this is not UTF-8 text; save the file as UTF-8\n");
  }

  @Test
  void aHugeFileIsRefused() {
    Run run =
        run(new ByteArrayInputStream(new byte[(ValidateCommand.MAX_MEBIBYTES << 20) + 1]), "-");

    assertThat(run.err()).isEqualTo("<stdin>: error: the file is larger than 64 MiB\n");
  }

  @Test
  void aMissingFileDoesNotHideTheProblemsOfOthers() throws IOException {
    Run run = run(folder.resolve("gone.yaml").toString(), file(FAULTY));

    assertThat(run)
        .isEqualTo(
            new Run(
                2,
                FAULTY_REPORT.stripTrailing() + "; 1 file not read\n",
                "gone.yaml: error: no such file\n"));
  }

  @Test
  void readsAFolderAndStandardInput() throws IOException {
    assertThat(run(folder.toString()).err()).contains("the folder has no .yaml");
    file(FAULTY);
    Files.writeString(folder.resolve("README.md"), "Not a manifest");

    assertThat(run(folder.toString()).out()).isEqualTo(FAULTY_REPORT);
    assertThat(run(new ByteArrayInputStream(FAULTY.getBytes(UTF_8)), "-").out())
        .isEqualTo(FAULTY_REPORT.replace("a.yaml", "<stdin>"));
  }

  @Test
  void optionsChangeTheRules() throws IOException {
    assertThat(run("--check-quotas", file(QUEUE)).out())
        .contains("a.yaml:4:8: error", "\"org\" does not exist");
    assertThat(run(file(podGroup("minMember: 0"))).exitCode()).isEqualTo(1);
    assertThat(run("--allow-zero-minimums", file(podGroup("minMember: 0"))).exitCode()).isZero();
  }

  @Test
  void textFromAFileStaysOnItsLine() throws IOException {
    assertThat(run(file(podGroup("preemptibility: \"a\\n\\e[2J\""))).out())
        .hasLineCount(2)
        .contains("\"a\\u000a\\u001b[2J\"");
  }

  @Test
  void anEmptyFileIsAWarningAndNoFileIsAUsageError() throws IOException {
    assertThat(run(file("# nothing\n")))
        .isEqualTo(
            new Run(
                0,
                "a.yaml: warning: the file has no objects\n0 objects checked, 0 skipped: 0 errors, 1 warning\n",
                ""));
    assertThat(run().exitCode()).isEqualTo(2);
  }

  @Test
  @Tag("shared-data")
  void upstreamsExamplesHaveNoError() {
    Path examples =
        Path.of(System.getProperty("nodekeel.shared", "shared"), "data", "kai", "examples");
    if (!Files.isDirectory(examples)) {
      assertNotEquals("true", System.getenv("CI"), examples + " is required in CI");
      System.err.println("*** SKIPPED a test against upstream KAI: " + examples + " is absent");
    }
    assumeTrue(Files.isDirectory(examples));

    Run run = run(examples.toString());

    assertThat(run.exitCode()).as(run.toString()).isZero();
    assertThat(run.out()).endsWith("27 objects checked, 6 skipped: 0 errors, 2 warnings\n");
  }

  @Test
  void aMachinePoolIsCheckedBesideOtherKinds() throws IOException {
    String example =
        Files.readString(
            Path.of(System.getProperty("nodekeel.root"), "examples/machinepool/pool.yaml"));
    assertThat(run(file(example + "---\n" + QUEUE)).out())
        .isEqualTo("2 objects checked, 1 skipped: 0 errors, 0 warnings\n");

    Run run = run(file(example + "  additionalMetadata:\n  - {key: user-data, value: hunter2}\n"));

    assertThat(run.exitCode()).isOne();
    assertThat(run.out())
        .startsWith(
            "a.yaml:39:6: error: GCPMachinePool default/l4: spec.additionalMetadata[0].key: user-data")
        .doesNotContain("hunter2");
    assertThat(run(file(example.replace("GCPMachinePool", "GcpMachinePool"))).out())
        .contains("kind: must be GCPMachinePool");
  }

  private static String podGroup(String spec) {
    return "apiVersion: scheduling.run.ai/v2alpha2\nkind: PodGroup\nmetadata: {name: a}\nspec: {"
        + spec
        + "}";
  }

  private String file(String text) throws IOException {
    return Files.writeString(folder.resolve("a.yaml"), text).toString();
  }

  private Run run(String... args) {
    return run(InputStream.nullInputStream(), args);
  }

  private Run run(InputStream in, String... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exitCode =
        new CommandLine(new ValidateCommand(in))
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(args);
    return new Run(exitCode, tidy(out), tidy(err));
  }

  private String tidy(StringWriter printed) {
    return printed
        .toString()
        .replace(folder + File.separator, "")
        .replace(System.lineSeparator(), "\n");
  }
}
