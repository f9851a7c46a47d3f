package io.nodekeel.scheduling.model.podgroup;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.Quantity;
import io.nodekeel.scheduling.internal.OmitEmpty;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;

/** The amounts of a pod group, as Kubernetes quantities. */
@AutoValue
public abstract class PodGroupResources extends KaiValue {

  PodGroupResources() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_PodGroupResources.Builder()
        .setAllocated(Map.of())
        .setAllocatedNonPreemptible(Map.of())
        .setRequested(Map.of())
        .setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static PodGroupResources fromJson(Builder builder) {
    return builder.build();
  }

  /** What placed pods hold. GPUs are under {@code nvidia.com/gpu} and may be fractional. */
  @OmitEmpty
  public abstract ImmutableMap<String, Quantity> getAllocated();

  /** The part of the allocation that cannot be preempted. */
  @OmitEmpty
  public abstract ImmutableMap<String, Quantity> getAllocatedNonPreemptible();

  /** What placed and pending pods ask for. */
  @OmitEmpty
  public abstract ImmutableMap<String, Quantity> getRequested();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link PodGroupResources}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    @OmitEmpty
    public abstract Builder setAllocated(Map<String, Quantity> allocated);

    @OmitEmpty
    public abstract Builder setAllocatedNonPreemptible(
        Map<String, Quantity> allocatedNonPreemptible);

    @OmitEmpty
    public abstract Builder setRequested(Map<String, Quantity> requested);

    public abstract PodGroupResources build();
  }
}
