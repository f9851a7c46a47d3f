package io.nodekeel.scheduling.model.queue;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.Quantity;
import io.nodekeel.scheduling.internal.OmitEmpty;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.List;
import java.util.Map;

/**
 * What the queue controller reports. Amounts are Kubernetes quantities, not the units of the spec,
 * and include all descendants.
 */
@AutoValue
public abstract class QueueStatus extends KaiValue {

  QueueStatus() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_QueueStatus.Builder()
        .setConditions(List.of())
        .setChildQueues(List.of())
        .setAllocated(Map.of())
        .setAllocatedNonPreemptible(Map.of())
        .setRequested(Map.of())
        .setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static QueueStatus fromJson(Builder builder) {
    return builder.build();
  }

  /** The queue's conditions. */
  @OmitEmpty
  public abstract ImmutableList<QueueCondition> getConditions();

  /** The names of the direct children. */
  @OmitEmpty
  public abstract ImmutableList<String> getChildQueues();

  /** What placed pods hold. GPUs are under {@code nvidia.com/gpu} and may be fractional. */
  @OmitEmpty
  public abstract ImmutableMap<String, Quantity> getAllocated();

  /** The part of the allocation that non-preemptible work holds. */
  @OmitEmpty
  public abstract ImmutableMap<String, Quantity> getAllocatedNonPreemptible();

  /** What placed and pending pods ask for. GPU memory is under {@code run.ai/gpu.memory}. */
  @OmitEmpty
  public abstract ImmutableMap<String, Quantity> getRequested();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link QueueStatus}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    @OmitEmpty
    public abstract Builder setConditions(List<QueueCondition> conditions);

    @OmitEmpty
    public abstract Builder setChildQueues(List<String> childQueues);

    @OmitEmpty
    public abstract Builder setAllocated(Map<String, Quantity> allocated);

    @OmitEmpty
    public abstract Builder setAllocatedNonPreemptible(
        Map<String, Quantity> allocatedNonPreemptible);

    @OmitEmpty
    public abstract Builder setRequested(Map<String, Quantity> requested);

    public abstract QueueStatus build();
  }
}
