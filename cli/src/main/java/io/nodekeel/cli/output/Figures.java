package io.nodekeel.cli.output;

import java.time.Duration;
import java.util.Locale;

/** Numbers as people read them. */
public final class Figures {
  private Figures() {}

  public static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  public static String amount(double amount) {
    return String.format(Locale.ROOT, "%,.2f", amount);
  }

  public static String time(Duration duration) {
    double seconds = duration.toMillis() / 1000.0;
    if (seconds < 7200) {
      return String.format(Locale.ROOT, "%.0f s", seconds);
    }
    double hours = seconds / 3600;
    return hours < 72
        ? String.format(Locale.ROOT, "%.1f h", hours)
        : String.format(Locale.ROOT, "%.1f d", hours / 24);
  }
}
