package io.nodekeel.scheduling.model.shard;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableMap;
import io.fabric8.generator.annotation.Pattern;
import io.nodekeel.scheduling.internal.OmitEmpty;
import io.nodekeel.scheduling.internal.Syntax;
import io.nodekeel.scheduling.model.GoDuration;
import io.nodekeel.scheduling.model.KaiValue;
import io.nodekeel.scheduling.model.PrometheusDuration;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How past usage is read and weighted. */
@AutoValue
public abstract class UsageParams extends KaiValue {

  UsageParams() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_UsageParams.Builder().setExtraParams(Map.of()).setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static UsageParams fromJson(Builder builder) {
    return builder.build();
  }

  /** The age at which usage counts half. Absent, zero or negative turns decay off. */
  public abstract @Nullable GoDuration getHalfLifePeriod();

  /** How far back usage counts. The default is one week. */
  @Pattern(Syntax.PROMETHEUS_DURATION)
  public abstract @Nullable PrometheusDuration getWindowSize();

  /** How windows are cut. The default is sliding. */
  public abstract @Nullable WindowType getWindowType();

  /** When the first tumbling window starts. */
  public abstract @Nullable Instant getTumblingWindowStartTime();

  /** The cron expression that starts each cron window. */
  public abstract @Nullable String getCronString();

  /** How often usage is read. The default is one minute. */
  public abstract @Nullable GoDuration getFetchInterval();

  /** The age at which a reading is too old to use. The default is five minutes. */
  public abstract @Nullable GoDuration getStalenessPeriod();

  /** How long the scheduler waits for the first reading. The default is one minute. */
  public abstract @Nullable GoDuration getWaitTimeout();

  /** Parameters of the particular database client. */
  @OmitEmpty
  public abstract ImmutableMap<String, String> getExtraParams();

  /**
   * These parameters, with KAI's default for each that is absent, and without a half-life of zero
   * or less.
   */
  public final UsageParams withDefaults() {
    return ShardDefaults.apply(this);
  }

  /** An extra parameter, or {@code fallback} if it is missing. */
  public final String extraString(String key, String fallback) {
    return requireNonNullElse(getExtraParams().get(key), fallback);
  }

  /** An extra parameter as a Go duration, or {@code fallback} if it is missing or is not one. */
  public final Duration extraDuration(String key, Duration fallback) {
    return Optional.ofNullable(getExtraParams().get(key))
        .flatMap(GoDuration::tryParse)
        .map(GoDuration::toDuration)
        .orElse(fallback);
  }

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link UsageParams}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setHalfLifePeriod(@Nullable GoDuration halfLifePeriod);

    public abstract Builder setWindowSize(@Nullable PrometheusDuration windowSize);

    public abstract Builder setWindowType(@Nullable WindowType windowType);

    public abstract Builder setTumblingWindowStartTime(@Nullable Instant tumblingWindowStartTime);

    public abstract Builder setCronString(@Nullable String cronString);

    public abstract Builder setFetchInterval(@Nullable GoDuration fetchInterval);

    public abstract Builder setStalenessPeriod(@Nullable GoDuration stalenessPeriod);

    public abstract Builder setWaitTimeout(@Nullable GoDuration waitTimeout);

    @OmitEmpty
    public abstract Builder setExtraParams(Map<String, String> extraParams);

    public abstract UsageParams build();
  }
}
