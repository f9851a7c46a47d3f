package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How the pod-grouper groups. */
@AutoValue
public abstract class PodGrouperArgs extends KaiValue {

  PodGrouperArgs() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_PodGrouperArgs.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static PodGrouperArgs fromJson(Builder builder) {
    return builder.build();
  }

  /** Whether the pods of a Knative revision are one gang. */
  public abstract @Nullable Boolean getGangScheduleKnative();

  /** Whether a Karta definition groups workloads that no built-in plugin knows. */
  public abstract @Nullable Boolean getGenericKartaFallback();

  /** The ConfigMap with the default priority of each workload type. */
  public abstract @Nullable String getDefaultPrioritiesConfigMapName();

  /** The namespace of that ConfigMap. */
  public abstract @Nullable String getDefaultPrioritiesConfigMapNamespace();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link PodGrouperArgs}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setGangScheduleKnative(@Nullable Boolean gangScheduleKnative);

    public abstract Builder setGenericKartaFallback(@Nullable Boolean genericKartaFallback);

    public abstract Builder setDefaultPrioritiesConfigMapName(
        @Nullable String defaultPrioritiesConfigMapName);

    public abstract Builder setDefaultPrioritiesConfigMapNamespace(
        @Nullable String defaultPrioritiesConfigMapNamespace);

    public abstract PodGrouperArgs build();
  }
}
