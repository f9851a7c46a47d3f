package io.nodekeel.scheduling.model.binding;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The GPUs that a pod gets. */
@AutoValue
public abstract class ReceivedGpu extends KaiValue {

  ReceivedGpu() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_ReceivedGpu.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static ReceivedGpu fromJson(Builder builder) {
    return builder.build();
  }

  /** The number of devices. */
  public abstract @Nullable Long getCount();

  /** The part of each device, as a decimal such as {@code 0.50}. */
  public abstract @Nullable String getPortion();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link ReceivedGpu}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setCount(@Nullable Long count);

    public abstract Builder setPortion(@Nullable String portion);

    public abstract ReceivedGpu build();
  }
}
