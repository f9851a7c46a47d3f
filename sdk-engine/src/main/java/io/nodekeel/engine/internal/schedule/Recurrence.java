package io.nodekeel.engine.internal.schedule;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.Optional;

/** One part of a {@link Schedule}. */
interface Recurrence {
  /** The times from {@code start} up to, but not including, {@code end}. */
  record Interval(Instant start, Instant end) {}

  /** The earliest occurrence that ends after this time. */
  Optional<Interval> firstEndingAfter(Instant time, ZoneId zone);

  /** When the zone's clocks first show this time, or jump past it. */
  static Instant firstReached(LocalDateTime time, ZoneId zone) {
    ZoneOffsetTransition change = zone.getRules().getTransition(time);
    return change != null && change.isGap() ? change.getInstant() : time.atZone(zone).toInstant();
  }
}
