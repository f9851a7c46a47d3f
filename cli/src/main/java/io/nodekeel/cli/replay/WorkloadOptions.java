package io.nodekeel.cli.replay;

import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.options.GroupsOption;
import io.nodekeel.cli.options.PlanningOptions;
import io.nodekeel.simulator.InputException;
import io.nodekeel.simulator.Workload;
import io.nodekeel.simulator.internal.csv.TextFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of a command that needs a workload. */
@SuppressWarnings("NullAway.Init") // picocli sets the required options.
final class WorkloadOptions {
  /** A report has room for four replays. */
  private static final int MOST_COMPARED = 3;

  @Option(names = "--jobs", paramLabel = "FILE", required = true, description = "The jobs, as CSV.")
  private Path jobs;

  @Option(
      names = "--queues",
      paramLabel = "FILE",
      description = "Queue limits, as CSV. Without it there are none.")
  private @Nullable Path queues;

  @Option(
      names = "--nodes",
      paramLabel = "FILE",
      description =
          "The nodes that a recorded cluster had, as CSV. Their bill is shown beside the replay's.")
  private @Nullable Path nodes;

  @Option(
      names = "--notes",
      paramLabel = "FILE",
      description = "A recording's notes, for --report to show.")
  private @Nullable Path notes;

  @Option(
      names = "--compare",
      paramLabel = "FILE",
      description =
          "Another settings file to replay, and show beside the first. May be given three times.")
  private List<Path> compared = new ArrayList<>();

  @Mixin private GroupsOption groups;
  @Mixin private PlanningOptions planning;

  Workload workload() {
    Workload workload = groups.workload(jobs, queues);
    return nodes == null ? workload : workload.withRecordedNodes(nodes);
  }

  List<String> notes() {
    return notes == null
        ? List.of()
        : TextFile.read(notes).lines().filter(line -> !line.isBlank()).toList();
  }

  /**
   * The settings of {@code --config} and of each {@code --compare} by name; empty without any of
   * those.
   */
  Map<String, Settings> comparison() {
    if (compared.isEmpty()) {
      return Map.of();
    } else if (compared.size() > MOST_COMPARED) {
      throw new InputException("--compare may be given " + MOST_COMPARED + " times at most");
    }
    List<Path> files = Stream.concat(planning.config().stream(), compared.stream()).toList();
    boolean namesDiffer = files.stream().map(Path::getFileName).distinct().count() == files.size();
    Map<String, Settings> named = new LinkedHashMap<>();
    if (planning.config().isEmpty()) {
      named.put("(defaults)", settings());
    }
    for (Path file : files) {
      String name = lastParts(file, namesDiffer ? 1 : 2);
      if (named.put(name, planning.settingsOf(file)) != null) {
        throw new InputException(file + ": another file to compare is called " + name + " too");
      }
    }
    return named;
  }

  /**
   * With its folder, which tells workloads apart, but not the whole path: a report is passed on.
   */
  String jobsName() {
    return lastParts(jobs, 2);
  }

  String groupsName() {
    return String.valueOf(groups.file().getFileName());
  }

  Settings settings() {
    return planning.settings();
  }

  List<Path> inputFiles() {
    return Stream.concat(
            Stream.of(jobs, groups.file(), queues, nodes, notes, planning.config().orElse(null)),
            compared.stream())
        .filter(Objects::nonNull)
        .toList();
  }

  boolean wantsJson() {
    return planning.wantsJson();
  }

  private static String lastParts(Path file, int count) {
    Path path = file.toAbsolutePath().normalize();
    return path.getNameCount() == 0
        ? path.toString()
        : path.subpath(Math.max(0, path.getNameCount() - count), path.getNameCount()).toString();
  }
}
