package io.nodekeel.cli.options;

import io.nodekeel.api.config.Settings;
import io.nodekeel.simulator.Workload;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The options that {@code plan}, {@code explain} and {@code replay} share, whatever they work on.
 */
@SuppressWarnings("NullAway.Init") // picocli sets the required options.
public final class PlanningOptions {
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

  @Option(names = "--config", paramLabel = "FILE", description = ConfigFile.DESCRIPTION)
  private @Nullable Path config;

  @Option(
      names = "--output",
      paramLabel = "table|json",
      description = "The form of the result; table by default.")
  private Format format = Format.TABLE;

  public Path groups() {
    return groups;
  }

  public Workload workload(Path jobs, @Nullable Path queues) {
    Workload workload = Workload.read(jobs, groups);
    return queues == null ? workload : workload.withQueues(queues);
  }

  /** The file, then the environment, then the command line. */
  public Settings settings() {
    Settings settings = ConfigFile.read(config);
    return policy == null
        ? settings
        : settings.overriddenBy(Settings.builder().put("policy", policy, "--policy").build());
  }

  public List<Path> inputFiles() {
    return Stream.of(groups, config).filter(Objects::nonNull).toList();
  }

  public boolean wantsJson() {
    return format == Format.JSON;
  }
}
