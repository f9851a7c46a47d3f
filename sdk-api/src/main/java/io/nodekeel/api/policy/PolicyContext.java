package io.nodekeel.api.policy;

import java.time.Instant;
import java.util.Optional;

/**
 * What the engine keeps for a policy between passes. Implemented by the engine only. Not
 * thread-safe, and valid only during the call that it is passed to.
 */
public interface PolicyContext {
  /** The time of this pass. */
  Instant now();

  /**
   * Since when every plan has listed this {@linkplain ScalingPlan#timers timer}; {@link #now} if
   * the last plan did not. Timers survive a restart.
   */
  Instant since(String timer);

  /** The value of this type in the last plan's memory. A restart loses it. */
  <T> Optional<T> memory(Class<T> type);

  /** A new scratch copy of the snapshot's nodes, on which to try placements. */
  Placement newPlacement();
}
