package io.nodekeel.cli.process;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Handles signals for a command that runs until it is told to stop. Close it after all else. */
public final class Service implements AutoCloseable {
  private final CountDownLatch stopRequested = new CountDownLatch(1);
  private final CountDownLatch stopped = new CountDownLatch(1);

  private volatile boolean failed;

  /** The other commands are quiet. This takes effect only if nothing has logged yet. */
  public static void logVerbosely() {
    Map.of(
            "log.io.nodekeel",
            "info",
            "log.io.nodekeel.engine.Autoscaler",
            "info",
            "showDateTime",
            "true",
            "dateTimeFormat",
            "yyyy-MM-dd'T'HH:mm:ss.SSSXXX")
        .forEach(
            (key, value) ->
                System.getProperties().putIfAbsent("org.slf4j.simpleLogger." + key, value));
  }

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
