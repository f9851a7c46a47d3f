package io.nodekeel.api.config;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads durations as Kubernetes tools write them ({@code 1h30m}) or as Java does ({@code PT90M}).
 */
final class DurationText {
  private static final Pattern PART =
      Pattern.compile("\\s*(\\d{1,12}(?:\\.\\d{1,9})?)\\s*(ms|s|m|h|d)");
  private static final ImmutableMap<String, Long> UNIT_MILLIS =
      ImmutableMap.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

  /** Keeps sums of instants and settings far from overflow. */
  private static final Duration LONGEST = Duration.ofDays(3653);

  private DurationText() {}

  static Duration parse(String text) {
    if (text.equals("0")) {
      return Duration.ZERO;
    }
    Duration value =
        text.startsWith("P") || text.startsWith("p")
            ? Duration.parse(text)
            : sumOfParts(Ascii.toLowerCase(text));
    checkArgument(value.compareTo(LONGEST) <= 0);
    return value;
  }

  private static Duration sumOfParts(String text) {
    Matcher part = PART.matcher(text);
    BigDecimal millis = BigDecimal.ZERO;
    int position = 0;
    do {
      checkArgument(part.region(position, text.length()).lookingAt());
      long unit = requireNonNull(UNIT_MILLIS.get(part.group(2)));
      millis = millis.add(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unit)));
      position = part.end();
    } while (position < text.length());
    return Duration.ofMillis(millis.longValueExact());
  }
}
