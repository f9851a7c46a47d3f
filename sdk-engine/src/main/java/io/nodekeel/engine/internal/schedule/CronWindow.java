package io.nodekeel.engine.internal.schedule;

import static com.google.common.base.Preconditions.checkArgument;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A length of time from each moment that a cron expression names. */
record CronWindow(ExecutionTime starts, Duration length) implements Recurrence {
  static final String SEPARATOR = " for ";

  private static final Setting<Duration> LENGTH =
      Setting.duration("length", "How long the window is open.", Duration.ofMinutes(1));

  private static final ImmutableMap<String, String> NICKNAMES =
      ImmutableMap.of(
          "@hourly", "0 * * * *",
          "@daily", "0 0 * * *",
          "@midnight", "0 0 * * *",
          "@weekly", "0 0 * * 0",
          "@monthly", "0 0 1 * *",
          "@yearly", "0 0 1 1 *",
          "@annually", "0 0 1 1 *");

  /** Reads text such as {@code 0 9 * * 1-5 for 8h}, in lower case and with single spaces. */
  static CronWindow parse(String text) {
    List<String> halves = Splitter.on(SEPARATOR).limit(2).splitToList(text);
    // The library reads "sun" as 7, from which no range can start.
    String cron = NICKNAMES.getOrDefault(halves.get(0), halves.get(0)).replace("sun-", "0-");
    ExecutionTime starts =
        ExecutionTime.forCron(
            new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX)).parse(cron));
    checkArgument(
        starts.nextExecution(Instant.EPOCH.atZone(ZoneOffset.UTC)).isPresent(),
        "no day is such a day");
    return new CronWindow(starts, Settings.of(Map.of(LENGTH.key(), halves.get(1))).get(LENGTH));
  }

  /**
   * The library is asked about wall-clock times, as if they were UTC, so that a start on the day of
   * a clock change is neither skipped nor repeated.
   */
  @Override
  public Optional<Interval> firstEndingAfter(Instant time, ZoneId zone) {
    Instant after = time.minus(length);
    Optional<ZonedDateTime> next =
        starts.nextExecution(
            LocalDateTime.ofInstant(after, zone)
                .truncatedTo(ChronoUnit.MINUTES)
                .atZone(ZoneOffset.UTC));
    for (; next.isPresent(); next = starts.nextExecution(next.get())) {
      Instant start = Recurrence.firstReached(next.get().toLocalDateTime(), zone);
      if (start.isAfter(after)) {
        return Optional.of(new Interval(start, start.plus(length)));
      }
    }
    return Optional.empty();
  }
}
