package io.nodekeel.scheduling.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.Condition;
import io.nodekeel.scheduling.constants.KaiConditions;
import io.nodekeel.scheduling.internal.OmitEmpty;
import java.util.List;
import java.util.Map;

/** What the KAI operator reports of a Config or a SchedulingShard. */
@AutoValue
public abstract class OperatorStatus extends KaiValue {

  OperatorStatus() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_OperatorStatus.Builder()
        .setConditions(List.of())
        .setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static OperatorStatus fromJson(Builder builder) {
    return builder.build();
  }

  /** The conditions; {@link KaiConditions} has their types and reasons. */
  @OmitEmpty
  public abstract ImmutableList<Condition> getConditions();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link OperatorStatus}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    @OmitEmpty
    public abstract Builder setConditions(List<Condition> conditions);

    public abstract OperatorStatus build();
  }
}
