package io.nodekeel.simulator.internal.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Numbers as the page shows them. */
final class Numbers {
  private Numbers() {}

  static String whole(double number) {
    return format("%,.0f", number);
  }

  static String amount(double number) {
    return format("%,.2f", number);
  }

  static String percent(double share) {
    return format("%.1f%%", share * 100);
  }

  static String time(double seconds) {
    if (seconds < 7200) {
      return format("%.0f s", seconds);
    }
    return seconds < 72 * 3600
        ? format("%.1f h", seconds / 3600)
        : format("%.1f d", seconds / 86400);
  }

  /** Such as {@code 15 s}, {@code 30 min} or {@code 4.3 h}. */
  static String length(Duration length) {
    long seconds = length.toSeconds();
    return seconds % 60 == 0 && seconds < 7200 ? seconds / 60 + " min" : time((double) seconds);
  }

  /** For an axis: {@code 0.5}, {@code 250}, {@code 1.5k}, {@code 2M}. */
  static String brief(double number) {
    int thousands = number < 1000 ? 0 : Math.min(4, (int) Math.log10(number) / 3);
    BigDecimal scaled = BigDecimal.valueOf(number).movePointLeft(3 * thousands);
    return scaled.round(new MathContext(4)).stripTrailingZeros().toPlainString()
        + List.of("", "k", "M", "G", "T").get(thousands);
  }

  /** For a style: where {@code part} lies between 0 and {@code whole}. */
  static String position(double part, double whole) {
    return percent(whole == 0 ? 0 : part / whole);
  }

  static String format(String pattern, double number) {
    return String.format(Locale.ROOT, pattern, number);
  }
}
