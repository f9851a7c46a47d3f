package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.Quantity;
import io.nodekeel.scheduling.internal.OmitEmpty;
import io.nodekeel.scheduling.internal.OneOf;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The bounds on the recommendations for one container. */
@AutoValue
public abstract class VpaContainerPolicy extends KaiValue {

  VpaContainerPolicy() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_VpaContainerPolicy.Builder()
        .setMinAllowed(Map.of())
        .setMaxAllowed(Map.of())
        .setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static VpaContainerPolicy fromJson(Builder builder) {
    return builder.build();
  }

  /** The container, or {@code *} for all others. */
  public abstract @Nullable String getContainerName();

  /** Whether the container is autoscaled. */
  @OneOf({"Auto", "Off"})
  public abstract @Nullable String getMode();

  /** The least that is recommended. */
  @OmitEmpty
  public abstract ImmutableMap<String, Quantity> getMinAllowed();

  /** The most that is recommended. */
  @OmitEmpty
  public abstract ImmutableMap<String, Quantity> getMaxAllowed();

  /** The resources that are autoscaled. Absent means CPU and memory; empty means none. */
  public abstract @Nullable ImmutableList<String> getControlledResources();

  /** Whether limits follow the requests. */
  @OneOf({"RequestsAndLimits", "RequestsOnly"})
  public abstract @Nullable String getControlledValues();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link VpaContainerPolicy}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setContainerName(@Nullable String containerName);

    public abstract Builder setMode(@Nullable String mode);

    @OmitEmpty
    public abstract Builder setMinAllowed(Map<String, Quantity> minAllowed);

    @OmitEmpty
    public abstract Builder setMaxAllowed(Map<String, Quantity> maxAllowed);

    public abstract Builder setControlledResources(@Nullable List<String> controlledResources);

    public abstract Builder setControlledValues(@Nullable String controlledValues);

    public abstract VpaContainerPolicy build();
  }
}
