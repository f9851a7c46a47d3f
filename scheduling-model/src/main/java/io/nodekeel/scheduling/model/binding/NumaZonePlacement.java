package io.nodekeel.scheduling.model.binding;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableMap;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Quantity;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;

/**
 * What a pod takes from one NUMA zone. It appears in bind requests and in two pod annotations;
 * there is no kind for it.
 */
@AutoValue
public abstract class NumaZonePlacement extends KaiValue {

  NumaZonePlacement() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_NumaZonePlacement.Builder().setAmount(Map.of()).setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static NumaZonePlacement fromJson(Builder builder) {
    return builder.build();
  }

  /** The zone, such as {@code node-0}. */
  @Required
  public abstract String getZone();

  /** The resources taken from it. */
  @Required
  public abstract ImmutableMap<String, Quantity> getAmount();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link NumaZonePlacement}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setZone(String zone);

    public abstract Builder setAmount(Map<String, Quantity> amount);

    public abstract NumaZonePlacement build();
  }
}
