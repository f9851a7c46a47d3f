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

  private final List<Mailbox> mailboxes;

  Listeners(List<AutoscalerListener> listeners, Executor threads, Duration timeout) {
    mailboxes = listeners.stream().map(each -> new Mailbox(each, threads, timeout)).toList();
  }

  boolean isEmpty() {
    return mailboxes.isEmpty();
  }

  void tell(Decision decision) {
    for (Mailbox mailbox : mailboxes) {
      mailbox.post(decision);
    }
  }

  void tell(PassResult result) {
    for (Mailbox mailbox : mailboxes) {
      mailbox.post(result);
    }
  }

  /** Reports those that throw, hang or fall behind. */
  void inspect(Pass pass) {
    for (Mailbox mailbox : mailboxes) {
      mailbox
          .inspect(pass)
          .ifPresent(trouble -> pass.announce(Decision.Kind.FAILURE, SUBJECT, 0, trouble));
    }
  }

  void awaitHeard(Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    mailboxes.forEach(mailbox -> mailbox.awaitHeard(deadline));
  }

  /** Gives each a moment to hear the rest, and tells the others of any that will not let go. */
  void close(Pass pass) {
    // Hosts often close because they were interrupted, which must not cut these waits short.
    boolean interrupted = Thread.interrupted();
    try {
      awaitHeard(PATIENCE_ON_CLOSE);
      inspect(pass);
      awaitHeard(PATIENCE_ON_CLOSE);
      for (Mailbox held : evictAll()) {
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
  private List<Mailbox> evictAll() {
    long now = System.nanoTime();
    // All are interrupted before any is waited for, so that one cannot use up another's time.
    List<Mailbox> busy = mailboxes.stream().filter(mailbox -> !mailbox.evict(now)).toList();
    long deadline = now + PATIENCE_ON_CLOSE.toNanos();
    return busy.stream().filter(mailbox -> !mailbox.evict(deadline)).toList();
  }
}
