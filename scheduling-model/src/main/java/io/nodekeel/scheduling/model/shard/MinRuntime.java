package io.nodekeel.scheduling.model.shard;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.ExtendedGoDuration;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How long a job runs before it may be evicted. */
@AutoValue
public abstract class MinRuntime extends KaiValue {

  MinRuntime() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_MinRuntime.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static MinRuntime fromJson(Builder builder) {
    return builder.build();
  }

  /** The time before a job of the same queue may preempt it. */
  public abstract @Nullable ExtendedGoDuration getPreemptMinRuntime();

  /** The time before another queue may reclaim from it. */
  public abstract @Nullable ExtendedGoDuration getReclaimMinRuntime();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link MinRuntime}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setPreemptMinRuntime(@Nullable ExtendedGoDuration preemptMinRuntime);

    public abstract Builder setReclaimMinRuntime(@Nullable ExtendedGoDuration reclaimMinRuntime);

    public abstract MinRuntime build();
  }
}
