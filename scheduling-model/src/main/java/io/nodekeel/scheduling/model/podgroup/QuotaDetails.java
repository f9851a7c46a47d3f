package io.nodekeel.scheduling.model.podgroup;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.Quantity;
import io.nodekeel.scheduling.internal.OmitEmpty;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The state of the queue that blocked a pod group. */
@AutoValue
public abstract class QuotaDetails extends KaiValue {

  QuotaDetails() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_QuotaDetails.Builder()
        .setQueueRequestedResources(Map.of())
        .setQueueDeservedResources(Map.of())
        .setQueueAllocatedResources(Map.of())
        .setQueueAllocatedNonPreemptibleResources(Map.of())
        .setQueueResourceLimits(Map.of())
        .setPodGroupRequestedResources(Map.of())
        .setPodGroupRequestedNonPreemptibleResources(Map.of())
        .setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static QuotaDetails fromJson(Builder builder) {
    return builder.build();
  }

  /** The queue: the group's own, or an ancestor. */
  public abstract @Nullable String getName();

  /** What the queue's placed and pending pods ask for. */
  @OmitEmpty
  public abstract ImmutableMap<String, Quantity> getQueueRequestedResources();

  /** The queue's quota. */
  @OmitEmpty
  public abstract ImmutableMap<String, Quantity> getQueueDeservedResources();

  /** What the queue holds. */
  @OmitEmpty
  public abstract ImmutableMap<String, Quantity> getQueueAllocatedResources();

  /** What the queue holds for non-preemptible work. */
  @OmitEmpty
  public abstract ImmutableMap<String, Quantity> getQueueAllocatedNonPreemptibleResources();

  /** The queue's limit. */
  @OmitEmpty
  public abstract ImmutableMap<String, Quantity> getQueueResourceLimits();

  /** What the group asks for. */
  @OmitEmpty
  public abstract ImmutableMap<String, Quantity> getPodGroupRequestedResources();

  /** The non-preemptible part of what the group asks for. */
  @OmitEmpty
  public abstract ImmutableMap<String, Quantity> getPodGroupRequestedNonPreemptibleResources();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link QuotaDetails}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setName(@Nullable String name);

    @OmitEmpty
    public abstract Builder setQueueRequestedResources(
        Map<String, Quantity> queueRequestedResources);

    @OmitEmpty
    public abstract Builder setQueueDeservedResources(Map<String, Quantity> queueDeservedResources);

    @OmitEmpty
    public abstract Builder setQueueAllocatedResources(
        Map<String, Quantity> queueAllocatedResources);

    @OmitEmpty
    public abstract Builder setQueueAllocatedNonPreemptibleResources(
        Map<String, Quantity> queueAllocatedNonPreemptibleResources);

    @OmitEmpty
    public abstract Builder setQueueResourceLimits(Map<String, Quantity> queueResourceLimits);

    @OmitEmpty
    public abstract Builder setPodGroupRequestedResources(
        Map<String, Quantity> podGroupRequestedResources);

    @OmitEmpty
    public abstract Builder setPodGroupRequestedNonPreemptibleResources(
        Map<String, Quantity> podGroupRequestedNonPreemptibleResources);

    public abstract QuotaDetails build();
  }
}
