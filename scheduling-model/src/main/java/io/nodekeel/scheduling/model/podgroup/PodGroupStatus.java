package io.nodekeel.scheduling.model.podgroup;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import io.nodekeel.scheduling.internal.OmitEmpty;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the scheduler and the pod group controller report. */
@AutoValue
public abstract class PodGroupStatus extends KaiValue {

  PodGroupStatus() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_PodGroupStatus.Builder()
        .setConditions(List.of())
        .setSchedulingConditions(List.of())
        .setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static PodGroupStatus fromJson(Builder builder) {
    return builder.build();
  }

  /** The general conditions. */
  @OmitEmpty
  public abstract ImmutableList<PodGroupCondition> getConditions();

  /** Why scheduling failed, by node pool. Not updated once some pod is placed. */
  @OmitEmpty
  public abstract ImmutableList<SchedulingCondition> getSchedulingConditions();

  /** What the pods hold and ask for. */
  public abstract @Nullable PodGroupResources getResourcesStatus();

  /** Which pods of a semi-preemptible group are protected. Added after API v0.1.1. */
  public abstract @Nullable SchedulingState getSchedulingState();

  /** The scheduling condition with the highest numeric transition ID. */
  public final Optional<SchedulingCondition> latestSchedulingCondition() {
    return getSchedulingConditions().stream()
        .max(Comparator.comparingLong(SchedulingCondition::transitionNumber));
  }

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link PodGroupStatus}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    @OmitEmpty
    public abstract Builder setConditions(List<PodGroupCondition> conditions);

    @OmitEmpty
    public abstract Builder setSchedulingConditions(List<SchedulingCondition> schedulingConditions);

    public abstract Builder setResourcesStatus(@Nullable PodGroupResources resourcesStatus);

    public abstract Builder setSchedulingState(@Nullable SchedulingState schedulingState);

    public abstract PodGroupStatus build();
  }
}
