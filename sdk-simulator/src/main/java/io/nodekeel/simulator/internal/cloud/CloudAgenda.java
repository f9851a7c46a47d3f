package io.nodekeel.simulator.internal.cloud;

import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.PriorityQueue;

/** What the cloud has yet to do, in the order of time. Guarded by the cloud's lock. */
final class CloudAgenda {
  private record Entry(Instant time, long serial, Runnable action) {}

  private final PriorityQueue<Entry> entries =
      new PriorityQueue<>(Comparator.comparing(Entry::time).thenComparingLong(Entry::serial));
  private long serial;

  void at(Instant time, Runnable action) {
    entries.add(new Entry(time, serial++, action));
  }

  /** Also runs what those entries add for that time. */
  void runUntil(Instant now) {
    while (!entries.isEmpty() && !entries.element().time().isAfter(now)) {
      entries.remove().action().run();
    }
  }

  Optional<Instant> next() {
    return Optional.ofNullable(entries.peek()).map(Entry::time);
  }
}
