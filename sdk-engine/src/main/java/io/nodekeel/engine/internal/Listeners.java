package io.nodekeel.engine.internal;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.AutoscalerListener;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.PassResult;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;

/** The host's listeners, none of which can hold up a pass or another listener. Thread-safe. */
final class Listeners {
  private static final String SUBJECT = "listener";

  /** For each stage of closing. */
  private static final Duration CLOSE_WAIT = Duration.ofSeconds(1);

  private final List<ListenerQueue> queues;

  Listeners(List<AutoscalerListener> listeners, Executor threads, Duration timeout) {
    queues = listeners.stream().map(each -> new ListenerQueue(each, threads, timeout)).toList();
  }

  boolean isEmpty() {
    return queues.isEmpty();
  }

  void publish(Decision decision) {
    for (ListenerQueue queue : queues) {
      queue.post(decision);
    }
  }

  void publish(PassResult result) {
    for (ListenerQueue queue : queues) {
      queue.post(result);
    }
  }

  /** Reports those that throw, hang or fall behind. */
  void inspect(Pass pass) {
    for (ListenerQueue queue : queues) {
      queue
          .inspect(pass)
          .ifPresent(failure -> pass.announce(Decision.Kind.FAILURE, SUBJECT, 0, failure));
    }
  }

  void awaitDelivery(Duration maxWait) {
    long deadline = System.nanoTime() + maxWait.toNanos();
    queues.forEach(queue -> queue.awaitDelivery(deadline));
  }

  /** Briefly waits for the remaining deliveries, then reports listeners that ignore interrupts. */
  void close(Pass pass) {
    // Hosts often close because they were interrupted, which must not cut these waits short.
    boolean interrupted = Thread.interrupted();
    try {
      awaitDelivery(CLOSE_WAIT);
      inspect(pass);
      awaitDelivery(CLOSE_WAIT);
      for (ListenerQueue held : cancelAll()) {
        pass.announceFailure(
            "close",
            Reason.Code.TIMED_OUT,
            "A thread is still held by listener " + held + ", which ignores interrupts.");
      }
      awaitDelivery(CLOSE_WAIT);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Returns the queues whose listeners are still running. */
  private List<ListenerQueue> cancelAll() {
    long now = System.nanoTime();
    // All are interrupted before any is waited for, so that one cannot use up another's time.
    List<ListenerQueue> busy = queues.stream().filter(queue -> !queue.cancel(now)).toList();
    long deadline = now + CLOSE_WAIT.toNanos();
    return busy.stream().filter(queue -> !queue.cancel(deadline)).toList();
  }
}
