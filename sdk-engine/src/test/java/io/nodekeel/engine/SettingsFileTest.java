package io.nodekeel.engine;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsFileTest {
  private static final Setting<String> POLICY = Setting.text("policy", "");
  private static final Setting<Integer> MAX = Setting.integer("limits.max-nodes", "", 0);

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "policy: classic\nlimits:\n  max-nodes: 5\n",
        "\uFEFF# comment\r\n---\r\npolicy: 'classic'\r\nlimits.max-nodes: 5\r\n",
        "POLICY:\tclassic\t# why\n\t\n\nLimits:\n  max-nodes: 5.0\t\n",
        "limits: {<<: {max-nodes: 4}, max-nodes: 5}\npolicy: !!str classic",
        "{\n\t\"policy\":\t\"classic\",\n\t\"limits\": {\"max-nodes\":5}\n}"
      })
  void readsYamlAndJson(String text) throws IOException {
    for (Charset charset : List.of(UTF_8, UTF_16)) {
      Settings settings =
          read(text.replace("\uFEFF", charset.equals(UTF_8) ? "\uFEFF" : "").getBytes(charset));

      assertThat(settings.get(POLICY)).isEqualTo("classic");
      assertThat(settings.get(MAX)).isEqualTo(5);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "# \uD83D\uDE00\npolicy:\t'a,\tb\t#c'\t# why\n",
        "policy:\t|-\t\n  a,\tb\t#c\nlimits.max-nodes:\t5\n",
        "{\n\tpolicy:\t\"a,\tb\t#c\"\n}"
      })
  void aTabWithinAValueIsKept(String text) throws IOException {
    assertThat(read(text.getBytes(UTF_8)).get(POLICY)).isEqualTo("a,\tb\t#c");
  }

  @Test
  void anEmptyFileHasNoSettings() throws IOException {
    assertThat(read("# nothing yet\n".getBytes(UTF_8)).find(POLICY)).isEmpty();
  }

  @Test
  void aSectionWhoseKeysAreAllCommentedOutIsAnError() {
    assertProblem("limits:\n  # max-nodes: 5\n", ":1:1: setting 'limits' has no value");
  }

  @Test
  void problemsNameTheirLineAndColumn() {
    assertProblem(
        "limits:\n  max-node: 5\n",
        ":2:3: unknown setting 'limits.max-node'; did you mean 'limits.max-nodes'?");
    assertProblem(
        "limits:\n  max-nodes: -5\n",
        ":2:3: setting 'limits.max-nodes' must be a whole number of at least 0");
    assertProblem("policy: a\npolicy: b\n", ":2:1: setting 'policy' is already given");
    assertProblem("policy: a\nb: \u0007\n", ":2:4: the character U+0007");
    assertProblem("- policy\n", ":1:1: expected keys with values");
    assertProblem("policy: a\n---\npolicy: b\n", ":2:1: not valid JSON or YAML");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "token: \"hunter2\n",
        "token: *hunter2\n",
        "token: !hunter2\n",
        "token: \"\\Uhunter2x\"\n",
        "token: hunter2: x\n",
        "provider: {iam-token:hunter2}\n",
        "provider: {iam-token=hunter2}\n",
        "provider: {iam-token: a, hunter2}\n",
        "hunter2:\n",
        "hunter2: a\nhunter2: b\n",
        "a: {hunter2: a}\na.hunter2: b\n",
        "token: !hunter2!x y\n",
        "{\"token\": \"hunter2\" \"a\"}"
      })
  void aSyntaxErrorDoesNotQuoteTheFile(String text) {
    assertThatThrownBy(() -> read(text.getBytes(UTF_8)))
        .isInstanceOf(ConfigException.class)
        .hasNoCause()
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void refusesFilesThatWouldExhaustTheStackOrMemory() {
    assertProblem("{a: ".repeat(5000), "nested more than 32 deep");
    assertProblem("a: &a\n  b: *a\n", ":2:6: this alias names a value that contains it");
    assertProblem("x: &a {<<: *a}", ":1:12: this alias names a value that contains it");
    assertProblem(
        IntStream.range(1, 20)
            .mapToObj(i -> "k%d: &k%d {x: *k%d, y: *k%d}\n".formatted(i, i, i - 1, i - 1))
            .collect(joining("", "k0: &k0 {x: 1}\n", "")),
        "counting aliases");
    assertProblem("#".repeat(2 << 20), "1 MiB at most");
    assertProblem(
        "a: &a " + "x".repeat(60_000) + "\nb: [" + "*a,".repeat(99) + "]", "4 MiB of text");
    assertProblem("a: " + "x".repeat(65_537), ":1:4: a value may have 65536 characters");
    assertProblem("k".repeat(513) + ": 1", ":1:1: a key may have 512 characters");
    assertProblem("a: [" + "1,".repeat(20_000) + "]", "more than 20000 values");
    assertProblem(
        "a: &a "
            + "{a: ".repeat(20)
            + "1"
            + "}".repeat(20)
            + "\nb: "
            + "{b: ".repeat(20)
            + "*a"
            + "}".repeat(20),
        "nested more than 32 deep, counting aliases");
  }

  @Test
  void manyGroupsMayShareAnAnchor() throws IOException {
    String text =
        IntStream.range(1, 200)
            .mapToObj(i -> "g" + i + ": *first\n")
            .collect(joining("", "g0: &first {policy: classic}\n", ""));

    assertThat(read(text.getBytes(UTF_8)).section("g199").get(POLICY)).isEqualTo("classic");
  }

  @Test
  void whatCouldBeMisreadIsRefused() {
    assertProblem("a: {b: 1}\na: {c: 2}", ":2:1: setting 'a' is already given at");
    assertProblem("policy: !env POLICY", ":1:9: tags are not supported");
    assertProblem("policy:\n- a\n-\n", ":3:2: this item of the list has no value");
    assertProblem("limits.max-nodes: 1.000", "; leave thousands unmarked");
    for (String number : List.of("1.5", ".inf", ".nan", "1e999999999", "[5, 0]")) {
      assertProblem("limits.max-nodes: " + number, ":1:1: setting 'limits.max-nodes' must be");
    }
  }

  @Test
  void whatWasPastedInIsNamed() {
    assertProblem("// note\n{\n  \"policy\": 1,\n\"a\": 2}", "a comment starts with #");
    assertProblem("a:\u00A0b\npolicy: c", "no-break space");
    assertProblem("limits:\n  a: 1\n\u00A0\u00A0b: 2", ":3:1: this key has a no-break space");
  }

  @Test
  void anotherEncodingIsRefusedAtItsLine() {
    assertThatThrownBy(() -> read("a: 1\n# caf\u00e9\n".getBytes(StandardCharsets.ISO_8859_1)))
        .hasMessageEndingWith(":2: this is not UTF-8 text; save the file as UTF-8");
  }

  @Test
  void aMissingFileIsNamed() {
    assertThatThrownBy(() -> SettingsFile.read(folder.resolve("absent.yaml")))
        .hasMessageEndingWith("absent.yaml: there is no such file");
  }

  private void assertProblem(String text, String message) {
    assertThatThrownBy(() -> read(text.getBytes(UTF_8)).validate(List.of(POLICY, MAX)))
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith(folder.resolve("settings").toString())
        .hasMessageContaining(message);
  }

  private Settings read(byte[] bytes) throws IOException {
    return SettingsFile.read(Files.write(folder.resolve("settings"), bytes));
  }
}
