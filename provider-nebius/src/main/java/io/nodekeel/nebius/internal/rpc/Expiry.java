package io.nodekeel.nebius.internal.rpc;

import java.time.Duration;
import java.time.Instant;

/** Tells whether a cached value is still valid. */
public final class Expiry {
  private Expiry() {}

  /** False too if the clock has gone back, which would otherwise keep a stale value for long. */
  public static boolean isWithin(Instant since, Duration lifetime, Instant now) {
    return !now.isBefore(since) && now.isBefore(since.plus(lifetime));
  }
}
