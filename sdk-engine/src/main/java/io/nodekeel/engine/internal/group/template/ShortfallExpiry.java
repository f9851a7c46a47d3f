package io.nodekeel.engine.internal.group.template;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;

/** Decides which shortfalls still count at one moment, and notes when that next changes. */
final class ShortfallExpiry {
  private final Instant now;
  private Instant nextExpiry = Instant.MAX;

  /** With {@link Instant#MIN}, none has expired. */
  ShortfallExpiry(Instant now) {
    this.now = now;
  }

  /** Whether several nodes have shown it, and lately enough. */
  boolean holds(Shortfall shortfall) {
    return shortfall.isConfirmed() && lastsUntil(shortfall.expiresAt());
  }

  /**
   * As {@link #holds(Shortfall)}, but also true if the group's only node has shown it within {@code
   * singleNodeTtl}.
   */
  boolean holds(Shortfall shortfall, Function<Evidence, Duration> singleNodeTtl) {
    return shortfall.isFromOnlyNode()
        ? lastsUntil(shortfall.newest().seenAt().plus(singleNodeTtl.apply(shortfall.newest())))
        : holds(shortfall);
  }

  Instant nextExpiry() {
    return nextExpiry;
  }

  private boolean lastsUntil(Instant end) {
    if (!end.isAfter(now)) {
      return false;
    }
    nextExpiry = Comparators.min(nextExpiry, end);
    return true;
  }
}
