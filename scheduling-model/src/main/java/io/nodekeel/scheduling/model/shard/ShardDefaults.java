package io.nodekeel.scheduling.model.shard;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import io.nodekeel.scheduling.constants.ScenarioSearch;
import io.nodekeel.scheduling.internal.GoNumbers;
import io.nodekeel.scheduling.model.GoDuration;
import io.nodekeel.scheduling.model.PluginConfig;
import io.nodekeel.scheduling.model.PrometheusDuration;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The defaulting of a shard and its parts. */
final class ShardDefaults {
  private static final ImmutableMap<String, Integer> PLUGIN_PRIORITIES =
      ImmutableMap.<String, Integer>builder()
          .put("predicates", 1900)
          .put("proportion", 1800)
          .put("priority", 1700)
          .put("nodeavailability", 1600)
          .put("resourcetype", 1500)
          .put("podaffinity", 1400)
          .put("elastic", 1300)
          .put("kubeflow", 1200)
          .put("ray", 1100)
          .put("subgrouporder", 1000)
          .put("taskorder", 900)
          .put("nominatednode", 800)
          .put("dynamicresources", 700)
          .put("minruntime", 600)
          .put("topology", 500)
          .put("snapshot", 400)
          .put("sg-nodelocalgreedy", 360)
          .put("sg-multinodegang", 350)
          .put("gpupack", 300)
          .put("gpuspread", 300)
          .put("nodeplacement", 200)
          .put("gpusharingorder", 100)
          .buildOrThrow();
  private static final ImmutableMap<String, Integer> ACTION_PRIORITIES =
      ImmutableMap.of(
          "allocate",
          500,
          "consolidation",
          400,
          "reclaim",
          300,
          "preempt",
          200,
          "stalegangeviction",
          100);

  private ShardDefaults() {}

  static SchedulingShardSpec apply(SchedulingShardSpec spec) {
    PlacementStrategy strategy =
        requireNonNullElse(spec.getPlacementStrategy(), PlacementStrategy.builder().build());
    Placement gpu = requireNonNullElse(strategy.getGpu(), Placement.BINPACK);
    Placement cpu = requireNonNullElse(strategy.getCpu(), Placement.BINPACK);
    return spec.toBuilder()
        .setPlacementStrategy(strategy.toBuilder().setGpu(gpu).setCpu(cpu).build())
        .setPlugins(plugins(spec, gpu, cpu))
        .setActions(
            actions(
                spec.getActions(), gpu.equals(Placement.SPREAD) || cpu.equals(Placement.SPREAD)))
        .setScenarioSearchBudgets(
            apply(
                requireNonNullElse(
                    spec.getScenarioSearchBudgets(), ScenarioSearchBudgets.builder().build())))
        .build();
  }

  static ScenarioSearchBudgets apply(ScenarioSearchBudgets budgets) {
    Map<String, GoDuration> byAction = new LinkedHashMap<>(budgets.getMaxActionSearchDuration());
    byAction.putIfAbsent(ScenarioSearch.DEFAULT_KEY, GoDuration.of(ScenarioSearch.ACTION_BUDGET));
    Map<String, GoDuration> byGenerator =
        new LinkedHashMap<>(budgets.getMaxGeneratorSearchDuration());
    byGenerator.putIfAbsent(
        ScenarioSearch.DEFAULT_KEY, GoDuration.of(ScenarioSearch.GENERATOR_BUDGET));
    byGenerator.putIfAbsent(
        ScenarioSearch.NODE_LOCAL_GREEDY, GoDuration.of(ScenarioSearch.NODE_LOCAL_GREEDY_BUDGET));
    byGenerator.putIfAbsent(
        ScenarioSearch.MULTI_NODE_GANG, GoDuration.of(ScenarioSearch.MULTI_NODE_GANG_BUDGET));
    return budgets.toBuilder()
        .setMaxActionSearchDuration(byAction)
        .setMaxGeneratorSearchDuration(byGenerator)
        .setMaxJobSearchDuration(
            orElse(budgets.getMaxJobSearchDuration(), ScenarioSearch.MAX_JOB_BUDGET))
        .setMinJobSearchDuration(
            orElse(budgets.getMinJobSearchDuration(), ScenarioSearch.MIN_JOB_BUDGET))
        .build();
  }

  static UsageParams apply(UsageParams params) {
    GoDuration halfLife = params.getHalfLifePeriod();
    boolean decayIsOff =
        halfLife != null
            && halfLife.isValid()
            && halfLife.toDuration().compareTo(Duration.ZERO) <= 0;
    return params.toBuilder()
        .setHalfLifePeriod(decayIsOff ? null : halfLife)
        .setWindowSize(requireNonNullElse(params.getWindowSize(), PrometheusDuration.parse("1w")))
        .setWindowType(requireNonNullElse(params.getWindowType(), WindowType.SLIDING))
        .setFetchInterval(orElse(params.getFetchInterval(), Duration.ofMinutes(1)))
        .setStalenessPeriod(orElse(params.getStalenessPeriod(), Duration.ofMinutes(5)))
        .setWaitTimeout(orElse(params.getWaitTimeout(), Duration.ofMinutes(1)))
        .build();
  }

  private static Map<String, PluginConfig> plugins(
      SchedulingShardSpec spec, Placement gpu, Placement cpu) {
    Map<String, PluginConfig> plugins = new LinkedHashMap<>();
    for (String name : Sets.union(PLUGIN_PRIORITIES.keySet(), spec.getPlugins().keySet())) {
      boolean enabled =
          switch (name) {
            case "gpupack", "gpusharingorder" -> gpu.equals(Placement.BINPACK);
            case "gpuspread" -> !gpu.equals(Placement.BINPACK);
            default -> true;
          };
      Map<String, String> arguments = argumentsOf(name, spec, gpu, cpu);
      PluginConfig defaults =
          PluginConfig.builder()
              .setEnabled(enabled)
              .setPriority(PLUGIN_PRIORITIES.getOrDefault(name, 0))
              .setArguments(arguments.isEmpty() ? null : arguments)
              .build();
      PluginConfig stated = spec.getPlugins().get(name);
      plugins.put(name, stated == null ? defaults : stated.orElse(defaults));
    }
    return plugins;
  }

  private static Map<String, String> argumentsOf(
      String plugin, SchedulingShardSpec spec, Placement gpu, Placement cpu) {
    Map<String, String> byName = new LinkedHashMap<>();
    Optional<MinRuntime> minRuntime = Optional.ofNullable(spec.getMinRuntime());
    switch (plugin) {
      case "proportion" ->
          Optional.ofNullable(spec.getKValue())
              .ifPresent(k -> byName.put("kValue", GoNumbers.format(k)));
      case "minruntime" -> {
        minRuntime
            .map(MinRuntime::getPreemptMinRuntime)
            .ifPresent(time -> byName.put("defaultPreemptMinRuntime", time.toString()));
        minRuntime
            .map(MinRuntime::getReclaimMinRuntime)
            .ifPresent(time -> byName.put("defaultReclaimMinRuntime", time.toString()));
      }
      case "nodeplacement" -> {
        byName.put("gpu", gpu.value());
        byName.put("cpu", cpu.value());
      }
      default -> {}
    }
    return byName;
  }

  private static Map<String, ActionConfig> actions(
      Map<String, ActionConfig> stated, boolean spreads) {
    Map<String, ActionConfig> actions = new LinkedHashMap<>();
    for (String name : Sets.union(ACTION_PRIORITIES.keySet(), stated.keySet())) {
      ActionConfig action = stated.getOrDefault(name, ActionConfig.builder().build());
      boolean undoesSpreading = spreads && name.equals(ScenarioSearch.CONSOLIDATION);
      actions.put(
          name,
          action.toBuilder()
              .setEnabled(requireNonNullElse(action.getEnabled(), !undoesSpreading))
              .setPriority(
                  requireNonNullElse(action.getPriority(), ACTION_PRIORITIES.getOrDefault(name, 0)))
              .build());
    }
    return actions;
  }

  private static GoDuration orElse(@Nullable GoDuration stated, Duration fallback) {
    return requireNonNullElse(stated, GoDuration.of(fallback));
  }
}
