package io.nodekeel.cli.options;

import io.nodekeel.simulator.Workload;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The groups file of a command that cannot do without one. */
@SuppressWarnings("NullAway.Init") // picocli sets the required option.
public final class GroupsOption {
  @Option(
      names = "--groups",
      paramLabel = "FILE",
      required = true,
      description = "The node groups, as CSV.")
  private Path groups;

  public Path file() {
    return groups;
  }

  /** These jobs on the groups. */
  public Workload workload(Path jobs, @Nullable Path queues) {
    Workload workload = Workload.read(jobs, groups);
    return queues == null ? workload : workload.withQueues(queues);
  }
}
