package io.nodekeel.api.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

class SettingValuesTest {
  private static final Setting<Duration> TIME = Setting.duration("key", "", Duration.ZERO);
  private static final Setting<Integer> COUNT = Setting.integer("key", "", 0);
  private static final Setting<BigDecimal> PRICE =
      Setting.of("key", "", "a number", BigDecimal::new);

  @Property(seed = "1", tries = 500)
  void aDurationReadsBackInEverySpelling(@ForAll @LongRange(max = 315_360_000_000L) long millis) {
    Duration time = Duration.ofMillis(millis);
    String parts =
        String.format(
            Locale.ROOT,
            "%dd%dh %dm%ds%dms",
            time.toDays(),
            time.toHoursPart(),
            time.toMinutesPart(),
            time.toSecondsPart(),
            time.toMillisPart());

    for (String text : List.of(time.toString(), parts, BigDecimal.valueOf(millis, 3) + "s")) {
      assertThat(read(TIME, text.toLowerCase(Locale.ROOT))).isEqualTo(time);
      assertThat(read(TIME, text.toUpperCase(Locale.ROOT))).isEqualTo(time);
    }
  }

  @Property(seed = "2", tries = 500)
  void aDecimalCommaIsAPointUnlessItCouldMarkThousands(
      @ForAll @LongRange(max = 99_999_999) long digits,
      @ForAll @IntRange(min = 1, max = 4) int scale) {
    BigDecimal number = BigDecimal.valueOf(digits, scale);
    String text = String.format(Locale.GERMANY, "%." + scale + "f", number);

    if (scale == 3 && digits >= 1000 && digits < 1_000_000) {
      assertThatThrownBy(() -> read(PRICE, text)).hasMessageContaining("leave thousands unmarked");
    } else {
      assertThat(read(PRICE, text)).isEqualByComparingTo(number);
    }
  }

  @Property(seed = "3", tries = 300)
  void aCountIsWholeAndNotNegative(@ForAll @IntRange(min = 0) int count) {
    assertThat(read(COUNT, count)).isEqualTo(read(COUNT, count + ".0")).isEqualTo(count);
    for (Object bad : List.of(count + ".5", count + ",5", -1L - count, count + (1L << 31))) {
      assertThatThrownBy(() -> read(COUNT, bad)).isInstanceOf(ConfigException.class);
    }
  }

  @Example
  void aListIsNotANumberWithADecimalComma() {
    assertThat(read(TIME, "1,5h")).hasMinutes(90);
    assertThat(read(Setting.text("key", ""), "8,16")).isEqualTo("8,16");
    assertThatThrownBy(() -> read(PRICE, List.of(8, 16))).isInstanceOf(ConfigException.class);
  }

  @Property(seed = "4", tries = 2000)
  void anyTextGivesADurationInRangeOrOurError(@ForAll("jumbles") String text) {
    try {
      assertThat(read(TIME, text)).isBetween(Duration.ZERO, Duration.ofDays(3653));
    } catch (ConfigException e) {
      assertThat(e).hasNoCause().hasMessageStartingWith("settings map: setting 'key' must be");
    }
  }

  @Example
  void aFloodOfUnknownKeysIsCutShort() {
    Map<String, Object> values = new HashMap<>();
    for (int i = 0; i < 20_000; i++) {
      values.put("unknown" + i, 1);
    }

    assertThatThrownBy(() -> Settings.of(values).validate(List.of(COUNT)))
        .message()
        .hasLineCount(51)
        .endsWith("the remaining settings were not checked");
  }

  @Provide
  Arbitrary<String> jumbles() {
    return Arbitraries.of(
            "0", "15", "999999999999", ".", ",", "-", " ", "PT", "P", "ms", "s", "h", "d", "e9")
        .list()
        .ofMaxSize(5)
        .map(parts -> String.join("", parts));
  }

  private static <T> T read(Setting<T> setting, Object value) {
    return Settings.of(Map.of("key", value)).get(setting);
  }
}
