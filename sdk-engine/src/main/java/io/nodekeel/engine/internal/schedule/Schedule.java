package io.nodekeel.engine.internal.schedule;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Times that recur, in a time zone. Whether it is active follows from the time alone, so nothing is
 * stored. Immutable and thread-safe.
 */
public final class Schedule {
  /** Completes "the value must be …". */
  public static final String EXPECTED =
      "windows such as 'Mon-Fri 09:00-17:00', or cron with a duration such as '0 9 * * 1-5 for 8h'";

  /** Matches the end of a window. A comma anywhere else is part of a list of days or of cron. */
  private static final Pattern END = Pattern.compile("(?i)(:\\d\\d|\\sfor\\s+\\S.*)\\s*$");

  private static final int MOST_WINDOWS = 64;

  /** Bounds the search for the end of windows that follow one another without a gap. */
  private static final int MOST_STEPS = 1500;

  private final String text;
  private final ImmutableList<Recurrence> windows;
  private final ZoneId zone;

  /** The last answer, since every pass asks and cron is slow to search. */
  private volatile @Nullable Period latest;

  /** A span of time in which the schedule does not change. */
  private record Period(Instant from, Instant until, boolean active) {}

  private Schedule(String text, ImmutableList<Recurrence> windows, ZoneId zone) {
    this.text = text;
    this.windows = windows;
    this.zone = zone;
  }

  /**
   * Reads one or more windows, separated by commas, as times in UTC.
   *
   * @throws RuntimeException if the text is not {@link #EXPECTED}; the message may quote it
   */
  public static Schedule parse(String text) {
    String plain = CharMatcher.whitespace().trimAndCollapseFrom(text, ' ');
    List<Recurrence> windows = new ArrayList<>();
    List<String> open = new ArrayList<>();
    for (String piece : Splitter.on(',').trimResults().split(Ascii.toLowerCase(plain))) {
      open.add(piece);
      if (endsWindow(piece)) {
        checkArgument(windows.size() < MOST_WINDOWS, "too many windows");
        String window = String.join(",", open);
        windows.add(
            window.contains(CronWindow.SEPARATOR)
                ? CronWindow.parse(window)
                : WeeklyWindow.parse(window));
        open.clear();
      }
    }
    checkArgument(open.isEmpty(), "a window lacks its hours or its duration");
    return new Schedule(plain, ImmutableList.copyOf(windows), ZoneOffset.UTC);
  }

  /** Whether text that stands before a comma ends a window, for lists that contain schedules. */
  public static boolean endsWindow(String piece) {
    return END.matcher(piece).find();
  }

  /** The same times on the clocks of another zone. */
  public Schedule in(ZoneId other) {
    return new Schedule(text, windows, other);
  }

  public boolean isActive(Instant time) {
    return periodAt(time).active();
  }

  /**
   * The next time at which {@link #isActive} changes; empty if it never does. Where very many
   * windows join without a gap, it is an earlier time at which to ask again.
   */
  public Optional<Instant> nextChange(Instant time) {
    return Optional.of(periodAt(time).until()).filter(until -> !until.equals(Instant.MAX));
  }

  private Period periodAt(Instant time) {
    Period period = latest;
    if (period == null || time.isBefore(period.from()) || !time.isBefore(period.until())) {
      period = findPeriod(time);
      latest = period;
    }
    return period;
  }

  private Period findPeriod(Instant time) {
    Optional<Recurrence.Interval> next = firstEndingAfter(time);
    if (next.isEmpty() || next.get().start().isAfter(time)) {
      return new Period(time, next.map(Recurrence.Interval::start).orElse(Instant.MAX), false);
    }
    Instant end = time;
    for (int step = 0;
        step < MOST_STEPS && next.isPresent() && !next.get().start().isAfter(end);
        step++) {
      end = next.get().end();
      next = firstEndingAfter(end);
    }
    return new Period(time, end, true);
  }

  private Optional<Recurrence.Interval> firstEndingAfter(Instant time) {
    return windows.stream()
        .flatMap(window -> window.firstEndingAfter(time, zone).stream())
        .min(Comparator.comparing(Recurrence.Interval::start));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Schedule that && text.equals(that.text) && zone.equals(that.zone);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  /** As the user wrote it, with the zone. */
  @Override
  public String toString() {
    return text + " " + (zone.equals(ZoneOffset.UTC) ? "UTC" : zone);
  }
}
