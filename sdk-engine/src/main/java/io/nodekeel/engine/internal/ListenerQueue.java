package io.nodekeel.engine.internal;

import static io.nodekeel.engine.internal.log.EngineLog.LOG;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.AutoscalerListener;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.PassResult;
import io.nodekeel.engine.internal.log.UntrustedText;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The events that one listener has yet to receive. They are delivered in order, on one thread at a
 * time. If the listener falls too far behind, events are dropped and counted. Thread-safe.
 */
final class ListenerQueue {

  /** One pass may explain every pod and node of a large cluster. */
  private static final int MOST_EXPLANATIONS = 200_000;

  private static final int MOST_OTHER_DECISIONS = 10_000;

  /** Each queued pass result keeps a whole snapshot in memory. */
  private static final int MOST_PASSES = 4;

  private static final Duration FAILURE_REPORT_INTERVAL = Duration.ofHours(1);

  private final AutoscalerListener listener;
  private final Executor threads;
  private final Duration timeout;

  /** Decisions and pass results. */
  private final Deque<Object> undelivered = new ArrayDeque<>();

  private int explanations;
  private int passes;
  private long missed;
  private boolean draining;
  private @Nullable Thread runner;
  private @Nullable Throwable thrown;
  private Instant nextFailureReportAt = Instant.MIN;

  /** Counts deliveries, to tell one call that hangs from many quick calls in a row. */
  private long delivery;

  private long watchedDelivery = -1;
  private Instant watchedSince = Instant.MIN;
  private long interruptedDelivery = -1;
  private long timedOutDelivery = -1;

  ListenerQueue(AutoscalerListener listener, Executor threads, Duration timeout) {
    this.listener = listener;
    this.threads = threads;
    this.timeout = timeout;
  }

  void post(Decision decision) {
    synchronized (this) {
      if (!hasRoomFor(decision)) {
        missed++;
        return;
      }
      explanations += isExplanation(decision) ? 1 : 0;
      undelivered.add(decision);
    }
    startDraining();
  }

  void post(PassResult result) {
    synchronized (this) {
      if (passes == MOST_PASSES) {
        undelivered.removeIf(PassResult.class::isInstance);
        passes = 0;
      }
      passes++;
      undelivered.add(result);
    }
    startDraining();
  }

  /** What is newly wrong with the listener. Interrupts it if it has hung for too long. */
  synchronized Optional<Reason> inspect(Pass pass) {
    if (runner != null && interruptedDelivery != delivery) {
      if (watchedDelivery != delivery || watchedSince.isAfter(pass.now())) {
        watchedDelivery = delivery;
        watchedSince = pass.now();
      }
      if (pass.isDue(watchedSince.plus(timeout))) {
        interrupt();
        return failureReason(Reason.Code.TIMED_OUT, "has not returned within call-timeout");
      }
    }
    if (missed > 0 && !draining) {
      long count = missed;
      missed = 0;
      return failureReason(Reason.Code.OTHER, "was too slow, and missed " + count + " decisions");
    }
    Throwable failure = thrown;
    if (failure == null || nextFailureReportAt.isAfter(pass.now())) {
      return Optional.empty();
    }
    thrown = null;
    nextFailureReportAt = pass.now().plus(FAILURE_REPORT_INTERVAL);
    LOG.warn("Listener {} failed", this, failure);
    return failureReason(Reason.Code.OTHER, "failed: " + failure.getMessage());
  }

  /**
   * Waits, in real time, until every event is delivered. A delivery that has already timed out once
   * is not waited for again.
   */
  synchronized void awaitDelivery(long deadlineNanos) {
    if (timedOutDelivery != delivery && !awaitIdle(deadlineNanos)) {
      timedOutDelivery = delivery;
    }
  }

  /** Drops undelivered events and interrupts the listener. Returns whether it stopped in time. */
  synchronized boolean cancel(long deadlineNanos) {
    if (Thread.currentThread().equals(runner)) {
      return true;
    }
    undelivered.clear();
    explanations = 0;
    passes = 0;
    interrupt();
    return awaitIdle(deadlineNanos);
  }

  @Override
  public String toString() {
    return listener.getClass().getName();
  }

  private boolean hasRoomFor(Decision decision) {
    // An explanation may keep its snapshot in memory, so none is queued for a hung listener.
    return isExplanation(decision)
        ? explanations < MOST_EXPLANATIONS && !(runner != null && interruptedDelivery == delivery)
        : undelivered.size() - explanations - passes < MOST_OTHER_DECISIONS;
  }

  private static boolean isExplanation(Decision decision) {
    return decision.kind() == Decision.Kind.POD_WAITS
        || decision.kind() == Decision.Kind.NODE_STAYS;
  }

  private Optional<Reason> failureReason(Reason.Code code, String what) {
    return Optional.of(Reason.of(code, "Listener " + this + " " + what + "."));
  }

  private void interrupt() {
    if (runner != null) {
      interruptedDelivery = delivery;
      runner.interrupt();
    }
  }

  private synchronized boolean awaitIdle(long deadlineNanos) {
    try {
      while (draining && !Thread.currentThread().equals(runner)) {
        long left = deadlineNanos - System.nanoTime();
        if (left <= 0) {
          return false;
        }
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return !draining;
    }
    return true;
  }

  private void startDraining() {
    synchronized (this) {
      if (draining) {
        return;
      }
      draining = true;
    }
    try {
      threads.execute(this::drain);
    } catch (RejectedExecutionException | OutOfMemoryError e) {
      // There is no thread to be had: the autoscaler is closed, or the next post tries again.
      stopDraining();
    }
  }

  private synchronized void stopDraining() {
    draining = false;
    runner = null;
    notifyAll();
  }

  private void drain() {
    for (Object event = next(); event != null; event = next()) {
      try {
        if (event instanceof Decision decision) {
          listener.onDecision(decision);
        } else {
          listener.onPass((PassResult) event);
        }
      } catch (Throwable e) {
        noteFailure(UntrustedText.loggable(e));
      }
    }
  }

  private synchronized void noteFailure(Throwable failure) {
    thrown = failure;
  }

  private synchronized @Nullable Object next() {
    if (interruptedDelivery == delivery) {
      // The interrupt was meant for the last delivery only.
      Thread.interrupted();
    }
    delivery++;
    Object event = undelivered.poll();
    if (event == null) {
      stopDraining();
      return null;
    }
    runner = Thread.currentThread();
    if (event instanceof Decision decision) {
      explanations -= isExplanation(decision) ? 1 : 0;
    } else {
      passes--;
    }
    return event;
  }
}
