package io.nodekeel.engine.internal.schedule;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Hours on the wall clock, on some days of the week.
 *
 * @param days those on which it opens
 * @param opens in minutes from the start of such a day
 * @param closes likewise, and so beyond 24 hours if it spans midnight
 */
record WeeklyWindow(ImmutableSet<DayOfWeek> days, int opens, int closes) implements Recurrence {
  private static final int DAY = 24 * 60;
  private static final Pattern FORM =
      Pattern.compile("(?:([a-z][a-z, -]*) )?(\\d{1,2}):([0-5]\\d) ?- ?(\\d{1,2}):([0-5]\\d)");

  /** Reads text such as {@code mon-fri 09:00-17:00}, in lower case and with single spaces. */
  static WeeklyWindow parse(String text) {
    Matcher form = FORM.matcher(text);
    checkArgument(form.matches(), "not a window");
    int opens = Integer.parseInt(form.group(2)) * 60 + Integer.parseInt(form.group(3));
    int closes = Integer.parseInt(form.group(4)) * 60 + Integer.parseInt(form.group(5));
    checkArgument(opens < DAY && closes <= DAY && opens != closes, "not two times of day");
    return new WeeklyWindow(
        Sets.immutableEnumSet(
            form.group(1) == null ? EnumSet.allOf(DayOfWeek.class) : parseDays(form.group(1))),
        opens,
        closes > opens ? closes : closes + DAY);
  }

  @Override
  public Optional<Interval> firstEndingAfter(Instant time, ZoneId zone) {
    for (LocalDate day = LocalDate.ofInstant(time, zone).minusDays(2); ; day = day.plusDays(1)) {
      if (days.contains(day.getDayOfWeek())) {
        Instant start = Recurrence.firstReached(day.atStartOfDay().plusMinutes(opens), zone);
        Instant end = closing(day.atStartOfDay().plusMinutes(closes), zone);
        if (end.isAfter(time) && end.isAfter(start)) {
          return Optional.of(new Interval(start, end));
        }
      }
    }
  }

  /** Where an hour is repeated, the window stays open until its last minute has passed twice. */
  private static Instant closing(LocalDateTime time, ZoneId zone) {
    LocalDateTime lastMinute = time.minusMinutes(1);
    return zone.getRules().getValidOffsets(lastMinute).size() > 1
        ? lastMinute.atZone(zone).withLaterOffsetAtOverlap().plusMinutes(1).toInstant()
        : Recurrence.firstReached(time, zone);
  }

  private static Set<DayOfWeek> parseDays(String text) {
    Set<DayOfWeek> days = EnumSet.noneOf(DayOfWeek.class);
    for (String range : Splitter.on(',').split(text)) {
      List<String> ends = Splitter.on('-').trimResults().limit(2).splitToList(range);
      DayOfWeek last = parseDay(ends.get(ends.size() - 1));
      for (DayOfWeek day = parseDay(ends.get(0)); day != last; day = day.plus(1)) {
        days.add(day);
      }
      days.add(last);
    }
    return days;
  }

  private static DayOfWeek parseDay(String name) {
    return Stream.of(DayOfWeek.values())
        .filter(day -> name.length() >= 3 && Ascii.toLowerCase(day.name()).startsWith(name))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("not a day of the week"));
  }
}
