package io.nodekeel.scheduling.model.podgroup;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import io.nodekeel.scheduling.internal.OmitEmpty;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.List;
import java.util.Map;

/** The scheduler's own accounting for a pod group. Only the scheduler writes it. */
@AutoValue
public abstract class SchedulingState extends KaiValue {

  SchedulingState() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_SchedulingState.Builder()
        .setCorePods(List.of())
        .setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static SchedulingState fromJson(Builder builder) {
    return builder.build();
  }

  /** The pods that make up the minimum of a semi-preemptible group. The others are elastic. */
  @OmitEmpty
  public abstract ImmutableList<String> getCorePods();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link SchedulingState}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    @OmitEmpty
    public abstract Builder setCorePods(List<String> corePods);

    public abstract SchedulingState build();
  }
}
