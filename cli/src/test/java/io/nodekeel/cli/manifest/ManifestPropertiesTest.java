package io.nodekeel.cli.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;

class ManifestPropertiesTest {
  private static final JsonMapper JSON = new JsonMapper();

  @Property(seed = "1", tries = 300)
  void whatLibrariesWriteReadsBack(@ForAll("trees") Object spec, @ForAll FlowStyle style)
      throws IOException, BadInputException {
    Map<String, Object> object = Map.of("spec", spec);
    String json = JSON.writeValueAsString(object);
    String yaml =
        new Dump(DumpSettings.builder().setDefaultFlowStyle(style).build()).dumpToString(object);

    for (String text : List.of(json, yaml, "\uFEFF" + yaml.replace("\n", "\r\n"))) {
      assertThat(JSON.writeValueAsString(read(text))).as(text).isEqualTo("[" + json + "]");
    }
  }

  @Property(seed = "2", tries = 500)
  void anIntegerReadsBackInEveryBase(@ForAll long value) throws IOException, BadInputException {
    String sign = value < 0 ? "-" : "";

    for (var base : Map.of("", 10, "0x", 16, "0", 8, "0b", 2).entrySet()) {
      String digits = BigInteger.valueOf(value).abs().toString(base.getValue());
      assertThat(((Number) scalar(sign + base.getKey() + digits)).longValue()).isEqualTo(value);
    }
  }

  @Property(seed = "3", tries = 500)
  void aDecimalReadsBack(@ForAll double value) throws IOException, BadInputException {
    assertThat(((Number) scalar(Double.toString(value))).doubleValue()).isEqualTo(value);
  }

  @Example
  void scalarsHaveTheTypesThatKubectlGivesThem() throws IOException, BadInputException {
    assertThat(scalar("[8080, 0o644, 1_000, 3000000000, .25, y, N, off, ~, !!str 7, !!int '7']"))
        .isEqualTo(
            Arrays.asList(8080, 420, 1000, 3000000000L, 0.25, true, false, false, null, "7", 7));
    for (String text :
        List.of("12e4567", "0xdeadbeefdeadbeefdeadbeef", "12:30", "2026-01-01", "._", "_1", "<<")) {
      assertThat(scalar(text)).isEqualTo(text);
    }
  }

  @Example
  void anEndlessWordIsRefused() {
    InputStream in = new ByteArrayInputStream(("a: " + "x".repeat(3 << 20)).getBytes(UTF_8));

    assertThatThrownBy(() -> ManifestReader.read(ManifestText.read(in, 4), 10, node -> {}))
        .hasMessageContaining("longer than 2 MiB");
  }

  @Example
  void aFloodOfValuesIsRefused() {
    for (String start : List.of("a: [", "{\"a\": [")) {
      assertThatThrownBy(() -> read(start + "1,".repeat(5000)))
          .hasMessage("the file has more than 5000 keys and values; split it");
    }
  }

  @Property(seed = "5")
  void aCharacterOfTwoUnitsMayStraddleTheParsersBuffer(
      @ForAll @IntRange(min = 1000, max = 1030) int padding) throws IOException, BadInputException {
    assertThat(read("\n".repeat(padding) + "a: \uD83D\uDE00\n"))
        .containsExactly(Map.of("a", "\uD83D\uDE00"));
  }

  @Example
  void aWholeNumberMayHaveAPoint() throws IOException, BadInputException {
    for (String text : List.of("{\"a\": 2.0, \"b\": 2.5}", "a: 2.0\nb: 2.5")) {
      assertThat(read(text)).containsExactly(Map.of("a", 2, "b", 2.5));
    }
  }

  @Property(seed = "4", tries = 5000)
  void anyTextGivesObjectsOrOneLineOfError(@ForAll("jumbles") String text) throws IOException {
    try {
      assertThat(read(text)).allMatch(Map.class::isInstance);
    } catch (BadInputException e) {
      assertThat(e.describe("f")).matches("f(:\\d+:\\d+)?: error: .+");
    }
  }

  @Provide
  Arbitrary<Object> trees() {
    // The leading letter keeps text from looking like a number or a word of YAML 1.1.
    Arbitrary<String> texts =
        Arbitraries.strings().withChars("a1 :#-,'\"\\\n{*\u00e9").ofMaxLength(6).map("k"::concat);
    return Arbitraries.recursive(
        () -> Arbitraries.<Object>oneOf(texts, Arbitraries.longs(), Arbitraries.of(true, 0.25)),
        inner ->
            Arbitraries.<Object>oneOf(
                inner.list().ofMaxSize(3), Arbitraries.maps(texts, inner).ofMaxSize(3)),
        0,
        3);
  }

  @Provide
  Arbitrary<String> jumbles() {
    return Arbitraries.of(
            "a: ",
            "items: ",
            "kind: PodList\n",
            "{\"a\":",
            "\n",
            "\r",
            "\n  ",
            "- ",
            "? ",
            "{",
            "}",
            "[",
            "]",
            ",",
            "&x ",
            "*x ",
            "<<: ",
            "!!int ",
            "!",
            "\"",
            "|",
            "\\U",
            "FFFFFFFF",
            "0x",
            "1",
            "e999999999",
            "_",
            "%YAML ",
            "---\n",
            "\t",
            "\uFEFF",
            "\uD83D\uDE00")
        .list()
        .ofMaxSize(8)
        .map(parts -> String.join("", parts));
  }

  private static Object scalar(String text) throws IOException, BadInputException {
    return ((Map<?, ?>) read("a: " + text).get(0)).get("a");
  }

  private static List<Object> read(String text) throws IOException, BadInputException {
    List<Object> objects = new ArrayList<>();
    ManifestReader.read(
        ManifestText.read(new ByteArrayInputStream(text.getBytes(UTF_8)), 1),
        5000,
        node -> objects.add(node.value()));
    return objects;
  }
}
