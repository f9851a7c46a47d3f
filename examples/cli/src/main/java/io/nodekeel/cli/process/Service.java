package io.nodekeel.cli.process;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/** The life of a command that runs until it is told to stop. Close it after all else. */
public final class Service implements AutoCloseable {
  private final CountDownLatch stopRequested = new CountDownLatch(1);
  private final CountDownLatch stopped = new CountDownLatch(1);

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

  @Override
  public void close() {
    stopped.countDown();
  }

  /** The JVM would report a signal as a failure, though stopping is what was asked for. */
  private void stopOnSignal() {
    if (stopped.getCount() > 0) {
      stopRequested.countDown();
      Runtime.getRuntime()
          .halt(Uninterruptibles.awaitUninterruptibly(stopped, Duration.ofSeconds(25)) ? 0 : 1);
    }
  }
}
