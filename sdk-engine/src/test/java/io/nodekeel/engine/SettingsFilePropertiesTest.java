package io.nodekeel.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.internal.config.EngineSettings;
import io.nodekeel.engine.internal.config.GroupSettings;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.schema.CoreSchema;

class SettingsFilePropertiesTest {
  private Path file;

  @BeforeProperty
  void createFile() throws IOException {
    file = Files.createTempFile("settings", ".yaml");
  }

  @AfterProperty
  void deleteFile() throws IOException {
    Files.delete(file);
  }

  @Property(seed = "1", tries = 500)
  void anyTextThatALibraryWritesReadsBack(@ForAll("texts") String text, @ForAll FlowStyle style)
      throws IOException {
    assertThat(read(dump(Map.of("a", Map.of("b", text)), style)).get(Setting.text("a.b", "")))
        .isEqualTo(text.strip());
  }

  @Property(seed = "2", tries = 200)
  void aTemplateReadsBack(
      @ForAll @IntRange(min = 1) int cpuMillis,
      @ForAll @IntRange(min = 0) int mib,
      @ForAll("words") String key,
      @ForAll("words") String value,
      @ForAll Taint.Effect effect,
      @ForAll FlowStyle style)
      throws IOException {
    Map<String, Object> template =
        Map.of(
            "cpus", BigDecimal.valueOf(cpuMillis, 3).toString(),
            "memory", mib + "Mi",
            "resources", List.of(key + "=" + mib + "Ki"),
            "labels", List.of(key + "=" + value),
            "taints", List.of(key + "=" + value + ":" + effect));

    Settings settings = read(dump(Map.of("groups.g.template", template), style));

    assertThat(GroupSettings.of("g", settings).template().applyTo(Optional.empty()))
        .contains(
            NodeShape.builder(Resources.ofMib(cpuMillis, mib).with(key, mib * 1024L))
                .label(key, value)
                .taints(List.of(new Taint(key, value, effect)))
                .build());
  }

  @Property(seed = "3", tries = 3000)
  void anyFileGivesSettingsOrAnErrorThatNamesIt(@ForAll("jumbles") String text) throws IOException {
    try {
      assertThat(read(text).toString()).startsWith("Settings");
    } catch (ConfigException e) {
      assertThat(e).hasNoCause().hasMessageStartingWith(file + ":");
    }
  }

  @Property(seed = "4", tries = 1000)
  void anyValueOfAnyKeyIsUsableOrRefusedAtItsPlace(
      @ForAll("keys") String key, @ForAll("values") String value) {
    Settings settings = Settings.builder().put(key, value, "here").build();
    try {
      settings.validate(EngineSettings.ALL);
    } catch (ConfigException e) {
      assertThat(e).hasMessageStartingWith("here: setting '" + key + "' must be");
      return;
    }
    GroupSettings group = GroupSettings.of("g", settings);
    assertThat(group.disruptionBudget(Integer.MAX_VALUE)).isNotNegative();
    assertThat(group.template().applyTo(Optional.of(NodeShape.builder(Resources.NONE).build())))
        .isPresent();
  }

  @Provide
  Arbitrary<String> texts() {
    return jumble(
        "a", "null", "1", ": ", "#", " ", "\t", "\n", "'", "\"", "\\", "-", ",", "{", "*", "!",
        "\u00e9");
  }

  @Provide
  Arbitrary<String> words() {
    return Arbitraries.strings().withChars("aB1./-_").ofMinLength(1).ofMaxLength(8);
  }

  @Provide
  Arbitrary<String> jumbles() {
    return jumble(
        "a: ",
        "b: ",
        "\n",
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
        "!!",
        "!!null ",
        "!!merge ",
        "\"",
        "'",
        "|",
        "\\U",
        "FFFFFFFF",
        "%YAML ",
        "9999999999",
        "---\n",
        "\t",
        "\uD83D\uDE00");
  }

  @Provide
  Arbitrary<String> keys() {
    return Arbitraries.of(EngineSettings.ALL).map(setting -> setting.key().replace("*", "g"));
  }

  @Provide
  Arbitrary<String> values() {
    return jumble(
        "1", "99999999999", "-", ".", ",", "e999999999", "NaN", "%", "Ti", "s", "a=", ":NoExecute");
  }

  private static Arbitrary<String> jumble(String... parts) {
    return Arbitraries.of(parts).list().ofMaxSize(7).map(list -> String.join("", list));
  }

  private static String dump(Object value, FlowStyle style) {
    return new Dump(
            DumpSettings.builder().setSchema(new CoreSchema()).setDefaultFlowStyle(style).build())
        .dumpToString(value);
  }

  private Settings read(String text) throws IOException {
    return SettingsFile.read(Files.writeString(file, text));
  }
}
