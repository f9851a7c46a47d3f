package io.nodekeel.api.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static final Setting<Duration> WAIT =
      Setting.duration("scale-down.wait-time", "A wait.", Duration.ZERO).withDefault("10m");
  private static final Setting<Integer> PRIORITY = Setting.integer("priority", "A priority.", 0);
  private static final Setting<String> TOKEN = Setting.secret("token", "The token.");
  private static final List<Setting<?>> ALL = List.of(WAIT, TOKEN, PRIORITY.under("groups.*."));

  @Test
  void nestedAndDottedKeysMeanTheSameInAnyCase() {
    assertThat(Settings.of(Map.of("Scale-Down", Map.of("wait-time", "5s"))).get(WAIT))
        .hasSeconds(5);
    assertThat(Settings.of(Map.of("scale-down.wait-time", Duration.ofSeconds(5))).get(WAIT))
        .hasSeconds(5);
  }

  @Test
  void laterLayersWinAndDefaultsComeLast() {
    Settings file = Settings.of(Map.of("scale-down.wait-time", "1s"));
    Settings environment =
        Settings.fromEnvironment(Map.of("NODEKEEL_SCALE_DOWN_WAIT_TIME", "2s", "PATH", "/bin"));

    assertThat(file.overriddenBy(environment).get(WAIT)).hasSeconds(2);
    assertThat(environment.overriddenBy(file).get(WAIT)).hasSeconds(1);
    assertThat(Settings.EMPTY.get(WAIT)).hasMinutes(10);
    assertThat(Settings.EMPTY.find(WAIT)).isEmpty();
  }

  @Test
  void aGroupIsFoundWhateverItsIdHolds() {
    Settings settings =
        Settings.of(Map.of("groups.pool.v2/gpu.priority", 3))
            .overriddenBy(Settings.fromEnvironment(Map.of("NODEKEEL_GROUPS_H100_A_PRIORITY", "7")));

    settings.validate(ALL);
    assertThat(settings.section("groups.pool.v2/gpu").get(PRIORITY)).isEqualTo(3);
    assertThat(settings.section("groups.h100-a").get(PRIORITY)).isEqualTo(7);
    assertThat(settings.section("groups.h100").find(PRIORITY)).isEmpty();
  }

  @Test
  void everyUnknownKeyIsReportedWithTheNearestOne() {
    Settings settings =
        Settings.of(ImmutableMap.of("scaledown.wait", "1s", "groups.gpu.priorty", 1))
            .overriddenBy(Settings.fromEnvironment(Map.of("NODEKEEL_TOKN", "hunter2")));

    assertThatThrownBy(() -> settings.validate(ALL))
        .isInstanceOf(ConfigException.class)
        .hasMessage(
            """
        settings map: unknown setting 'scaledown.wait'; did you mean 'scale-down.wait-time'?
        settings map: unknown setting 'groups.gpu.priorty'; did you mean 'groups.gpu.priority'?
        environment variable NODEKEEL_TOKN: unknown setting; did you mean 'NODEKEEL_TOKEN'?""");
  }

  @Test
  void theVariablesThatKubernetesInjectsForAServiceAreNotSettings() {
    Settings settings =
        Settings.fromEnvironment(
            Map.of(
                "NODEKEEL_SERVICE_HOST",
                "127.0.0.1",
                "NODEKEEL_SERVICE_PORT_HTTP",
                "80",
                "NODEKEEL_PORT",
                "tcp://127.0.0.1:80",
                "NODEKEEL_METRICS_PORT_80_TCP_ADDR",
                "127.0.0.1"));

    assertThatCode(() -> settings.validate(ALL)).doesNotThrowAnyException();
  }

  @Test
  void aMistypedVariableKeepsItsGroupInTheSuggestion() {
    Settings settings = Settings.fromEnvironment(Map.of("NODEKEEL_GROUPS_H100_A_PRIOIRTY", "1"));

    assertThatThrownBy(() -> settings.validate(ALL))
        .hasMessageEndingWith("did you mean 'NODEKEEL_GROUPS_H100_A_PRIORITY'?");
  }

  @Test
  void noValueIsEverShown() {
    Settings settings = Settings.of(Map.of("token", "hunter2", "scale-down.wait-time", "hunter2"));

    assertThat(settings.toString()).contains("token").doesNotContain("hunter2");
    assertThatThrownBy(() -> settings.get(WAIT))
        .hasNoCause()
        .hasMessageContaining("'scale-down.wait-time' must be a duration")
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "%s",
        "token:%s",
        "token=%s",
        "token %s",
        "token.%s",
        "token-%s",
        "token:a.%s.priority",
        "ya29.%s.priority",
        "groups.gpu.%s",
        "groups.gpu.%s.x",
        "groups.gpu.token:%s.priority.x"
      })
  void anUnknownKeyIsNotShownWhereItCouldBeASecret(String pattern) {
    for (String secret :
        List.of("hunter2", "PASSWORD", "swordfish", "eyJhbGciOi.eyJzdWIiOi.c2ln")) {
      String key = pattern.formatted(secret);
      for (Settings settings :
          List.of(
              Settings.of(Map.of(key, "x")),
              Settings.fromEnvironment(Map.of("NODEKEEL_" + key, "x")))) {
        assertThatThrownBy(() -> settings.validate(ALL))
            .message()
            .contains("unknown setting")
            .doesNotContainIgnoringCase(secret.substring(0, 6));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"scaleDown.waitTime", "scale_down.wait", "groups.h100.max-size", "foo"})
  void anUnknownKeyOfFamiliarWordsIsShown(String key) {
    assertThatThrownBy(() -> Settings.of(Map.of(key, "x")).validate(ALL))
        .hasMessageContaining("unknown setting '" + key + "'; did you mean");
  }

  @Test
  void aKeyThatHasNotBeenCheckedIsCutOffToo() {
    assertThat(Settings.of(Map.of("token:hunter2", ""))).hasToString("Settings[token...]");
    assertThatThrownBy(() -> Settings.of(Collections.singletonMap("token=hunter2", null)))
        .hasMessage("settings map: setting 'token...' has no value");
    assertThatThrownBy(() -> Settings.builder().put("hunter2", "", "a").put("hunter2", "", "b"))
        .hasMessage("b: setting '...' is already given at a");
  }

  @Test
  void aMissingValueIsNamedInFull() {
    assertThatThrownBy(() -> Settings.EMPTY.section("provider").get(TOKEN))
        .hasMessage("setting 'provider.token' is required: The token.");
  }

  @Test
  void aKeyGivenTwiceInOneLayerIsAnError() {
    assertThatThrownBy(() -> Settings.of(Map.of("a.b", 1, "a", Map.of("b", 2))))
        .hasMessageContaining("'a.b' is already given");
  }

  @Test
  void aMistypedNameInPlaceOfAWildcardGetsASuggestion() {
    Settings settings = Settings.of(Map.of("groups.h10.priority", 1));

    assertThatThrownBy(() -> settings.validateNames(ALL, "group", List.of("cpu", "h100")))
        .hasMessageEndingWith("there is no group 'h10'; did you mean 'h100'?");
  }

  @ParameterizedTest
  @CsvSource({
    "0,0",
    "250ms,250",
    "90s,90000",
    "1h30m,5400000",
    "1h 30m,5400000",
    "1.5m,90000",
    "2d,172800000",
    "PT2M,120000"
  })
  void readsDurations(String text, long millis) {
    assertThat(Settings.of(Map.of(WAIT.key(), text)).get(WAIT)).hasMillis(millis);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "10", "-5s", "PT-5S", "5x", "s", "1m30", "0.0001s", "999999999999d"})
  void refusesWhatIsNotADuration(String text) {
    assertThatThrownBy(() -> Settings.of(Map.of(WAIT.key(), text)).get(WAIT))
        .isInstanceOf(ConfigException.class);
  }
}
