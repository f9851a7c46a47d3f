package io.nodekeel.scheduling.model.binding;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.internal.OneOf;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A GPU that several pods share. */
@AutoValue
public abstract class FractionalGpuGroup extends KaiValue {

  FractionalGpuGroup() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_FractionalGpuGroup.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static FractionalGpuGroup fromJson(Builder builder) {
    return builder.build();
  }

  /** The identifier of the group, which is also in the labels of its pods. */
  public abstract @Nullable String getId();

  /** How the pods divide the compute. Absent means time slicing. */
  @OneOf({"time-slicing", "sm-sharing"})
  public abstract @Nullable ComputeSharingMode getComputeSharingMode();

  final FractionalGpuGroup withDefaults() {
    return toBuilder()
        .setComputeSharingMode(
            requireNonNullElse(getComputeSharingMode(), ComputeSharingMode.TIME_SLICING))
        .build();
  }

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link FractionalGpuGroup}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setId(@Nullable String id);

    public abstract Builder setComputeSharingMode(@Nullable ComputeSharingMode computeSharingMode);

    public abstract FractionalGpuGroup build();
  }
}
