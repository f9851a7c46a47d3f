package io.nodekeel.engine.internal.group;

import com.google.common.collect.Comparators;
import io.nodekeel.api.policy.GroupOptions;
import java.time.Duration;

/**
 * How long a failed removal is reported as a problem: until the next attempt is due, since only
 * that shows whether it still fails.
 */
public final class RemovalRetry {
  /** Covers the node's cooldown after a failure, and the policy's pauses. */
  private static final Duration MARGIN = Duration.ofMinutes(15);

  private RemovalRetry() {}

  /** A removal that is not tried again within this time is no longer wanted. */
  public static Duration within(GroupOptions options) {
    return Comparators.max(options.unneededTime(), options.unhealthyTime()).plus(MARGIN);
  }
}
