package io.nodekeel.scheduling.validation;

import static io.nodekeel.scheduling.validation.Results.summary;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.scheduling.Fixtures;
import io.nodekeel.scheduling.model.topology.Topology;
import io.nodekeel.scheduling.model.topology.TopologySpec;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopologyRulesTest {
  private final KaiValidator validator = KaiValidator.create();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      [{nodeLabel: a, alias: x}, {nodeLabel: kubernetes.io/hostname}] | ok
      []                                                              | levels
      [{nodeLabel: a}, {nodeLabel: a}]                                | levels[1].nodeLabel
      [{nodeLabel: kubernetes.io/hostname}, {nodeLabel: a}]           | levels[0].nodeLabel
      [{nodeLabel: a, alias: x}, {nodeLabel: b, alias: x}]            | levels[1].alias
      [{nodeLabel: a, alias: b}, {nodeLabel: b}]                      | levels[0].alias
      [{nodeLabel: a/b/c, alias: ""}]                                 | levels[0].nodeLabel levels[0].alias
      """)
  void checksLabelsAndAliases(String levels, String expected) {
    assertThat(summary(validator.validateCreate(topology(levels)))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"16, ok", "17, levels"})
  void allowsSixteenLevels(int count, String expected) {
    var spec =
        TopologySpec.ofLabels(
            IntStream.range(0, count).mapToObj(i -> "l" + i).toArray(String[]::new));

    assertThat(summary(validator.validateCreate(new Topology("t", spec)))).isEqualTo(expected);
  }

  @Test
  void onlyAliasesMayChange() {
    Topology old = topology("[{nodeLabel: a}, {nodeLabel: b}]");

    assertThat(
            summary(
                validator.validateUpdate(
                    old, topology("[{nodeLabel: a, alias: x}, {nodeLabel: b}]"))))
        .isEqualTo("ok");
    assertThat(summary(validator.validateUpdate(old, topology("[{nodeLabel: b}, {nodeLabel: a}]"))))
        .isEqualTo("levels");
  }

  @Test
  void aHugeLabelIsAnErrorAndNoOverflow() {
    assertThat(
            summary(
                validator.validateCreate(
                    new Topology("t", TopologySpec.ofLabels("a.".repeat(100_000) + "a/b")))))
        .isEqualTo("levels[0].nodeLabel");
  }

  private static Topology topology(String levels) {
    return new Topology("t", Fixtures.yaml("levels: " + levels, TopologySpec.class));
  }
}
