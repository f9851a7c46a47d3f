package io.nodekeel.engine.internal.runtime;

import io.nodekeel.api.policy.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Starts blocking calls on the host's executor, and knows which are still running. */
public final class Calls {
  private final Executor executor;
  private final Duration timeout;
  private final UnaryOperator<String> redactor;
  private final Runnable wakeLoop;
  private final Set<Call<?>> running = new LinkedHashSet<>();
  private long endedCount;

  public Calls(
      Executor executor, Duration timeout, UnaryOperator<String> redactor, Runnable wakeLoop) {
    this.executor = executor;
    this.timeout = timeout;
    this.redactor = redactor;
    this.wakeLoop = wakeLoop;
  }

  /** Starts a call. Poll it at once: if it has ended by then, nothing wakes the loop for it. */
  public <T> Call<T> start(Instant now, Supplier<String> description, Callable<T> task) {
    Call<T> call = new Call<>(this, description, task, now.plus(timeout));
    synchronized (this) {
      running.add(call);
    }
    try {
      executor.execute(call::run);
    } catch (RuntimeException | OutOfMemoryError e) {
      call.finish(null, e);
    }
    call.detach();
    return call;
  }

  public synchronized int runningCount() {
    return running.size();
  }

  /** Rises whenever a call ends. */
  public synchronized long endedCount() {
    return endedCount;
  }

  /** Waits, in real time, for the condition, which is tested whenever a call ends. */
  public synchronized boolean await(BooleanSupplier condition, Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    try {
      while (!condition.getAsBoolean()) {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
          return false;
        }
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** Interrupts overdue calls, even those that nobody awaits, and reports any that ignore it. */
  public void inspect(Pass pass) {
    for (Call<?> call : stillRunning()) {
      if (call.isNewlyHeld(pass)) {
        pass.announceFailure(
            "call",
            Reason.Code.TIMED_OUT,
            "A thread is held by "
                + call
                + ", which outlasts call-timeout and ignores interrupts.");
      }
    }
  }

  public void interruptAll() {
    stillRunning().forEach(Call::interrupt);
  }

  public synchronized List<Call<?>> stillRunning() {
    return List.copyOf(running);
  }

  /** Without secrets, and of a length that logs and stored state can take. */
  String clean(String message) {
    return ForeignText.shortened(redactor.apply(message));
  }

  void ended(Call<?> call, boolean wake) {
    synchronized (this) {
      running.remove(call);
      endedCount++;
      notifyAll();
    }
    if (wake) {
      wakeLoop.run();
    }
  }
}
