package io.nodekeel.externalgrpc;

import io.nodekeel.api.config.Settings;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executor;

/** The time, threads and intervals that all groups share. */
record Host(Clock clock, Executor executor, Duration refreshInterval, Duration callTimeout) {
  static Host of(Settings settings, Clock clock, Executor executor) {
    return new Host(
        clock,
        executor,
        settings.get(BridgeSettings.REFRESH_INTERVAL),
        settings.get(BridgeSettings.CALL_TIMEOUT));
  }

  Instant now() {
    return clock.instant();
  }

  boolean hasPassed(Duration time, Instant since) {
    return !since.plus(time).isAfter(now());
  }
}
