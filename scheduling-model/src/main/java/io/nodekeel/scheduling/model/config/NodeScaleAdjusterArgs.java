package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The scaling pods, which ask for whole GPUs on behalf of pods that want a part of one. */
@AutoValue
public abstract class NodeScaleAdjusterArgs extends KaiValue {

  NodeScaleAdjusterArgs() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_NodeScaleAdjusterArgs.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static NodeScaleAdjusterArgs fromJson(Builder builder) {
    return builder.build();
  }

  /** Their image. */
  public abstract @Nullable Image getScalingPodImage();

  /** Their namespace. */
  public abstract @Nullable String getNodeScaleNamespace();

  /** Their service account. */
  public abstract @Nullable String getNodeScaleServiceAccount();

  /** The fraction of a GPU that any request for GPU memory counts as. */
  public abstract @Nullable Double getGpuMemoryToFractionRatio();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link NodeScaleAdjusterArgs}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setScalingPodImage(@Nullable Image scalingPodImage);

    public abstract Builder setNodeScaleNamespace(@Nullable String nodeScaleNamespace);

    public abstract Builder setNodeScaleServiceAccount(@Nullable String nodeScaleServiceAccount);

    public abstract Builder setGpuMemoryToFractionRatio(@Nullable Double gpuMemoryToFractionRatio);

    public abstract NodeScaleAdjusterArgs build();
  }
}
