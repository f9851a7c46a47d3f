package io.nodekeel.scheduling.model.shard;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.nodekeel.scheduling.Fixtures;
import io.nodekeel.scheduling.model.GoDuration;
import io.nodekeel.scheduling.model.PluginConfig;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShardDefaultsTest {

  @Test
  void anEmptySpecGetsEveryDefault() {
    SchedulingShardSpec spec = defaulted("{}");

    assertThat(
            Maps.transformValues(
                spec.getPlugins(),
                plugin -> plugin.getPriority() + (plugin.getEnabled() ? "" : ",off")))
        .isEqualTo(
            Fixtures.pairs(
                """
        predicates=1900 proportion=1800 priority=1700 nodeavailability=1600 resourcetype=1500
        podaffinity=1400 elastic=1300 kubeflow=1200 ray=1100 subgrouporder=1000 taskorder=900
        nominatednode=800 dynamicresources=700 minruntime=600 topology=500 snapshot=400
        sg-nodelocalgreedy=360 sg-multinodegang=350 gpupack=300 gpuspread=300,off
        nodeplacement=200 gpusharingorder=100
        """));
    assertThat(Maps.filterValues(spec.getPlugins(), plugin -> plugin.getArguments() != null))
        .containsOnlyKeys("nodeplacement");
    assertThat(spec.toBuilder().setPlugins(Map.of()).build())
        .isEqualTo(
            Fixtures.yaml(
                """
        placementStrategy: {gpu: binpack, cpu: binpack}
        actions:
          allocate: {enabled: true, priority: 500}
          consolidation: {enabled: true, priority: 400}
          reclaim: {enabled: true, priority: 300}
          preempt: {enabled: true, priority: 200}
          stalegangeviction: {enabled: true, priority: 100}
        scenarioSearchBudgets:
          maxActionSearchDuration: {default: 5m}
          maxJobSearchDuration: 4m
          minJobSearchDuration: 0s
          maxGeneratorSearchDuration: {default: 2m, NodeLocalGreedy: 30s, MultiNodeGang: 2m}
        """,
                SchedulingShardSpec.class));
  }

  @ParameterizedTest
  @CsvSource({
    "binpack, binpack, true, true",
    "spread, binpack, false, false",
    "binpack, spread, true, false"
  })
  void theStrategyChoosesPluginsAndConsolidation(
      String gpu, String cpu, boolean packs, boolean consolidates) {
    SchedulingShardSpec spec = defaulted("placementStrategy: {gpu: " + gpu + ", cpu: " + cpu + "}");

    assertThat(spec.getPlugins().get("gpupack").getEnabled()).isEqualTo(packs);
    assertThat(spec.getPlugins().get("gpusharingorder").getEnabled()).isEqualTo(packs);
    assertThat(spec.getPlugins().get("gpuspread").getEnabled()).isEqualTo(!packs);
    assertThat(spec.getPlugins().get("nodeplacement").getArguments())
        .isEqualTo(Map.of("gpu", gpu, "cpu", cpu));
    assertThat(spec.getActions().get("consolidation").getEnabled()).isEqualTo(consolidates);
  }

  @Test
  void settingsBecomePluginArguments() {
    var plugins =
        defaulted("{kValue: 1.0, minRuntime: {preemptMinRuntime: 10m, reclaimMinRuntime: 1d}}")
            .getPlugins();

    assertThat(plugins.get("proportion").getArguments()).isEqualTo(Map.of("kValue", "1"));
    assertThat(plugins.get("minruntime").getArguments())
        .isEqualTo(Map.of("defaultPreemptMinRuntime", "10m", "defaultReclaimMinRuntime", "1d"));
  }

  @Test
  void anEntryOverridesFieldByFieldAndItsArgumentsReplaceAll() {
    SchedulingShardSpec spec =
        defaulted(
            """
        plugins: {nodeplacement: {arguments: {x: z}, later: 1}, mine: {}}
        actions: {reclaim: {enabled: false}, mine: {}}
        scenarioSearchBudgets: {maxGeneratorSearchDuration: {MultiNodeGang: 1s}}
        """);

    assertThat(spec.getPlugins())
        .containsEntry(
            "nodeplacement",
            Fixtures.yaml(
                "{enabled: true, priority: 200, arguments: {x: z}, later: 1}", PluginConfig.class))
        .containsEntry("mine", PluginConfig.builder().setEnabled(true).setPriority(0).build());
    assertThat(spec.getActions())
        .containsEntry("reclaim", ActionConfig.builder().setEnabled(false).setPriority(300).build())
        .containsEntry("mine", ActionConfig.builder().setEnabled(true).setPriority(0).build());
    assertThat(spec.getScenarioSearchBudgets().getMaxGeneratorSearchDuration())
        .hasSize(3)
        .containsEntry("MultiNodeGang", GoDuration.parse("1s"));
    assertThat(spec.withDefaults()).isEqualTo(spec);
  }

  @Test
  void usageParametersAreDefaultedInACopy() {
    UsageDbConfig config = UsageDbConfig.builder().setClientType("fake").build();

    assertThat(config.usageParamsWithDefaults())
        .isEqualTo(
            Fixtures.yaml(
                "{windowSize: 1w, windowType: sliding, fetchInterval: 1m, stalenessPeriod: 5m, waitTimeout: 1m}",
                UsageParams.class));
    assertThat(config.getUsageParams()).isNull();
  }

  @ParameterizedTest
  @CsvSource({"1h, 1h", "0s,", "-1m,"})
  void aHalfLifeOfZeroOrLessIsUnset(String stated, String expected) {
    UsageParams params =
        UsageParams.builder().setHalfLifePeriod(GoDuration.parse(stated)).build().withDefaults();

    assertThat(Objects.toString(params.getHalfLifePeriod(), null)).isEqualTo(expected);
  }

  @Test
  void extraParametersFallBack() {
    UsageParams params =
        UsageParams.builder().setExtraParams(Map.of("step", "30s", "bad", "soon")).build();
    Duration fallback = Duration.ofHours(1);

    assertThat(params.extraDuration("step", fallback)).hasSeconds(30);
    assertThat(params.extraDuration("bad", fallback)).isEqualTo(fallback);
    assertThat(params.extraDuration("missing", fallback)).isEqualTo(fallback);
    assertThat(params.extraString("bad", "x")).isEqualTo("soon");
    assertThat(params.extraString("missing", "x")).isEqualTo("x");
  }

  private static SchedulingShardSpec defaulted(String yaml) {
    return Fixtures.yaml(yaml, SchedulingShardSpec.class).withDefaults();
  }
}
