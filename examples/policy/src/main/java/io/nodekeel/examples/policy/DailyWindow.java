package io.nodekeel.examples.policy;

import com.google.common.collect.Comparators;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;

/** The same hours of every day. It may span midnight. */
record DailyWindow(LocalTime opens, LocalTime closes, ZoneId zone) {
  boolean contains(Instant now) {
    return next(closes, now).isBefore(next(opens, now));
  }

  /** When it next opens or closes. */
  Instant nextEdge(Instant now) {
    return Comparators.min(next(opens, now), next(closes, now));
  }

  private Instant next(LocalTime time, Instant now) {
    LocalDate date = LocalDate.ofInstant(now, zone);
    Instant today = date.atTime(time).atZone(zone).toInstant();
    return today.isAfter(now) ? today : date.plusDays(1).atTime(time).atZone(zone).toInstant();
  }
}
