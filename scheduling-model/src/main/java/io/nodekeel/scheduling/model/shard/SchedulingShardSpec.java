package io.nodekeel.scheduling.model.shard;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableMap;
import io.nodekeel.scheduling.internal.OmitEmpty;
import io.nodekeel.scheduling.model.KaiValue;
import io.nodekeel.scheduling.model.PluginConfig;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings of one scheduler. */
@AutoValue
public abstract class SchedulingShardSpec extends KaiValue {

  SchedulingShardSpec() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_SchedulingShardSpec.Builder()
        .setArgs(Map.of())
        .setQueueDepthPerAction(Map.of())
        .setPlugins(Map.of())
        .setActions(Map.of())
        .setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static SchedulingShardSpec fromJson(Builder builder) {
    return builder.build();
  }

  /**
   * The node-pool label value of the nodes, pod groups and queues that it sees. Absent or empty
   * selects those without the label.
   */
  public abstract @Nullable String getPartitionLabelValue();

  /** Further command-line flags, by name. */
  @OmitEmpty
  public abstract ImmutableMap<String, String> getArgs();

  /** Whether it packs or spreads. */
  public abstract @Nullable PlacementStrategy getPlacementStrategy();

  /** How many jobs of each queue an action tries in one cycle. */
  @OmitEmpty
  public abstract ImmutableMap<String, Integer> getQueueDepthPerAction();

  /** How long jobs are safe from eviction in queues that do not say. */
  public abstract @Nullable MinRuntime getMinRuntime();

  /** How strongly past usage counts in the fair share. */
  @JsonProperty("kValue")
  public abstract @Nullable Double getKValue();

  /** Where past usage comes from. */
  @JsonProperty("usageDBConfig")
  public abstract @Nullable UsageDbConfig getUsageDbConfig();

  /** How long the search for victims may take. */
  public abstract @Nullable ScenarioSearchBudgets getScenarioSearchBudgets();

  /** Changes to the built-in plugins, and further plugins, by name. */
  @OmitEmpty
  public abstract ImmutableMap<String, PluginConfig> getPlugins();

  /** Changes to the built-in actions, and further actions, by name. */
  @OmitEmpty
  public abstract ImmutableMap<String, ActionConfig> getActions();

  /**
   * This spec as the operator completes it: with a placement strategy, search budgets, and every
   * built-in plugin and action. What is set stays.
   */
  public final SchedulingShardSpec withDefaults() {
    return ShardDefaults.apply(this);
  }

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link SchedulingShardSpec}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setPartitionLabelValue(@Nullable String partitionLabelValue);

    @OmitEmpty
    public abstract Builder setArgs(Map<String, String> args);

    public abstract Builder setPlacementStrategy(@Nullable PlacementStrategy placementStrategy);

    @OmitEmpty
    public abstract Builder setQueueDepthPerAction(Map<String, Integer> queueDepthPerAction);

    public abstract Builder setMinRuntime(@Nullable MinRuntime minRuntime);

    @JsonProperty("kValue")
    public abstract Builder setKValue(@Nullable Double kValue);

    @JsonProperty("usageDBConfig")
    public abstract Builder setUsageDbConfig(@Nullable UsageDbConfig usageDbConfig);

    public abstract Builder setScenarioSearchBudgets(
        @Nullable ScenarioSearchBudgets scenarioSearchBudgets);

    @OmitEmpty
    public abstract Builder setPlugins(Map<String, PluginConfig> plugins);

    @OmitEmpty
    public abstract Builder setActions(Map<String, ActionConfig> actions);

    public abstract SchedulingShardSpec build();
  }
}
