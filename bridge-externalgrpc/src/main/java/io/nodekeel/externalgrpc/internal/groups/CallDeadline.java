package io.nodekeel.externalgrpc.internal.groups;

import io.grpc.Context;
import io.grpc.Deadline;
import io.nodekeel.api.provider.CloudException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** How long an answer may wait for the cloud: to Cluster Autoscaler, a late answer is a failure. */
public final class CallDeadline {
  private static final long USUAL_DEADLINE_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final Deadline end;

  private CallDeadline(long nanos) {
    end = Deadline.after(nanos, TimeUnit.NANOSECONDS);
  }

  /** Seven tenths of the time that the current call has left. */
  public static CallDeadline ofCall() {
    Deadline deadline = Context.current().getDeadline();
    long left =
        deadline == null ? USUAL_DEADLINE_NANOS : deadline.timeRemaining(TimeUnit.NANOSECONDS);
    return new CallDeadline(left / 10 * 7);
  }

  /**
   * Returns whether a {@link SerialExecutor}'s work ended in time.
   *
   * @throws CloudException if it failed in time
   */
  boolean await(Future<?> work) throws CloudException {
    try {
      work.get(end.timeRemaining(TimeUnit.NANOSECONDS), TimeUnit.NANOSECONDS);
      return true;
    } catch (ExecutionException e) {
      if (e.getCause() instanceof CloudException failure) {
        throw failure;
      }
      throw new IllegalStateException(e);
    } catch (TimeoutException e) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
