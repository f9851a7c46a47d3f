package io.nodekeel.scheduling.model.shard;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a scheduler chooses among nodes that fit. */
@AutoValue
public abstract class PlacementStrategy extends KaiValue {

  PlacementStrategy() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_PlacementStrategy.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static PlacementStrategy fromJson(Builder builder) {
    return builder.build();
  }

  /** The choice for pods with GPUs. Absent means binpack. */
  public abstract @Nullable Placement getGpu();

  /** The choice for other pods. Absent means binpack. */
  public abstract @Nullable Placement getCpu();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link PlacementStrategy}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setGpu(@Nullable Placement gpu);

    public abstract Builder setCpu(@Nullable Placement cpu);

    public abstract PlacementStrategy build();
  }
}
