package io.nodekeel.scheduling.model.queue;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.fabric8.generator.annotation.Required;
import io.nodekeel.scheduling.model.KaiValue;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A condition of a queue. KAI declares two types, but writes neither. */
@AutoValue
public abstract class QueueCondition extends KaiValue {
  /** The type for a queue whose parent is missing. */
  public static final String ORPHAN = "Orphan";

  /** The type for a queue that holds more than its quota. */
  public static final String OVER_QUOTA = "OverQuota";

  QueueCondition() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_QueueCondition.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static QueueCondition fromJson(Builder builder) {
    return builder.build();
  }

  /** The type, such as {@link #ORPHAN}. */
  @Required
  public abstract String getType();

  /** One of {@code True}, {@code False} and {@code Unknown}. */
  @Required
  public abstract String getStatus();

  /** When the condition was last checked. */
  public abstract @Nullable Instant getLastProbeTime();

  /** When the status last changed. */
  public abstract @Nullable Instant getLastTransitionTime();

  /** The cause, in one word. */
  public abstract @Nullable String getReason();

  /** The cause, for people. */
  public abstract @Nullable String getMessage();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link QueueCondition}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setType(String type);

    public abstract Builder setStatus(String status);

    public abstract Builder setLastProbeTime(@Nullable Instant lastProbeTime);

    public abstract Builder setLastTransitionTime(@Nullable Instant lastTransitionTime);

    public abstract Builder setReason(@Nullable String reason);

    public abstract Builder setMessage(@Nullable String message);

    public abstract QueueCondition build();
  }
}
