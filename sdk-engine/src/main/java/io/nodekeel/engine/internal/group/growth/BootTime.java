package io.nodekeel.engine.internal.group.growth;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.EvictingQueue;
import io.nodekeel.engine.internal.state.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * How long a group's nodes take from their order until they are ready. A cloud does not say which
 * order a node is for, so nodes are taken to arrive in the order in which they were asked for.
 */
public final class BootTime {
  static final String ROW = "boot";

  private static final int SAMPLES = 5;

  /** Anything longer is no boot, but a damaged row or a clock that has jumped. */
  private static final Duration LONGEST = Duration.ofDays(1);

  private final String groupId;

  /** When each node that is on its way was ordered; empty if that was before the first look. */
  private final Deque<Optional<Instant>> orders = new ArrayDeque<>();

  private final EvictingQueue<Duration> samples = EvictingQueue.create(SAMPLES);
  private Optional<Duration> estimate = Optional.empty();
  private boolean hasLooked;

  BootTime(String groupId) {
    this.groupId = groupId;
  }

  /**
   * Notes how many nodes are on their way. If fewer are, the newest orders go, which errs on the
   * long side.
   */
  public void expect(int upcoming, Instant now) {
    while (orders.size() > upcoming) {
      orders.removeLast();
    }
    while (orders.size() < upcoming) {
      orders.add(hasLooked ? Optional.of(now) : Optional.empty());
    }
    hasLooked = true;
  }

  /** Notes a node that has just become ready. */
  public void arrived(Instant registeredAt, Instant now) {
    Optional<Instant> order = orders.peekFirst();
    // A node that registered before the order has only recovered. Nodes give whole seconds.
    if (order != null && order.filter(at -> at.isAfter(registeredAt.plusSeconds(1))).isEmpty()) {
      orders
          .removeFirst()
          .map(at -> Duration.between(at, now))
          .filter(BootTime::isCredible)
          .ifPresent(this::addSample);
    }
  }

  /** The longest of the last few, since a node that is late costs more than one that is early. */
  public Optional<Duration> estimate() {
    return estimate;
  }

  private void addSample(Duration length) {
    samples.add(length);
    estimate = Optional.of(Collections.max(samples));
  }

  void save(Consumer<Row> rows) {
    estimate().ifPresent(length -> rows.accept(Row.of(ROW, groupId, length)));
  }

  static Consumer<BootTime> parse(Row row) {
    Duration stored = Duration.parse(row.text(1));
    checkArgument(isCredible(stored), "a boot time of %s", stored);
    return bootTime -> {
      if (bootTime.samples.isEmpty()) {
        bootTime.addSample(stored);
      }
    };
  }

  private static boolean isCredible(Duration length) {
    return !length.isNegative() && length.compareTo(LONGEST) <= 0;
  }
}
