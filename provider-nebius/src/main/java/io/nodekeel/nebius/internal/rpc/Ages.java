package io.nodekeel.nebius.internal.rpc;

import java.time.Duration;
import java.time.Instant;

/** Tells whether something remembered is still good. */
public final class Ages {
  private Ages() {}

  /** False too if the clock has gone back, which would otherwise keep a stale value for long. */
  public static boolean isWithin(Instant since, Duration lifetime, Instant now) {
    return !now.isBefore(since) && now.isBefore(since.plus(lifetime));
  }
}
