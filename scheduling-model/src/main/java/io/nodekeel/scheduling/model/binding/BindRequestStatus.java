package io.nodekeel.scheduling.model.binding;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the binder reports. */
@AutoValue
public abstract class BindRequestStatus extends KaiValue {

  BindRequestStatus() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_BindRequestStatus.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static BindRequestStatus fromJson(Builder builder) {
    return builder.build();
  }

  /** How far the request has come. */
  public abstract @Nullable BindPhase getPhase();

  /** Why it is in this phase. */
  public abstract @Nullable String getReason();

  /** How many attempts have failed. */
  public abstract @Nullable Integer getFailedAttempts();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link BindRequestStatus}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setPhase(@Nullable BindPhase phase);

    public abstract Builder setReason(@Nullable String reason);

    public abstract Builder setFailedAttempts(@Nullable Integer failedAttempts);

    public abstract BindRequestStatus build();
  }
}
