package io.nodekeel.benchmarks.live;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.time.Duration;

/** Polls for a condition. */
final class Wait {
  static final long STEP_MILLIS = 250;

  private static final Duration LIMIT = Duration.ofMinutes(20);

  @FunctionalInterface
  interface Condition {
    boolean holds() throws IOException, InterruptedException;
  }

  private Wait() {}

  static void until(String what, Condition condition) throws IOException, InterruptedException {
    Stopwatch waited = Stopwatch.createStarted();
    while (!condition.holds()) {
      checkState(waited.elapsed().compareTo(LIMIT) < 0, "gave up waiting until %s", what);
      Thread.sleep(STEP_MILLIS);
    }
  }
}
