package io.nodekeel.scheduling.model;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.common.collect.ImmutableMap;
import java.time.Duration;

/**
 * A {@link GoDuration} that may also have days ({@code d}) and weeks ({@code w}), as the scheduler
 * reads a shard's minimum runtimes.
 */
public final class ExtendedGoDuration extends DurationText {
  private static final ImmutableMap<String, Long> NANOS_PER_UNIT =
      ImmutableMap.<String, Long>builder()
          .putAll(GoDuration.NANOS_PER_UNIT)
          .put("d", Duration.ofDays(1).toNanos())
          .put("w", Duration.ofDays(7).toNanos())
          .buildOrThrow();

  private ExtendedGoDuration(String text) {
    super(text, GoDuration.lengthOf(text, NANOS_PER_UNIT));
  }

  /**
   * Parses text such as {@code 10m} or {@code 1d12h}.
   *
   * @throws IllegalArgumentException if it is malformed or beyond 292 years
   */
  public static ExtendedGoDuration parse(String text) {
    ExtendedGoDuration duration = fromJson(text);
    checkArgument(duration.isValid(), "%s", duration.complaint());
    return duration;
  }

  /** Spells a duration as {@link GoDuration#of} does. */
  public static ExtendedGoDuration of(Duration length) {
    return fromJson(GoDuration.of(length).toString());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static ExtendedGoDuration fromJson(String text) {
    return new ExtendedGoDuration(text);
  }

  @Override
  String expectedSyntax() {
    return "a duration such as 10m or 1d12h (the units are ns, us, ms, s, m, h, d and w; at most 292 years)";
  }
}
