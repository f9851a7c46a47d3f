package io.nodekeel.externalgrpc.internal.groups;

import com.google.common.util.concurrent.MoreExecutors;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs calls to a provider one at a time, off the threads that answer Cluster Autoscaler.
 * Thread-safe.
 */
final class SerialExecutor {
  @FunctionalInterface
  interface Work {
    void run() throws CloudException;
  }

  private final BridgeContext context;
  private final Executor inOrder;
  private @Nullable Thread worker;
  private Instant workingSince = Instant.MIN;

  SerialExecutor(BridgeContext context) {
    this.context = context;
    inOrder = MoreExecutors.newSequentialExecutor(context.executor());
  }

  /** The result fails with nothing but a {@link CloudException}. */
  CompletableFuture<@Nullable Void> submit(Work work) {
    CompletableFuture<@Nullable Void> result = new CompletableFuture<>();
    inOrder.execute(
        () -> {
          setWorker(Thread.currentThread());
          try {
            contain(work);
            result.complete(null);
          } catch (CloudException e) {
            result.completeExceptionally(e);
          } finally {
            setWorker(null);
          }
        });
    return result;
  }

  synchronized void interruptIfOverdue() {
    if (worker != null && context.hasPassed(context.callTimeout(), workingSince)) {
      worker.interrupt();
    }
  }

  /** Only a {@link CloudException} promises to carry no secret, so others lose their message. */
  static void contain(Work work) throws CloudException {
    try {
      work.run();
    } catch (CloudException e) {
      throw e;
    } catch (Throwable e) {
      // An uncaught failure would leave the call unanswered, and its group would never be read
      // again.
      StackTraceElement[] trace = e.getStackTrace();
      throw new CloudException(
          CloudError.Kind.TRANSIENT,
          "the provider threw "
              + e.getClass().getName()
              + (trace.length > 0 ? " at " + trace[0] : ""));
    }
  }

  private synchronized void setWorker(@Nullable Thread thread) {
    worker = thread;
    workingSince = context.now();
    // An interrupt that was meant for one call must not reach the next.
    Thread.interrupted();
  }
}
