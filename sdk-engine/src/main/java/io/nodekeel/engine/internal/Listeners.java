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
  private static final Duration PATIENCE_ON_CLOSE = Duration.ofSeconds(1);

  private final List<ListenerQueue> queues;

  Listeners(List<AutoscalerListener> listeners, Executor threads, Duration timeout) {
    queues = listeners.stream().map(each -> new ListenerQueue(each, threads, timeout)).toList();
  }

  boolean isEmpty() {
    return queues.isEmpty();
  }

  void tell(Decision decision) {
    for (ListenerQueue queue : queues) {
      queue.post(decision);
    }
  }

  void tell(PassResult result) {
    for (ListenerQueue queue : queues) {
      queue.post(result);
    }
  }

  /** Reports those that throw, hang or fall behind. */
  void inspect(Pass pass) {
    for (ListenerQueue queue : queues) {
      queue
          .inspect(pass)
          .ifPresent(trouble -> pass.announce(Decision.Kind.FAILURE, SUBJECT, 0, trouble));
    }
  }

  void awaitHeard(Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    queues.forEach(queue -> queue.awaitHeard(deadline));
  }

  /** Gives each a moment to hear the rest, and tells the others of any that will not let go. */
  void close(Pass pass) {
    // Hosts often close because they were interrupted, which must not cut these waits short.
    boolean interrupted = Thread.interrupted();
    try {
      awaitHeard(PATIENCE_ON_CLOSE);
      inspect(pass);
      awaitHeard(PATIENCE_ON_CLOSE);
      for (ListenerQueue held : evictAll()) {
        pass.announceFailure(
            "close",
            Reason.Code.TIMED_OUT,
            "A thread is still held by listener " + held + ", which ignores interrupts.");
      }
      awaitHeard(PATIENCE_ON_CLOSE);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Returns those that keep their thread. */
  private List<ListenerQueue> evictAll() {
    long now = System.nanoTime();
    // All are interrupted before any is waited for, so that one cannot use up another's time.
    List<ListenerQueue> busy = queues.stream().filter(queue -> !queue.evict(now)).toList();
    long deadline = now + PATIENCE_ON_CLOSE.toNanos();
    return busy.stream().filter(queue -> !queue.evict(deadline)).toList();
  }
}
