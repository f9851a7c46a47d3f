package io.nodekeel.scheduling.model.podgroup;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import io.nodekeel.scheduling.internal.GoNumbers;
import io.nodekeel.scheduling.internal.OmitEmpty;
import io.nodekeel.scheduling.model.KaiValue;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The outcome of trying to schedule a pod group in one node pool. */
@AutoValue
public abstract class SchedulingCondition extends KaiValue {
  /** The type for a group that cannot start in the pool. */
  public static final String UNSCHEDULABLE_ON_NODE_POOL = "UnschedulableOnNodePool";

  /** The reason for a group that cannot start now. */
  public static final String UNSCHEDULABLE = "Unschedulable";

  SchedulingCondition() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_SchedulingCondition.Builder()
        .setReasons(List.of())
        .setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static SchedulingCondition fromJson(Builder builder) {
    return builder.build();
  }

  /** The type, such as {@link #UNSCHEDULABLE_ON_NODE_POOL}. */
  public abstract @Nullable String getType();

  /** The pool that was tried. */
  public abstract @Nullable String getNodePool();

  /** One of {@code True}, {@code False} and {@code Unknown}. */
  public abstract @Nullable String getStatus();

  /** A counter in decimal digits. The highest is the latest. */
  @JsonProperty("transitionID")
  public abstract @Nullable String getTransitionId();

  /** When the status last changed. */
  public abstract @Nullable Instant getLastTransitionTime();

  /** Every cause. */
  @OmitEmpty
  public abstract ImmutableList<UnschedulableExplanation> getReasons();

  /** One cause, such as {@link #UNSCHEDULABLE}. KAI has deprecated it for {@code reasons}. */
  public abstract @Nullable String getReason();

  /** One cause, for people. KAI has deprecated it for {@code reasons}. */
  public abstract @Nullable String getMessage();

  /** Each of the reasons as a line {@code Reason: message}. */
  public final String describeReasons() {
    return getReasons().stream()
        .map(
            it -> Objects.toString(it.getReason(), "") + ": " + nullToEmpty(it.getMessage()) + "\n")
        .collect(joining());
  }

  final long transitionNumber() {
    return GoNumbers.tryParseLong(nullToEmpty(getTransitionId())).orElse(Long.MIN_VALUE);
  }

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link SchedulingCondition}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setType(@Nullable String type);

    public abstract Builder setNodePool(@Nullable String nodePool);

    public abstract Builder setStatus(@Nullable String status);

    @JsonProperty("transitionID")
    public abstract Builder setTransitionId(@Nullable String transitionId);

    public abstract Builder setLastTransitionTime(@Nullable Instant lastTransitionTime);

    @OmitEmpty
    public abstract Builder setReasons(List<UnschedulableExplanation> reasons);

    public abstract Builder setReason(@Nullable String reason);

    public abstract Builder setMessage(@Nullable String message);

    public abstract SchedulingCondition build();
  }
}
