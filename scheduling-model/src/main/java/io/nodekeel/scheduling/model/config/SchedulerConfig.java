package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings that the schedulers of all shards share. */
@AutoValue
public abstract class SchedulerConfig extends KaiValue {

  SchedulerConfig() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_SchedulerConfig.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static SchedulerConfig fromJson(Builder builder) {
    return builder.build();
  }

  /** How it is deployed. */
  public abstract @Nullable ServiceConfig getService();

  /** Its replicas. The default is the global count, or 1. */
  public abstract @Nullable Integer getReplicas();

  /** Its vertical autoscaling. The default is the global one. */
  public abstract @Nullable VpaSpec getVpa();

  /** The {@code GOGC} setting of Go's garbage collector. */
  @JsonProperty("GOGC")
  public abstract @Nullable Integer getGoGc();

  /** The Service in front of its metrics. */
  public abstract @Nullable SchedulerService getSchedulerService();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link SchedulerConfig}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setService(@Nullable ServiceConfig service);

    public abstract Builder setReplicas(@Nullable Integer replicas);

    public abstract Builder setVpa(@Nullable VpaSpec vpa);

    @JsonProperty("GOGC")
    public abstract Builder setGoGc(@Nullable Integer goGc);

    public abstract Builder setSchedulerService(@Nullable SchedulerService schedulerService);

    public abstract SchedulerConfig build();
  }
}
