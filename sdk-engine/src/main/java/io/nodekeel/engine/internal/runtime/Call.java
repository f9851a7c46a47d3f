package io.nodekeel.engine.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.engine.internal.log.UntrustedText;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A blocking call that a pass starts and a later pass picks up. It is done only once its thread has
 * really come back, so a plug-in that ignores interrupts holds one thread and never more.
 *
 * @param <T> its result
 */
public final class Call<T> {
  /** How long an interrupted call may take to come back. */
  private static final Duration GRACE = Duration.ofSeconds(10);

  private final Calls owner;
  private final Supplier<String> description;
  private final Callable<T> task;
  private final Instant deadline;
  private @Nullable Thread runner;
  private @Nullable T value;
  private @Nullable CloudError failure;
  private @Nullable String cause;
  private boolean done;
  private boolean timedOut;
  private @Nullable Instant interruptedAt;
  private boolean reportedStuck;

  /**
   * False until {@link Calls#start} returns. A call that ends before that need not wake the loop.
   */
  private boolean detached;

  Call(Calls owner, Supplier<String> description, Callable<T> task, Instant deadline) {
    this.owner = owner;
    this.description = description;
    this.task = task;
    this.deadline = deadline;
  }

  /** Whether it has ended. Interrupts it if it is overdue. */
  public boolean poll(Pass pass) {
    if (!isDone() && !hasTimedOut() && pass.isDue(deadline)) {
      interruptedAt = pass.now();
      interrupt();
    }
    return isDone();
  }

  public synchronized boolean isDone() {
    return done;
  }

  public synchronized boolean hasTimedOut() {
    return timedOut;
  }

  /** The result of a call that has ended; empty if it failed. */
  public synchronized Optional<T> result() {
    return Optional.ofNullable(value);
  }

  /** Why there is no result. Anything but a {@link CloudException} counts as transient. */
  public synchronized CloudError error() {
    if (timedOut) {
      return new CloudError(
          CloudError.Kind.TRANSIENT, description.get() + " got no answer within call-timeout");
    }
    return requireNonNull(failure, "the call has not failed");
  }

  /** The message of {@link #error} without the description of the call. */
  public synchronized String cause() {
    return timedOut
        ? "no answer within call-timeout"
        : requireNonNull(cause, "the call has not failed");
  }

  @Override
  public String toString() {
    return description.get();
  }

  void run() {
    synchronized (this) {
      if (done) {
        return;
      }
      runner = Thread.currentThread();
    }
    T result = null;
    Throwable thrown = null;
    try {
      result = requireNonNull(task.call(), "the answer was null");
    } catch (Throwable e) {
      thrown = e;
    }
    finish(result, thrown);
  }

  /** True once, when it has ignored its interrupt for some time. */
  boolean isNewlyStuck(Pass pass) {
    if (poll(pass) || reportedStuck || interruptedAt == null) {
      return false;
    }
    reportedStuck = pass.isDue(interruptedAt.plus(GRACE));
    return reportedStuck;
  }

  boolean isStuck() {
    return reportedStuck && !isDone();
  }

  synchronized void detach() {
    detached = true;
  }

  void interrupt() {
    synchronized (this) {
      if (done) {
        return;
      }
      timedOut = true;
      if (runner != null) {
        runner.interrupt();
        return;
      }
      done = true;
    }
    owner.ended(this, false);
  }

  void finish(@Nullable T result, @Nullable Throwable thrown) {
    String message = thrown == null ? null : owner.clean(messageOf(thrown));
    CloudError error = thrown == null || message == null ? null : classify(thrown, message);
    boolean wake;
    synchronized (this) {
      if (timedOut) {
        // The interrupt was meant for this call, not for the next task on the host's thread.
        Thread.interrupted();
      }
      runner = null;
      value = result;
      failure = error;
      cause = thrown instanceof CloudException ? String.valueOf(error) : message;
      done = true;
      wake = detached;
    }
    owner.ended(this, wake);
  }

  private CloudError classify(Throwable thrown, String message) {
    return thrown instanceof CloudException cloud
        ? new CloudError(cloud.error().kind(), message)
        : new CloudError(CloudError.Kind.TRANSIENT, description.get() + " failed: " + message);
  }

  private static String messageOf(Throwable thrown) {
    if (thrown instanceof CloudException cloud) {
      return cloud.error().message();
    }

    String described = UntrustedText.describe(thrown);
    String prefix = thrown.getClass().getName() + ": ";
    // Our own I/O failures are worded for people; the class would add nothing.
    return thrown instanceof IOException && described.startsWith(prefix)
        ? described.substring(prefix.length())
        : described;
  }
}
