package io.nodekeel.cli;

import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.SettingsFile;
import io.nodekeel.simulator.Workload;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that {@code plan} and {@code replay} share, whatever they work on. */
@SuppressWarnings("NullAway.Init") // picocli sets the required options.
final class PlanningOptions {
  enum Format {
    TABLE,
    JSON
  }

  @Option(
      names = "--groups",
      paramLabel = "FILE",
      required = true,
      description = "The node groups, as CSV.")
  private Path groups;

  @Option(
      names = "--policy",
      paramLabel = "NAME",
      description = "default, or classic for Cluster Autoscaler's behaviour.")
  private @Nullable String policy;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description =
          "The autoscaler's settings, as YAML or JSON. NODEKEEL_* variables override them.")
  private @Nullable Path config;

  @Option(
      names = "--output",
      paramLabel = "table|json",
      description = "The form of the result; table by default.")
  private Format format = Format.TABLE;

  Path groups() {
    return groups;
  }

  Workload workload(Path jobs, @Nullable Path queues) {
    Workload workload = Workload.read(jobs, groups);
    return queues == null ? workload : workload.withQueues(queues);
  }

  /** The file, then the environment, then the command line. */
  Settings settings() {
    Settings settings =
        (config == null ? Settings.EMPTY : SettingsFile.read(config))
            .overriddenBy(Settings.fromEnvironment(System.getenv()));
    return policy == null
        ? settings
        : settings.overriddenBy(Settings.builder().put("policy", policy, "--policy").build());
  }

  List<Path> inputFiles() {
    return Stream.of(groups, config).filter(Objects::nonNull).toList();
  }

  boolean wantsJson() {
    return format == Format.JSON;
  }
}
