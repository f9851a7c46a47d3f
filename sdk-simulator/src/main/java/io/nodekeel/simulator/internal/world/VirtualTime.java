package io.nodekeel.simulator.internal.world;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Comparators;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.PriorityQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BooleanSupplier;

/** A clock that jumps from event to event. Everything runs on the thread that advances it. */
public final class VirtualTime extends Clock {
  /** Where every simulation starts. */
  public static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

  /** The order of events within one instant. */
  public enum Phase {
    FINISHES,
    NODES_READY,
    ARRIVALS,
    SCHEDULER,
    WATCH_DELIVERY,
    AUTOSCALER,
    WATCH_CAPTURE
  }

  private record Event(Instant time, Phase phase, long serial, Runnable action)
      implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      int byTime = time.compareTo(other.time);
      return byTime != 0
          ? byTime
          : phase != other.phase
              ? phase.compareTo(other.phase)
              : Long.compare(serial, other.serial);
    }
  }

  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private Instant now = START;
  private long serial;

  public void at(Instant time, Phase phase, Runnable action) {
    checkArgument(!time.isBefore(now), "%s is in the past", time);
    events.add(new Event(time, phase, serial++, action));
  }

  /** Runs the next event, and says whether there was one. */
  public boolean runNext() {
    Event event = events.poll();
    if (event != null) {
      now = event.time();
      event.action().run();
    }
    return event != null;
  }

  /** Runs every event up to and at this time, and stops there. */
  public void runUntil(Instant time) {
    while (!events.isEmpty() && !events.element().time().isAfter(time)) {
      runNext();
    }
    now = Comparators.max(now, time);
  }

  public Duration elapsed() {
    return Duration.between(START, now);
  }

  /** Runs the autoscaler's loop in this time. */
  public ScheduledExecutorService scheduler() {
    return scheduler(() -> true);
  }

  /** Runs the loop of a process that may die, and drops its tasks once it has. */
  public ScheduledExecutorService scheduler(BooleanSupplier alive) {
    return new VirtualScheduler(this, alive);
  }

  @Override
  public Instant instant() {
    return now;
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    InstantSource source = () -> now;
    return source.withZone(zone);
  }
}
