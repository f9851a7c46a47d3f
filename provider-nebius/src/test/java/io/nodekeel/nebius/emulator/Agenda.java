package io.nodekeel.nebius.emulator;

import com.google.protobuf.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.PriorityQueue;

/** What is to happen later. It has no thread: whoever looks at the cloud first catches up. */
final class Agenda {
  private record Entry(Instant at, long order, Runnable action) {}

  private final Clock clock;
  private final PriorityQueue<Entry> entries =
      new PriorityQueue<>(Comparator.comparing(Entry::at).thenComparingLong(Entry::order));
  private Instant now;
  private long order;

  Agenda(Clock clock) {
    this.clock = clock;
    now = clock.instant();
  }

  Instant now() {
    return now;
  }

  Timestamp timestamp() {
    return Timestamp.newBuilder().setSeconds(now.getEpochSecond()).setNanos(now.getNano()).build();
  }

  void after(Duration delay, Runnable action) {
    entries.add(new Entry(now.plus(delay), order++, action));
  }

  void catchUp() {
    Instant until = clock.instant();
    while (!entries.isEmpty() && !entries.peek().at().isAfter(until)) {
      Entry due = entries.remove();
      now = due.at();
      due.action().run();
    }
    now = until;
  }
}
