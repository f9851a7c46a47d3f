package io.nodekeel.scheduling.model.podgroup;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The figures behind an explanation. */
@AutoValue
public abstract class UnschedulableDetails extends KaiValue {

  UnschedulableDetails() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_UnschedulableDetails.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static UnschedulableDetails fromJson(Builder builder) {
    return builder.build();
  }

  /** Present when a limit or a quota is the cause. */
  public abstract @Nullable QuotaDetails getQueueDetails();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link UnschedulableDetails}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setQueueDetails(@Nullable QuotaDetails queueDetails);

    public abstract UnschedulableDetails build();
  }
}
