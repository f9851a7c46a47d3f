package io.nodekeel.scheduling.model.queue;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A queue's share of each resource. An absent share has limit 0, which blocks every pod that
 * requests the resource.
 */
@AutoValue
public abstract class QueueResources extends KaiValue {

  QueueResources() {}

  /** No bound on any resource. */
  public static QueueResources unlimited() {
    QueueShare share = QueueShare.unlimited();
    return builder().setGpu(share).setCpu(share).setMemory(share).build();
  }

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_QueueResources.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static QueueResources fromJson(Builder builder) {
    return builder.build();
  }

  /** GPUs, in devices. Fractions are allowed. */
  public abstract @Nullable QueueShare getGpu();

  /** CPU, in millicores. */
  public abstract @Nullable QueueShare getCpu();

  /** Memory, in megabytes of 10^6 bytes. */
  public abstract @Nullable QueueShare getMemory();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link QueueResources}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setGpu(@Nullable QueueShare gpu);

    public abstract Builder setCpu(@Nullable QueueShare cpu);

    public abstract Builder setMemory(@Nullable QueueShare memory);

    public abstract QueueResources build();
  }
}
