package io.nodekeel.cli.replay;

import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.options.GroupsOption;
import io.nodekeel.cli.options.PlanningOptions;
import io.nodekeel.simulator.Workload;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of a command that needs a workload. */
@SuppressWarnings("NullAway.Init") // picocli sets the required options.
final class WorkloadOptions {
  @Option(names = "--jobs", paramLabel = "FILE", required = true, description = "The jobs, as CSV.")
  private Path jobs;

  @Option(
      names = "--queues",
      paramLabel = "FILE",
      description = "Queue limits, as CSV. Without it there are none.")
  private @Nullable Path queues;

  @Mixin private GroupsOption groups;
  @Mixin private PlanningOptions planning;

  Workload workload() {
    return groups.workload(jobs, queues);
  }

  /**
   * With its folder, which tells workloads apart, but not the whole path: a report is passed on.
   */
  String jobsName() {
    Path path = jobs.toAbsolutePath().normalize();
    return path.subpath(Math.max(0, path.getNameCount() - 2), path.getNameCount()).toString();
  }

  String groupsName() {
    return String.valueOf(groups.file().getFileName());
  }

  Settings settings() {
    return planning.settings();
  }

  List<Path> inputFiles() {
    return Stream.of(jobs, groups.file(), queues, planning.config().orElse(null))
        .filter(Objects::nonNull)
        .toList();
  }

  boolean wantsJson() {
    return planning.wantsJson();
  }
}
