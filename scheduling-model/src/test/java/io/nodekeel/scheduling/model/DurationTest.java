package io.nodekeel.scheduling.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodekeel.scheduling.Fixtures;
import io.nodekeel.scheduling.model.podgroup.PodGroupSpec;
import java.time.Duration;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationTest {

  @ParameterizedTest
  @CsvSource({
    "0, PT0S, 0s",
    "-0, PT0S, 0s",
    "90s, PT1M30S, 1m30s",
    "5m, PT5M, 5m0s",
    "1h30m, PT1H30M, 1h30m0s",
    "+1.5h, PT1H30M, 1h30m0s",
    "-.5s, PT-0.5S, -500ms",
    "5.s, PT5S, 5s",
    "30m1h, PT1H30M, 1h30m0s",
    "1500us, PT0.0015S, 1.5ms",
    "2\u03bcs, PT0.000002S, 2\u00b5s",
    "1.9ns, PT0.000000001S, 1ns",
    "168h, PT168H, 168h0m0s",
    "9223372036854775807ns, PT2562047H47M16.854775807S, 2562047h47m16.854775807s"
  })
  void parsesAndSpellsAsGoDoes(String text, Duration length, String canonical) {
    assertThat(GoDuration.parse(text).toDuration()).isEqualTo(length);
    assertThat(GoDuration.parse(text)).hasToString(text).isEqualTo(GoDuration.of(length));
    assertThat(GoDuration.of(length)).hasToString(canonical);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "5",
        "s",
        "-",
        ".s",
        "1d",
        "PT5M",
        "5 m",
        " 5m",
        "5M",
        "1h-5m",
        "1e3s",
        "1.2.3s",
        "9223372036854775808ns",
        "\u0665s"
      })
  void refusesWhatGoRefuses(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> GoDuration.parse(text))
        .withMessageStartingWith("\"" + text + "\" is not a Go duration");
  }

  @Test
  void aMalformedDurationFromAManifestIsKeptAndSaysWhatIsWrong() {
    GoDuration delay = Fixtures.podGroup("preemptionDelay: 1d").getSpec().getPreemptionDelay();

    assertThat(delay.isValid()).isFalse();
    assertThatThrownBy(delay::toDuration)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("\"1d\"");
  }

  @Test
  void refusesLengthsThatCannotBeWritten() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> GoDuration.of(Duration.ofDays(300 * 365)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PrometheusDuration.of(Duration.ofSeconds(-1)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PrometheusDuration.of(Duration.ofNanos(1)));
  }

  @Test
  void aShardsMinimumRuntimeMayHaveDaysAndWeeks() {
    assertThat(ExtendedGoDuration.parse("1w1.5d30m"))
        .isEqualTo(ExtendedGoDuration.of(Duration.parse("P8DT12H30M")));
    assertThatIllegalArgumentException().isThrownBy(() -> ExtendedGoDuration.parse("1y"));
  }

  @Test
  void aPreemptionDelayCannotBeNegative() {
    assertThat(PodGroupSpec.parsePreemptionDelay("0s").toDuration()).isZero();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PodGroupSpec.parsePreemptionDelay("-1s"))
        .withMessageContaining("negative");
  }

  @ParameterizedTest
  @CsvSource({"0, PT0S", "1w, P7D", "168h, P7D", "1y2d, P367D", "1m5ms, PT60.005S"})
  void parsesPrometheusDurations(String text, Duration length) {
    assertThat(PrometheusDuration.parse(text).toDuration()).isEqualTo(length);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "1.5h", "5m1h", "-1h", "1us", "300y", "99999999999999999999s"})
  void refusesWhatPrometheusRefuses(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> PrometheusDuration.parse(text));
  }

  @Property
  void everyGoDurationReadsBack(@ForAll long nanos) {
    Duration length = Duration.ofNanos(nanos);
    assertThat(GoDuration.parse(GoDuration.of(length).toString()).toDuration()).isEqualTo(length);
  }

  @Property
  void everyPrometheusDurationReadsBack(
      @ForAll @LongRange(max = Long.MAX_VALUE / 1_000_000) long millis) {
    assertThat(PrometheusDuration.of(Duration.ofMillis(millis)).toDuration())
        .isEqualTo(Duration.ofMillis(millis));
  }

  @Property
  void anyTextIsKept(
      @ForAll @Chars({'0', '9', '.', '-', 'h', 'm', 's', 'w'}) @StringLength(max = 30)
          String text) {
    assertThat(
            List.of(
                GoDuration.fromJson(text),
                ExtendedGoDuration.fromJson(text),
                PrometheusDuration.fromJson(text)))
        .allSatisfy(duration -> assertThat(duration).hasToString(text));
  }
}
