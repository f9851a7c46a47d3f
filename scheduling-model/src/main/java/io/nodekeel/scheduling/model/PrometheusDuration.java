package io.nodekeel.scheduling.model;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.common.collect.ImmutableMap;
import io.nodekeel.scheduling.internal.Syntax;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A duration in Prometheus's syntax, such as {@code 2w} or {@code 1d12h}: whole numbers of {@code
 * y}, {@code w}, {@code d}, {@code h}, {@code m}, {@code s} and {@code ms}, largest unit first. A
 * year has 365 days.
 */
public final class PrometheusDuration extends DurationText {
  private static final ImmutableMap<String, Duration> UNITS =
      ImmutableMap.of(
          "y",
          Duration.ofDays(365),
          "w",
          Duration.ofDays(7),
          "d",
          Duration.ofDays(1),
          "h",
          Duration.ofHours(1),
          "m",
          Duration.ofMinutes(1),
          "s",
          Duration.ofSeconds(1),
          "ms",
          Duration.ofMillis(1));
  private static final Pattern SYNTAX = Pattern.compile(Syntax.PROMETHEUS_DURATION);
  private static final Pattern TERM = Pattern.compile("(\\d++)([a-z]++)");

  private PrometheusDuration(String text, @Nullable Duration length) {
    super(text, length);
  }

  /**
   * Parses as Prometheus does.
   *
   * @throws IllegalArgumentException if the text is malformed or beyond 292 years
   */
  public static PrometheusDuration parse(String text) {
    PrometheusDuration duration = fromJson(text);
    checkArgument(duration.isValid(), "%s", duration.complaint());
    return duration;
  }

  /**
   * Spells a duration with the largest units that fit.
   *
   * @throws IllegalArgumentException unless it is a whole number of milliseconds from zero to 292
   *     years
   */
  public static PrometheusDuration of(Duration length) {
    StringBuilder text = new StringBuilder();
    Duration rest = length;
    for (Map.Entry<String, Duration> unit : UNITS.entrySet()) {
      long count = rest.dividedBy(unit.getValue());
      if (count > 0) {
        text.append(count).append(unit.getKey());
        rest = rest.minus(unit.getValue().multipliedBy(count));
      }
    }
    checkArgument(rest.isZero(), "%s is negative or has parts of a millisecond", length);
    return parse(text.isEmpty() ? "0s" : text.toString());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static PrometheusDuration fromJson(String text) {
    return new PrometheusDuration(text, lengthOf(text));
  }

  @Override
  String expectedSyntax() {
    return "a Prometheus duration such as 2w or 1d12h (whole numbers of y, w, d, h, m, s and ms, in that order; at most 292 years)";
  }

  private static @Nullable Duration lengthOf(String text) {
    if (text.isEmpty() || !SYNTAX.matcher(text).matches()) {
      return null;
    }
    try {
      long nanos = 0;
      for (Matcher term = TERM.matcher(text); term.find(); ) {
        long unit = requireNonNull(UNITS.get(term.group(2))).toNanos();
        nanos = Math.addExact(nanos, Math.multiplyExact(Long.parseLong(term.group(1)), unit));
      }
      return Duration.ofNanos(nanos);
    } catch (ArithmeticException | NumberFormatException tooLong) {
      return null;
    }
  }
}
