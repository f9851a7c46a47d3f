package io.nodekeel.scheduling.model.podgroup;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One cause for which a pod group is pending. */
@AutoValue
public abstract class UnschedulableExplanation extends KaiValue {

  UnschedulableExplanation() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_UnschedulableExplanation.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static UnschedulableExplanation fromJson(Builder builder) {
    return builder.build();
  }

  /** The cause, for programs. */
  public abstract @Nullable UnschedulableReason getReason();

  /** The cause, for people. */
  public abstract @Nullable String getMessage();

  /** The figures behind it. */
  public abstract @Nullable UnschedulableDetails getDetails();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link UnschedulableExplanation}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setReason(@Nullable UnschedulableReason reason);

    public abstract Builder setMessage(@Nullable String message);

    public abstract Builder setDetails(@Nullable UnschedulableDetails details);

    public abstract UnschedulableExplanation build();
  }
}
