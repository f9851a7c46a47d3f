package io.nodekeel.engine.internal.node;

import com.google.common.collect.Comparators;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Duration;
import java.time.Instant;

/**
 * How long the node's taint has to stay after a deletion request, because the request may still
 * take effect. A jump of the clock does not shorten it.
 */
final class DeletionGrace {
  private static final Duration LENGTH = Duration.ofMinutes(5);
  private static final Duration CHECK_INTERVAL = Duration.ofMinutes(1);

  /** A longer step between two checks is a jump of the clock, and counts as this long. */
  private static final Duration LONGEST_STEP = Duration.ofSeconds(90);

  private Duration left = Duration.ZERO;
  private Instant checkedAt = Instant.MIN;

  void restart(Instant now) {
    left = LENGTH;
    checkedAt = now;
  }

  /** Counts the time since the last pass. */
  void advance(Pass pass) {
    if (isOver()) {
      return;
    }
    Duration step = Comparators.max(Duration.ZERO, Duration.between(checkedAt, pass.now()));
    left = left.minus(Comparators.min(step, Comparators.min(left, LONGEST_STEP)));
    checkedAt = pass.now();
    if (!isOver()) {
      pass.wakeAt(pass.now().plus(Comparators.min(left, CHECK_INTERVAL)));
    }
  }

  boolean isOver() {
    return left.isZero();
  }
}
