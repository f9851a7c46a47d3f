package io.nodekeel.scheduling.model.shard;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableMap;
import io.nodekeel.scheduling.internal.OmitEmpty;
import io.nodekeel.scheduling.model.GoDuration;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Time limits on the search for victims in reclaim, preemption and consolidation. */
@AutoValue
public abstract class ScenarioSearchBudgets extends KaiValue {

  ScenarioSearchBudgets() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_ScenarioSearchBudgets.Builder()
        .setMaxActionSearchDuration(Map.of())
        .setMaxGeneratorSearchDuration(Map.of())
        .setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static ScenarioSearchBudgets fromJson(Builder builder) {
    return builder.build();
  }

  /** The limit by action. The key {@code default} covers the others. */
  @OmitEmpty
  public abstract ImmutableMap<String, GoDuration> getMaxActionSearchDuration();

  /** The limit for one job. */
  public abstract @Nullable GoDuration getMaxJobSearchDuration();

  /** The time that each job gets whatever the other limits say. */
  public abstract @Nullable GoDuration getMinJobSearchDuration();

  /** The limit by scenario generator. The key {@code default} covers the others. */
  @OmitEmpty
  public abstract ImmutableMap<String, GoDuration> getMaxGeneratorSearchDuration();

  /** These budgets, with KAI's default for each that is absent. */
  public final ScenarioSearchBudgets withDefaults() {
    return ShardDefaults.apply(this);
  }

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link ScenarioSearchBudgets}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    @OmitEmpty
    public abstract Builder setMaxActionSearchDuration(
        Map<String, GoDuration> maxActionSearchDuration);

    public abstract Builder setMaxJobSearchDuration(@Nullable GoDuration maxJobSearchDuration);

    public abstract Builder setMinJobSearchDuration(@Nullable GoDuration minJobSearchDuration);

    @OmitEmpty
    public abstract Builder setMaxGeneratorSearchDuration(
        Map<String, GoDuration> maxGeneratorSearchDuration);

    public abstract ScenarioSearchBudgets build();
  }
}
