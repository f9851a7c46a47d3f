package io.nodekeel.cli.process;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Handles signals for a command that runs until it is told to stop. Close it after all else. */
public final class Service implements AutoCloseable {
  private final CountDownLatch stopRequested = new CountDownLatch(1);
  private final CountDownLatch stopped = new CountDownLatch(1);

  private volatile boolean failed;

  public void catchSignals() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::stopOnSignal, "nodekeel-stop"));
  }

  public void awaitSignal() throws InterruptedException {
    stopRequested.await();
  }

  /** Whether a signal has come within this time. */
  public boolean awaitSignal(Duration timeout) throws InterruptedException {
    return stopRequested.await(timeout.toMillis(), TimeUnit.MILLISECONDS);
  }

  /**
   * Repeats a task until a signal comes, on a thread of its own so that it cannot delay the stop.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
  public void repeatUntilSignal(Duration pause, Runnable task) throws InterruptedException {
    ScheduledExecutorService thread =
        Executors.newSingleThreadScheduledExecutor(
            new ThreadFactoryBuilder().setNameFormat("nodekeel-service").setDaemon(true).build());
    try {
      thread.scheduleWithFixedDelay(task, 0, pause.toMillis(), TimeUnit.MILLISECONDS);
      awaitSignal();
    } finally {
      thread.shutdown();
    }
  }

  /** Makes the process exit with a failure status when a signal stops it. */
  public void fail() {
    failed = true;
  }

  @Override
  public void close() {
    stopped.countDown();
  }

  /** Sets the exit status itself, because the JVM reports even a requested stop as a failure. */
  private void stopOnSignal() {
    if (stopped.getCount() > 0) {
      stopRequested.countDown();
      boolean clean = Uninterruptibles.awaitUninterruptibly(stopped, Duration.ofSeconds(25));
      Runtime.getRuntime().halt(clean && !failed ? 0 : 1);
    }
  }
}
