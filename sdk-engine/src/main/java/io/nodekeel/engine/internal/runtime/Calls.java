package io.nodekeel.engine.internal.runtime;

import com.google.common.base.Stopwatch;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.log.UntrustedText;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Starts blocking calls on the host's executor, and knows which are still running. */
public final class Calls implements Problems.Source {
  private static final Problems.Topic STUCK =
      new Problems.Topic(Reason.Code.TIMED_OUT, "Call", "cannot be ended");
  private final Executor executor;
  private final Duration timeout;
  private final UnaryOperator<String> redactor;
  private final Runnable wakeLoop;
  private final Set<Call<?>> running = new LinkedHashSet<>();
  private long endedCount;
  private boolean backlog;
  private volatile @Nullable Executor fallback;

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
      execute(call::run);
    } catch (RuntimeException | OutOfMemoryError e) {
      call.finish(null, e);
    }
    call.detach();
    return call;
  }

  /** From now on, calls that the host's executor rejects run on this one. */
  public void fallBackOn(Executor spare) {
    fallback = spare;
  }

  private void execute(Runnable call) {
    try {
      executor.execute(call);
    } catch (RejectedExecutionException e) {
      Executor spare = fallback;
      if (spare == null) {
        throw e;
      }
      spare.execute(call);
    }
  }

  public synchronized int runningCount() {
    return running.size();
  }

  /** Whether fewer than so many calls are running. A caller that finds no slot is a backlog. */
  public synchronized boolean hasSlot(int slots) {
    boolean free = running.size() < slots;
    backlog |= !free;
    return free;
  }

  /** Whether a caller has found no slot since this was last asked. */
  public synchronized boolean takeBacklog() {
    boolean had = backlog;
    backlog = false;
    return had;
  }

  /** Rises whenever a call ends. */
  public synchronized long endedCount() {
    return endedCount;
  }

  /** Waits, in real time, for the condition, which is tested whenever a call ends. */
  public synchronized boolean await(BooleanSupplier condition, Duration maxWait) {
    long deadline = System.nanoTime() + maxWait.toNanos();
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

  /** As {@link #await}, but an interrupt does not end the wait, and is kept for the caller. */
  public void awaitUninterruptibly(BooleanSupplier condition, Duration maxWait) {
    Stopwatch waited = Stopwatch.createStarted();
    boolean interrupted = false;
    while (!await(condition, maxWait.minus(waited.elapsed())) && Thread.interrupted()) {
      interrupted = true;
      if (waited.elapsed().compareTo(maxWait) >= 0) {
        break;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Interrupts overdue calls, even those that nobody awaits, and reports any that ignore it. */
  public void inspect(Pass pass) {
    pass.addProblemSource(this);
    for (Call<?> call : stillRunning()) {
      if (call.isNewlyStuck(pass)) {
        pass.announceFailure(
            "call",
            Reason.Code.TIMED_OUT,
            "A thread is held by "
                + call
                + ", which outlasts call-timeout and ignores interrupts.");
      }
    }
  }

  @Override
  public void report(Problems problems, Pass pass) {
    for (Call<?> call : stillRunning()) {
      if (call.isStuck()) {
        problems.add(
            STUCK,
            "'" + call + "'",
            "a plug-in ignores interrupts, and holds a thread past call-timeout");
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
  public String clean(String message) {
    return UntrustedText.shortened(redactor.apply(message));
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
