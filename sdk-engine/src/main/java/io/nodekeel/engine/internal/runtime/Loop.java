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
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs passes on a scheduler, one at a time: when asked for by the last one, or when woken. */
public final class Loop {
  private static final Logger LOG = LoggerFactory.getLogger(Loop.class);

  /** A burst of changes shares one pass. */
  private static final Duration SHORTEST_GAP = Duration.ofMillis(500);

  private static final Duration PAUSE_AFTER_CRASH = Duration.ofSeconds(10);

  private record Running(ScheduledExecutorService scheduler, Supplier<Instant> pass) {}

  private final Clock clock;
  private @Nullable Running running;
  private @Nullable ScheduledFuture<?> scheduled;
  private Instant lastStart = Instant.MIN;

  /** Rises with each cancellation, so that a run which was cancelled too late does nothing. */
  private long generation;

  private boolean inPass;
  private boolean wokenInPass;

  public Loop(Clock clock) {
    this.clock = clock;
  }

  /** Starts running {@code pass}, which returns the time of the next. */
  public synchronized void start(ScheduledExecutorService scheduler, Supplier<Instant> pass) {
    running = new Running(scheduler, pass);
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
    Instant earliest = Comparators.max(now, Comparators.min(lastStart, now).plus(SHORTEST_GAP));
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
    Supplier<Instant> pass;
    synchronized (this) {
      if (running == null || mine != generation) {
        return;
      }
      pass = running.pass();
      scheduled = null;

      lastStart = clock.instant();
      inPass = true;
      wokenInPass = false;
    }
    Instant next = clock.instant().plus(PAUSE_AFTER_CRASH);
    try {
      next = pass.get();
    } catch (RuntimeException | Error e) {
      LOG.error("A pass failed; the loop goes on", UntrustedText.loggable(e));
    }
    synchronized (this) {
      inPass = false;
      scheduleNoLaterThan(wokenInPass ? clock.instant() : next);
    }
  }
}
