package io.nodekeel.engine.internal.config;

import static io.nodekeel.engine.internal.config.DisruptionCause.DRIFT;
import static io.nodekeel.engine.internal.config.DisruptionCause.EMPTY;
import static io.nodekeel.engine.internal.config.DisruptionCause.EXPIRY;
import static io.nodekeel.engine.internal.config.DisruptionCause.REPAIR;
import static io.nodekeel.engine.internal.config.DisruptionCause.REQUEST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.ConditionRule;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LifecycleSettingsTest {
  @Test
  void aListOfBudgetsIsSplitOnlyBetweenItsEntries() {
    List<BudgetRule> rules =
        read(Map.of(
                "time-zone",
                "Asia/Tokyo",
                "disruption-budgets",
                List.of(
                    "20%",
                    "0 for Rotation, empty during 0,30,45 9 * * 1,5 for 5m, Sat,Sun 00:00-24:00",
                    "3",
                    "1 for repair",
                    "2 outside 22:00-06:00")))
            .budgets();

    assertThat(rules).extracting(rule -> rule.nodes().of(11)).containsExactly(3, 0, 3, 1, 2);
    assertThat(rules.get(0).causes()).contains(EMPTY, DRIFT).doesNotContain(REPAIR);
    assertThat(rules.get(1).causes()).containsExactly(EMPTY, DRIFT, EXPIRY, REQUEST);
    Instant friday0931InTokyo = Instant.parse("2030-01-04T00:31:00Z");
    assertThat(rules).allMatch(rule -> rule.appliesAt(friday0931InTokyo));
    assertThat(rules)
        .extracting(rule -> rule.appliesAt(friday0931InTokyo.plus(Duration.ofHours(13))))
        .containsExactly(true, false, true, true, false);
  }

  @Test
  void listedConditionsTurnRepairOnAndReplaceTheDefaults() {
    List<ConditionRule> cloud = List.of(ConditionRule.of("GpuError", "True", Duration.ZERO));
    String listed = "KernelReady = false for 1h 30m";

    assertThat(read(Map.of()).repairConditions(cloud)).isEmpty();
    assertThat(read(Map.of("repair.enabled", true)).repairConditions(cloud))
        .extracting(ConditionRule::type)
        .contains("GpuError", "DiskPressure");
    assertThat(read(Map.of("repair.conditions", listed)).repairConditions(cloud))
        .containsExactly(ConditionRule.of("KernelReady", "False", Duration.ofMinutes(90)));
    assertThat(
            read(Map.of("repair.conditions", listed, "repair.enabled", false))
                .repairConditions(cloud))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          disruption-budgets | 101%
          disruption-budgets | -1
          disruption-budgets | 1 for drfit
          disruption-budgets | 0 during Sat
          disruption-budgets | 0 during 0 9 * * *
          disruption-budgets | 0 during Sat 09:00-10:00 for drift
          time-zone          | Europe/Berln
          repair.conditions  | DiskPressure for 5m
          repair.conditions  | DiskPressure=Yes for 5m
          repair.conditions  | DiskPressure=True
          notice.taints      | going:NoSchedule for 30s
          notice.taints      | nodekeel.io/closed for 30s
          rotation.max-age   | 0s
          """)
  void aBadValueIsRefusedByName(String key, String value) {
    assertThatThrownBy(() -> read(Map.of(key, value)))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("'groups.a." + key + "' must be ");
  }

  private static LifecycleSettings read(Map<String, Object> own) {
    Settings settings = Settings.of(Map.of("groups.a", own));
    EngineSettings.validate(settings, List.of(), List.of());
    return GroupSettings.of("a", settings).lifecycle();
  }
}
