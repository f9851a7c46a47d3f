package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The Service in front of a scheduler. */
@AutoValue
public abstract class SchedulerService extends KaiValue {

  SchedulerService() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_SchedulerService.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static SchedulerService fromJson(Builder builder) {
    return builder.build();
  }

  /** The type, such as {@code ClusterIP}. */
  public abstract @Nullable String getType();

  /** The port of the Service. */
  public abstract @Nullable Integer getPort();

  /** The port of the container. */
  public abstract @Nullable Integer getTargetPort();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link SchedulerService}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setType(@Nullable String type);

    public abstract Builder setPort(@Nullable Integer port);

    public abstract Builder setTargetPort(@Nullable Integer targetPort);

    public abstract SchedulerService build();
  }
}
