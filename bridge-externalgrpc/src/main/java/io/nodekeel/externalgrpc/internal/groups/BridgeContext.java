package io.nodekeel.externalgrpc.internal.groups;

import io.nodekeel.api.config.Settings;
import io.nodekeel.externalgrpc.internal.config.BridgeSettings;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executor;

/** The time, threads and intervals that all groups share. */
public record BridgeContext(
    Clock clock, Executor executor, Duration refreshInterval, Duration callTimeout) {
  public static BridgeContext of(Settings settings, Clock clock, Executor executor) {
    return new BridgeContext(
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
