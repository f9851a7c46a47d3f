package io.nodekeel.scheduling.model;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.common.collect.ImmutableMap;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A duration in Go's syntax, such as {@code 90s}, {@code 1h30m} or {@code -1.5h}. The units are
 * {@code ns}, {@code us}, {@code ms}, {@code s}, {@code m} and {@code h}, and the range is about
 * 292 years either way.
 */
public final class GoDuration extends DurationText {
  private static final Pattern TERM = Pattern.compile("(\\d++\\.?+\\d*+|\\.\\d++)([^\\d.]++)");
  static final ImmutableMap<String, Long> NANOS_PER_UNIT =
      ImmutableMap.of(
          "ns",
          1L,
          "us",
          1_000L,
          "\u00b5s",
          1_000L,
          "\u03bcs",
          1_000L,
          "ms",
          1_000_000L,
          "s",
          1_000_000_000L,
          "m",
          60_000_000_000L,
          "h",
          3_600_000_000_000L);

  /** Far above any real duration, and low enough that parsing is always quick. */
  private static final int MAX_TEXT_LENGTH = 1_000;

  private GoDuration(String text, @Nullable Duration length) {
    super(text, length);
  }

  /**
   * Parses as Go's {@code time.ParseDuration} does.
   *
   * @throws IllegalArgumentException if the text is malformed or out of range
   */
  public static GoDuration parse(String text) {
    GoDuration duration = fromJson(text);
    checkArgument(duration.isValid(), "%s", duration.complaint());
    return duration;
  }

  /** As {@link #parse}, but empty where that throws. */
  public static Optional<GoDuration> tryParse(String text) {
    return Optional.of(fromJson(text)).filter(GoDuration::isValid);
  }

  /**
   * Spells a duration as Go does, such as {@code 5m0s}.
   *
   * @throws IllegalArgumentException if it is out of range
   */
  public static GoDuration of(Duration length) {
    checkArgument(
        length.compareTo(Duration.ofNanos(Long.MIN_VALUE)) >= 0
            && length.compareTo(Duration.ofNanos(Long.MAX_VALUE)) <= 0,
        "%s is beyond the 292 years of a Go duration",
        length);
    return new GoDuration((length.isNegative() ? "-" : "") + spell(length.abs()), length);
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static GoDuration fromJson(String text) {
    return new GoDuration(text, lengthOf(text, NANOS_PER_UNIT));
  }

  @Override
  String expectedSyntax() {
    return "a Go duration such as 90s or 1h30m (the units are ns, us, ms, s, m and h; at most 292 years)";
  }

  static @Nullable Duration lengthOf(String text, Map<String, Long> nanosPerUnit) {
    boolean negative = text.startsWith("-");
    String terms = negative || text.startsWith("+") ? text.substring(1) : text;
    if (terms.equals("0")) {
      return Duration.ZERO;
    }
    if (terms.isEmpty() || terms.length() > MAX_TEXT_LENGTH) {
      return null;
    }
    BigInteger total = BigInteger.ZERO;
    Matcher term = TERM.matcher(terms);
    for (int at = 0; at < terms.length(); at = term.end()) {
      Long unit =
          term.region(at, terms.length()).lookingAt() ? nanosPerUnit.get(term.group(2)) : null;
      if (unit == null) {
        return null;
      }
      total =
          total.add(
              new BigDecimal(term.group(1)).multiply(BigDecimal.valueOf(unit)).toBigInteger());
    }
    BigInteger nanos = negative ? total.negate() : total;
    return nanos.bitLength() < Long.SIZE ? Duration.ofNanos(nanos.longValue()) : null;
  }

  private static String spell(Duration length) {
    if (length.isZero()) {
      return "0s";
    }
    long nanos = length.toNanosPart();
    if (length.toSeconds() == 0) {
      if (nanos < 1_000) {
        return nanos + "ns";
      }
      return nanos < 1_000_000 ? decimal(nanos, 3) + "\u00b5s" : decimal(nanos, 6) + "ms";
    }
    return (length.toHours() > 0 ? length.toHours() + "h" : "")
        + (length.toMinutes() > 0 ? length.toMinutesPart() + "m" : "")
        + decimal(length.toSecondsPart() * 1_000_000_000L + nanos, 9)
        + "s";
  }

  private static String decimal(long digits, int scale) {
    return BigDecimal.valueOf(digits, scale).stripTrailingZeros().toPlainString();
  }
}
