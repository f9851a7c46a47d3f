package io.nodekeel.scheduling.validation;

import static com.google.common.base.Strings.isNullOrEmpty;

import com.google.common.collect.ImmutableList;
import io.nodekeel.scheduling.constants.KaiDefaults;
import io.nodekeel.scheduling.internal.Fields;
import io.nodekeel.scheduling.model.OpenEnum;
import io.nodekeel.scheduling.model.config.KaiConfig;
import io.nodekeel.scheduling.model.config.NumaPlacementExporterConfig;
import io.nodekeel.scheduling.model.config.PrometheusConfig;
import io.nodekeel.scheduling.model.config.ServiceMonitorConfig;
import io.nodekeel.scheduling.model.shard.MinRuntime;
import io.nodekeel.scheduling.model.shard.PlacementStrategy;
import io.nodekeel.scheduling.model.shard.ScenarioSearchBudgets;
import io.nodekeel.scheduling.model.shard.SchedulingShardSpec;
import io.nodekeel.scheduling.model.shard.UsageDbConfig;
import io.nodekeel.scheduling.model.shard.UsageParams;
import io.nodekeel.scheduling.model.shard.WindowType;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the operator or a scheduler would stumble over in a Config or SchedulingShard. KAI has no
 * webhook for these kinds.
 */
final class SettingsRules {
  private static final ImmutableList<String> USAGE_CLIENTS =
      ImmutableList.of("prometheus", "fake", "fake-with-history");

  private final ValidationResult.Collector found;

  SettingsRules(ValidationResult.Collector found) {
    this.found = found;
  }

  void check(KaiConfig config) {
    String name = Fields.name(config);
    if (!name.isEmpty() && !name.equals(KaiDefaults.CONFIG_NAME)) {
      found.warning(
          FieldPath.METADATA.field("name"),
          "the operator reads only the Config named " + KaiDefaults.CONFIG_NAME);
    }
    NumaPlacementExporterConfig exporter = config.specOrEmpty().getNumaPlacementExporter();
    if (exporter != null) {
      FieldPath path = FieldPath.SPEC.field("numaPlacementExporter");
      found.checkDuration(path.field("pollInterval"), exporter.getPollInterval());
      found.checkDuration(path.field("driftResyncInterval"), exporter.getDriftResyncInterval());
    }
    Optional.ofNullable(config.specOrEmpty().getPrometheus()).ifPresent(this::checkPrometheus);
  }

  void check(SchedulingShardSpec shard) {
    MinRuntime minRuntime = shard.getMinRuntime();
    if (minRuntime != null) {
      FieldPath path = FieldPath.SPEC.field("minRuntime");
      found.checkDuration(path.field("preemptMinRuntime"), minRuntime.getPreemptMinRuntime());
      found.checkDuration(path.field("reclaimMinRuntime"), minRuntime.getReclaimMinRuntime());
    }
    PlacementStrategy strategy = shard.getPlacementStrategy();
    if (strategy != null) {
      FieldPath path = FieldPath.SPEC.field("placementStrategy");
      warnIfUnknown(path.field("gpu"), strategy.getGpu(), "binpack or spread");
      warnIfUnknown(path.field("cpu"), strategy.getCpu(), "binpack or spread");
    }
    Optional.ofNullable(shard.getScenarioSearchBudgets()).ifPresent(this::checkBudgets);
    Optional.ofNullable(shard.getUsageDbConfig()).ifPresent(this::checkUsageDb);
  }

  private void checkPrometheus(PrometheusConfig prometheus) {
    FieldPath path = FieldPath.SPEC.field("prometheus");
    found.checkDuration(path.field("retentionPeriod"), prometheus.getRetentionPeriod());
    found.checkDuration(path.field("sampleInterval"), prometheus.getSampleInterval());
    ServiceMonitorConfig monitor = prometheus.getServiceMonitor();
    if (monitor != null) {
      found.checkDuration(path.field("serviceMonitor", "interval"), monitor.getInterval());
      found.checkDuration(
          path.field("serviceMonitor", "scrapeTimeout"), monitor.getScrapeTimeout());
    }
  }

  private void checkBudgets(ScenarioSearchBudgets budgets) {
    FieldPath path = FieldPath.SPEC.field("scenarioSearchBudgets");
    found.checkDuration(path.field("maxJobSearchDuration"), budgets.getMaxJobSearchDuration());
    found.checkDuration(path.field("minJobSearchDuration"), budgets.getMinJobSearchDuration());
    budgets
        .getMaxActionSearchDuration()
        .forEach(
            (key, budget) ->
                found.checkDuration(path.field("maxActionSearchDuration", key), budget));
    budgets
        .getMaxGeneratorSearchDuration()
        .forEach(
            (key, budget) ->
                found.checkDuration(path.field("maxGeneratorSearchDuration", key), budget));
  }

  private void checkUsageDb(UsageDbConfig database) {
    FieldPath path = FieldPath.SPEC.field("usageDBConfig");
    if (!USAGE_CLIENTS.contains(database.getClientType())) {
      found.error(path.field("clientType"), "must be one of " + String.join(", ", USAGE_CLIENTS));
    }
    boolean hasAddress = !isNullOrEmpty(database.getConnectionString());
    boolean hasVariable = !isNullOrEmpty(database.getConnectionStringEnvVar());
    if (hasAddress && hasVariable) {
      found.error(path.field("connectionStringEnvVar"), "cannot be combined with connectionString");
    } else if (!hasAddress && !hasVariable) {
      found.warning(
          path,
          "has neither connectionString nor connectionStringEnvVar, which works only with a Prometheus set up in the Config");
    }
    checkUsageParams(
        path.field("usageParams"),
        database.usageParamsWithDefaults(),
        database.getClientType().equals("prometheus"));
  }

  private void checkUsageParams(FieldPath path, UsageParams params, boolean isPrometheus) {
    found.checkDuration(path.field("halfLifePeriod"), params.getHalfLifePeriod());
    found.checkDuration(path.field("windowSize"), params.getWindowSize());
    found.checkDuration(path.field("fetchInterval"), params.getFetchInterval());
    found.checkDuration(path.field("stalenessPeriod"), params.getStalenessPeriod());
    found.checkDuration(path.field("waitTimeout"), params.getWaitTimeout());
    warnIfUnknown(path.field("windowType"), params.getWindowType(), "sliding, tumbling or cron");
    if (isPrometheus
        && WindowType.TUMBLING.equals(params.getWindowType())
        && params.getTumblingWindowStartTime() == null) {
      found.error(path.field("tumblingWindowStartTime"), "a tumbling window needs a start time");
    }
    if (isPrometheus
        && WindowType.CRON.equals(params.getWindowType())
        && isNullOrEmpty(params.getCronString())) {
      found.error(path.field("cronString"), "a cron window needs a cron expression");
    }
  }

  private void warnIfUnknown(FieldPath path, @Nullable OpenEnum value, String known) {
    if (value != null && !value.isKnown()) {
      found.warning(path, "\"" + value + "\" is not " + known);
    }
  }
}
