package io.nodekeel.cli.logging;

import com.google.common.base.Ticker;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.util.OptionalInt;

/** Lets the same line through once a minute, and counts the rest. Thread-safe. */
final class RepeatFilter {
  private static final Duration QUIET_TIME = Duration.ofMinutes(1);
  private static final int MOST_REMEMBERED = 256;

  private record Admitted(long atNanos, int heldBack) {}

  private final Ticker ticker;
  private final Cache<String, Admitted> lines =
      CacheBuilder.newBuilder().maximumSize(MOST_REMEMBERED).build();

  RepeatFilter(Ticker ticker) {
    this.ticker = ticker;
  }

  /** Empty if the line is held back; otherwise how often it was since it last got through. */
  synchronized OptionalInt admit(String line) {
    long now = ticker.read();
    Admitted last = lines.getIfPresent(line);
    if (last != null && now - last.atNanos() < QUIET_TIME.toNanos()) {
      lines.put(line, new Admitted(last.atNanos(), last.heldBack() + 1));
      return OptionalInt.empty();
    }
    lines.put(line, new Admitted(now, 0));
    return OptionalInt.of(last == null ? 0 : last.heldBack());
  }
}
