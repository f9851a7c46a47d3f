package io.nodekeel.engine.internal.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScheduleTest {
  /** Berlin's clocks go from 02:00 to 03:00 on 31 March 2030, and back on 27 October. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Mon-Fri 09:00-17:00                 | 2030-01-04T08:59+01 | false | 2030-01-04T09:00+01
          Mon-Fri 09:00-17:00                 | 2030-01-04T09:00+01 | true  | 2030-01-04T17:00+01
          monday - FRIDAY  9:00 - 17:00       | 2030-01-04T17:00+01 | false | 2030-01-07T09:00+01
          Fri 22:00-06:00                     | 2030-01-05T05:00+01 | true  | 2030-01-05T06:00+01
          Fri 22:00-06:00                     | 2030-01-04T05:00+01 | false | 2030-01-04T22:00+01
          22:00-00:00                         | 2030-01-06T23:00+01 | true  | 2030-01-07T00:00+01
          Fri-Mon 00:00-24:00                 | 2030-01-04T01:00+01 | true  | 2030-01-08T00:00+01
          Mon,Wed 09:00-10:00                 | 2030-01-07T11:00+01 | false | 2030-01-09T09:00+01
          Fri 18:00-24:00, Sat,Sun 00:00-24:00 | 2030-01-04T19:00+01 | true | 2030-01-07T00:00+01
          0 9 * * 1,5 for 8h, Fri 16:00-20:00 | 2030-01-04T10:00+01 | true  | 2030-01-04T20:00+01
          0 9 * * mon-fri for 1h 30m          | 2030-01-04T10:29+01 | true  | 2030-01-04T10:30+01
          @monthly for 2d                     | 2030-01-03T00:00+01 | false | 2030-02-01T00:00+01
          0 0 29 2 * for 1h                   | 2030-01-01T00:00+01 | false | 2032-02-29T00:00+01
          09:00-17:00                         | 2030-03-30T18:00+01 | false | 2030-03-31T09:00+02
          09:00-17:00                         | 2030-10-26T18:00+02 | false | 2030-10-27T09:00+01
          Sun 02:30-04:00                     | 2030-03-31T01:00+01 | false | 2030-03-31T03:00+02
          Sun 02:00-03:00                     | 2030-03-31T01:00+01 | false | 2030-04-07T02:00+02
          Sun 01:00-02:30                     | 2030-10-27T02:45+02 | true  | 2030-10-27T02:30+01
          Sun 01:00-02:00                     | 2030-10-27T01:30+02 | true  | 2030-10-27T02:00+02
          Sun 00:00-24:00                     | 2030-10-27T00:00+02 | true  | 2030-10-28T00:00+01
          30 2 * * * for 1h                   | 2030-03-31T01:00+01 | false | 2030-03-31T03:00+02
          30 2 * * * for 1h                   | 2030-03-31T03:30+02 | true  | 2030-03-31T04:00+02
          30 2 * * * for 10m                  | 2030-10-27T02:45+02 | false | 2030-10-28T02:30+01
          30 2 * * * for 10m                  | 2030-10-27T02:35+01 | false | 2030-10-28T02:30+01
          0 0 * * 0 for 8h                    | 2030-10-27T01:00+02 | true  | 2030-10-27T07:00+01
          """)
  void knowsWhetherItIsActiveAndUntilWhen(
      String text, OffsetDateTime time, boolean active, OffsetDateTime change) {
    Schedule schedule = Schedule.parse(text).in(ZoneId.of("Europe/Berlin"));

    assertThat(schedule.isActive(time.toInstant())).isEqualTo(active);
    assertThat(schedule.nextChange(time.toInstant())).contains(change.toInstant());
    assertThat(schedule.isActive(change.toInstant())).isEqualTo(!active);
    assertThat(schedule.isActive(change.toInstant().minusMillis(1))).isEqualTo(active);
  }

  @Test
  void cronNamesTheDaysThatCrontabWould() {
    Map<String, Predicate<ZonedDateTime>> days =
        ImmutableMap.<String, Predicate<ZonedDateTime>>builder()
            .put("* * 0", day -> day.getDayOfWeek().getValue() == 7)
            .put("* * 7", day -> day.getDayOfWeek().getValue() == 7)
            .put("* * sat,sun", day -> day.getDayOfWeek().getValue() >= 6)
            .put("* * 5-7", day -> day.getDayOfWeek().getValue() >= 5)
            .put("* * 0-2", day -> day.getDayOfWeek().getValue() % 7 <= 2)
            .put("* * sun-tue", day -> day.getDayOfWeek().getValue() % 7 <= 2)
            .put("* * sun-sat", day -> true)
            .put("* * fri-sun", day -> day.getDayOfWeek().getValue() >= 5)
            .put("* * */2", day -> day.getDayOfWeek().getValue() % 7 % 2 == 0)
            .put("*/10 * *", day -> day.getDayOfMonth() % 10 == 1)
            .put("31 * *", day -> day.getDayOfMonth() == 31)
            .put("* feb *", day -> day.getMonthValue() == 2)
            .put("13 * 5", day -> day.getDayOfMonth() == 13 || day.getDayOfWeek().getValue() == 5)
            .buildOrThrow();
    ZonedDateTime first = Instant.parse("2030-01-01T09:30:00Z").atZone(ZoneOffset.UTC);
    days.forEach(
        (fields, named) -> {
          Schedule schedule = Schedule.parse("0 9 " + fields + " for 1h");
          for (int i = 0; i < 100; i++) {
            assertThat(schedule.isActive(first.plusDays(i).toInstant()))
                .as("%s on %s", fields, first.plusDays(i))
                .isEqualTo(named.test(first.plusDays(i)));
          }
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"00:00-24:00", "* * * * * for 1h"})
  void oneThatNeverEndsStillAnswers(String text) {
    Schedule schedule = Schedule.parse(text);
    Instant now = Instant.parse("2030-01-01T00:00:30Z");

    assertThat(schedule.isActive(now)).isTrue();
    assertThat(schedule.nextChange(now).orElseThrow()).isAfter(now.plus(Duration.ofDays(1)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "Sat",
        "Mon-Fri 09:00",
        "Mo 09:00-17:00",
        "09:00-09:00",
        "09:00-25:00",
        "9-17",
        "09:60-10:00",
        "Mon-Wed-Fri 09:00-17:00",
        "09:00-17:00,",
        "09:00-17:00 Berlin",
        "0 9 * * 1-5",
        "0 9 * * for 1h",
        "0 0 9 * * 1 for 1h",
        "0 25 * * * for 1h",
        "0 9 * * * for 8",
        "0 9 * * * for 0s",
        "0 0 30 2 * for 1h",
        "@reboot for 1h"
      })
  void refuses(String text) {
    assertThatThrownBy(() -> Schedule.parse(text)).isInstanceOf(RuntimeException.class);
  }
}
