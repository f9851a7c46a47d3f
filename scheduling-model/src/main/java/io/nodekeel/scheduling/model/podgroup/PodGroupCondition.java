package io.nodekeel.scheduling.model.podgroup;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A general condition of a pod group. */
@AutoValue
public abstract class PodGroupCondition extends KaiValue {

  PodGroupCondition() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_PodGroupCondition.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static PodGroupCondition fromJson(Builder builder) {
    return builder.build();
  }

  /** The type. */
  public abstract @Nullable String getType();

  /** One of {@code True}, {@code False} and {@code Unknown}. */
  public abstract @Nullable String getStatus();

  /** Identifies the last change. */
  @JsonProperty("transitionID")
  public abstract @Nullable String getTransitionId();

  /** When the status last changed. */
  public abstract @Nullable Instant getLastTransitionTime();

  /** The cause, in one word. */
  public abstract @Nullable String getReason();

  /** The cause, for people. */
  public abstract @Nullable String getMessage();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link PodGroupCondition}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setType(@Nullable String type);

    public abstract Builder setStatus(@Nullable String status);

    @JsonProperty("transitionID")
    public abstract Builder setTransitionId(@Nullable String transitionId);

    public abstract Builder setLastTransitionTime(@Nullable Instant lastTransitionTime);

    public abstract Builder setReason(@Nullable String reason);

    public abstract Builder setMessage(@Nullable String message);

    public abstract PodGroupCondition build();
  }
}
