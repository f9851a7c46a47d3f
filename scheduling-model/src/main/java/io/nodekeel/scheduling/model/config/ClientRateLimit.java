package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How fast a component may call the API server. */
@AutoValue
public abstract class ClientRateLimit extends KaiValue {

  ClientRateLimit() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_ClientRateLimit.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static ClientRateLimit fromJson(Builder builder) {
    return builder.build();
  }

  /** The sustained calls per second. */
  public abstract @Nullable Integer getQps();

  /** The calls that may be made at once. */
  public abstract @Nullable Integer getBurst();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link ClientRateLimit}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setQps(@Nullable Integer qps);

    public abstract Builder setBurst(@Nullable Integer burst);

    public abstract ClientRateLimit build();
  }
}
