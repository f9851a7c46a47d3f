package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The PodDisruptionBudget of a component. */
@AutoValue
public abstract class DisruptionBudget extends KaiValue {

  DisruptionBudget() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_DisruptionBudget.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static DisruptionBudget fromJson(Builder builder) {
    return builder.build();
  }

  /** Whether there is one. */
  public abstract @Nullable Boolean getEnabled();

  /** How many replicas may be down. */
  public abstract @Nullable Integer getMaxUnavailable();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link DisruptionBudget}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setEnabled(@Nullable Boolean enabled);

    public abstract Builder setMaxUnavailable(@Nullable Integer maxUnavailable);

    public abstract DisruptionBudget build();
  }
}
