package io.nodekeel.scheduling.model.queue;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.constants.KaiResources;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;

/**
 * The guarantee and cap for one resource, in the unit that {@link QueueResources} gives. An absent
 * number reads as 0, and all three are always written.
 */
@AutoValue
public abstract class QueueShare extends KaiValue {

  QueueShare() {}

  /** A share with an over-quota weight of 1. */
  public static QueueShare of(double quota, double limit) {
    return builder().setQuota(quota).setLimit(limit).setOverQuotaWeight(1).build();
  }

  /** A share with neither bound. */
  public static QueueShare unlimited() {
    return of(KaiResources.UNLIMITED, KaiResources.UNLIMITED);
  }

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_QueueShare.Builder()
        .setQuota(0)
        .setLimit(0)
        .setOverQuotaWeight(0)
        .setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static QueueShare fromJson(Builder builder) {
    return builder.build();
  }

  /**
   * What the queue is guaranteed, and the most that non-preemptible work may take; -1 is unlimited.
   */
  public abstract double getQuota();

  /** The most that the queue may take; -1 is unlimited. */
  public abstract double getLimit();

  /** The queue's weight when surplus is divided among siblings. */
  public abstract double getOverQuotaWeight();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link QueueShare}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setQuota(double quota);

    public abstract Builder setLimit(double limit);

    public abstract Builder setOverQuotaWeight(double overQuotaWeight);

    public abstract QueueShare build();
  }
}
