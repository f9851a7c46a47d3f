package io.nodekeel.scheduling.model.queue;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.GoDuration;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A queue's place in the tree and its share of the cluster. */
@AutoValue
public abstract class QueueSpec extends KaiValue {

  QueueSpec() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_QueueSpec.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static QueueSpec fromJson(Builder builder) {
    return builder.build();
  }

  /** A name for people to read. */
  public abstract @Nullable String getDisplayName();

  /** The name of the parent. Absent or empty for a root. */
  public abstract @Nullable String getParentQueue();

  /** Guarantees and caps. The admission webhook requires it. */
  public abstract @Nullable QueueResources getResources();

  /** Higher queues get surplus first and are reclaimed from last. Absent means 100. */
  public abstract @Nullable Long getPriority();

  /** How long a job runs before another job of this queue may preempt it. */
  public abstract @Nullable GoDuration getPreemptMinRuntime();

  /** How long a job runs before another queue may reclaim from it. */
  public abstract @Nullable GoDuration getReclaimMinRuntime();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link QueueSpec}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setDisplayName(@Nullable String displayName);

    public abstract Builder setParentQueue(@Nullable String parentQueue);

    public abstract Builder setResources(@Nullable QueueResources resources);

    public abstract Builder setPriority(@Nullable Long priority);

    public abstract Builder setPreemptMinRuntime(@Nullable GoDuration preemptMinRuntime);

    public abstract Builder setReclaimMinRuntime(@Nullable GoDuration reclaimMinRuntime);

    public abstract QueueSpec build();
  }
}
