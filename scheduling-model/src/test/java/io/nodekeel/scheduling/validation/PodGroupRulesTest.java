package io.nodekeel.scheduling.validation;

import static io.nodekeel.scheduling.Fixtures.podGroup;
import static io.nodekeel.scheduling.validation.Results.summary;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.scheduling.Fixtures;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import io.nodekeel.scheduling.model.podgroup.PodGroupSpec;
import io.nodekeel.scheduling.model.podgroup.SubGroup;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodGroupRulesTest {
  private final KaiValidator validator = KaiValidator.create();

  /** Each has a further fault, which the one in its structure hides. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {minMember: 1, minSubGroup: 9, subGroups: [{name: a}, {name: a}]}       | minSubGroup     | mutually exclusive
      {subGroups: [{name: a, parent: gone}, {name: a}]}                       | [1].name        | duplicate
      {subGroups: [{name: a, parent: a}, {name: b, parent: gone}]}            | [1].parent      | does not exist
      {subGroups: [{name: a, parent: a}, {name: b}]}                          | [0].parent      | cycle
      {subGroups: [{name: a, parent: c}, {name: c, parent: b}, {name: b, parent: c}]} | [2].parent | cycle
      {minSubGroup: 9, subGroups: [{name: z, minMember: 1, minSubGroup: 1}, {name: a}]} | [0].minSubGroup | both minimums
      """)
  void aStructuralFaultIsReportedAlone(String spec, String path, String message) {
    for (var result :
        List.of(
            validator.validateCreate(podGroup(spec)),
            validator.validateUpdate(podGroup("{}"), podGroup(spec)))) {
      assertThat(summary(result)).isEqualTo(path);
      assertThat(result.errors().get(0).message()).contains(message);
    }
    assertThat(summary(validator.validateDelete(podGroup(spec)))).isEqualTo("ok");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {subGroups: [{name: a, minSubGroup: 1}]}           | [0].minSubGroup [0].minMember |
      {subGroups: [{name: z}, {name: a}]}                | [1].minMember [0].minMember   |
      {subGroups: [{name: a, minMember: 1}, LEAF]}       | [0].minMember                 | ?[0].minMember
      {subGroups: [{name: a, minSubGroup: 2}, LEAF]}     | ?[0].minSubGroup              |
      {minSubGroup: 0}                                   | minSubGroup                   |
      {minSubGroup: 2, subGroups: [{name: a}, LEAF]}     | ?minSubGroup                  |
      {minSubGroup: 2, subGroups: [{name: a}]}           | [0].minMember ?minSubGroup    |
      {minMember: 0}                                     | minMember                     |
      {subGroups: [{name: a, minMember: -1}]}            | [0].minMember                 |
      {subGroups: [{name: Workers, minMember: 1}]}       | [0].name                      |
      {preemptionDelay: 1d, stalenessGracePeriod: -1s}   | preemptionDelay               |
      {}                                                 | ok                            |
      {queue: unknown, preemptibility: later}            | ok                            |
      {minMember: 5, subGroups: [{name: a, minMember: 0}]} | ok                          |
      {subGroups: [{name: a}, LEAF]}                     | ok                            |
      {subGroups: [{name: a, minSubGroup: 0}, LEAF]}     | ok                            |
      """)
  void otherFaultsAccumulate(String spec, String onCreate, String onUpdateIfDifferent) {
    PodGroup group = podGroup(spec.replace("LEAF", "{name: leaf, parent: a, minMember: 1}"));

    assertThat(summary(validator.validateCreate(group))).isEqualTo(onCreate);
    assertThat(summary(validator.validateUpdate(podGroup("{}"), group)))
        .isEqualTo(requireNonNullElse(onUpdateIfDifferent, onCreate));
  }

  @ParameterizedTest
  @CsvSource({"minMember: 0, ok", "minSubGroup: 0, ok", "minMember: -1, minMember"})
  void laterReleasesAllowZero(String spec, String expected) {
    assertThat(summary(validator.withZeroMinimums(true).validateCreate(podGroup(spec))))
        .isEqualTo(expected);
  }

  @Test
  void aChainOrCycleTenThousandDeepGetsAnAnswer() {
    List<SubGroup> chain = new ArrayList<>(Fixtures.chain(10_000));
    assertThat(summary(validator.validateCreate(withSubGroups(chain)))).isEqualTo("ok");

    chain.set(0, chain.get(0).under("s9999"));
    assertThat(summary(validator.validateCreate(withSubGroups(chain)))).isEqualTo("[0].parent");
  }

  @Test
  void aGenericObjectIsCheckedAsItsKind() {
    assertThat(
            summary(
                validator.validateCreate(
                    Json.convert(podGroup("minMember: 0"), GenericKubernetesResource.class))))
        .isEqualTo("minMember");
  }

  private static PodGroup withSubGroups(List<SubGroup> subGroups) {
    return new PodGroup("default", "job", PodGroupSpec.builder().setSubGroups(subGroups).build());
  }
}
