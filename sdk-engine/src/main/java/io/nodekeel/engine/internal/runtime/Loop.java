package io.nodekeel.engine.internal.runtime;

import com.google.common.collect.Comparators;
import io.nodekeel.engine.internal.log.UntrustedText;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs passes on a scheduler, one at a time: when asked for by the last one, or when woken. */
public final class Loop {
  private static final Logger LOG = LoggerFactory.getLogger(Loop.class);

  /** A burst of changes shares one pass. */
  private static final Duration SHORTEST_GAP = Duration.ofMillis(500);

  /**
   * Calls that wait for a free slot begin only in a pass, so the usual gap would cap their rate.
   * Passes still take no more than about a quarter of the time.
   */
  private static final Duration SHORTEST_GAP_WITH_BACKLOG = Duration.ofMillis(50);

  private static final int GAP_IN_PASSES_WITH_BACKLOG = 4;

  private static final Duration PAUSE_AFTER_CRASH = Duration.ofSeconds(10);

  private record Running(
      ScheduledExecutorService scheduler, Supplier<Instant> pass, BooleanSupplier hasBacklog) {}

  private final Clock clock;
  private @Nullable Running running;
  private @Nullable ScheduledFuture<?> scheduled;
  private Instant lastStart = Instant.MIN;
  private Duration gap = SHORTEST_GAP;

  /** Rises with each cancellation, so that a run which was cancelled too late does nothing. */
  private long generation;

  private boolean inPass;
  private boolean wokenInPass;

  public Loop(Clock clock) {
    this.clock = clock;
  }

  /**
   * Starts running {@code pass}, which returns the time of the next.
   *
   * @param hasBacklog whether the last pass put off calls because too many were running
   */
  public synchronized void start(
      ScheduledExecutorService scheduler, Supplier<Instant> pass, BooleanSupplier hasBacklog) {
    running = new Running(scheduler, pass, hasBacklog);
    wake();
  }

  /** Asks for a pass as soon as may be. Does nothing unless the loop runs. */
  public synchronized void wake() {
    if (inPass) {
      wokenInPass = true;
    } else {
      scheduleNoLaterThan(clock.instant());
    }
  }

  public synchronized void stop() {
    running = null;
    cancel();
  }

  private void scheduleNoLaterThan(Instant wanted) {
    Instant now = clock.instant();
    Instant earliest = Comparators.max(now, Comparators.min(lastStart, now).plus(gap));
    Instant at = Comparators.max(wanted, earliest);
    long delay = Duration.between(now, at).toNanos();
    if (running == null
        || (scheduled != null && scheduled.getDelay(TimeUnit.NANOSECONDS) <= delay)) {
      return;
    }
    cancel();
    long mine = generation;
    try {
      scheduled = running.scheduler().schedule(() -> run(mine), delay, TimeUnit.NANOSECONDS);
    } catch (RejectedExecutionException e) {
      LOG.error("The scheduler refused a pass; scaling has stopped until it accepts one", e);
    }
  }

  private void cancel() {
    if (scheduled != null) {
      scheduled.cancel(false);
    }
    scheduled = null;

    generation++;
  }

  private void run(long mine) {
    Running current;
    Instant start = clock.instant();
    synchronized (this) {
      if (running == null || mine != generation) {
        return;
      }
      current = running;
      scheduled = null;

      lastStart = start;
      inPass = true;
      wokenInPass = false;
    }
    Instant next = clock.instant().plus(PAUSE_AFTER_CRASH);
    try {
      next = current.pass().get();
    } catch (RuntimeException | Error e) {
      LOG.error("A pass failed; the loop goes on", UntrustedText.loggable(e));
    }
    Duration took = Duration.between(start, clock.instant());
    LOG.debug("The pass at {} took {}", start, took);
    Duration hurried =
        Comparators.max(SHORTEST_GAP_WITH_BACKLOG, took.multipliedBy(GAP_IN_PASSES_WITH_BACKLOG));
    boolean hasBacklog = current.hasBacklog().getAsBoolean();
    synchronized (this) {
      gap = hasBacklog ? Comparators.min(hurried, SHORTEST_GAP) : SHORTEST_GAP;
      inPass = false;
      scheduleNoLaterThan(wokenInPass ? clock.instant() : next);
    }
  }
}
