package io.nodekeel.cli;

import static java.util.Objects.requireNonNull;

import io.nodekeel.simulator.EventLog;
import io.nodekeel.simulator.InputException;
import io.nodekeel.simulator.Replay;
import io.nodekeel.simulator.ReplayReport;
import io.nodekeel.simulator.Workload;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "replay",
    description =
        "Runs the autoscaler over a workload in simulated time, and shows cost and waits.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ReplayCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private WorkloadOptions options;

  @Option(
      names = "--events",
      paramLabel = "FILE",
      description = "Writes every node and pod event there, as CSV.")
  private @Nullable Path events;

  @Override
  public Integer call() throws IOException {
    Workload workload = options.workload();
    Replay replay = Replay.of(workload).settings(options.settings());
    ReplayReport report;
    try (ProgressBar progress =
        new ProgressBar(
            spec.commandLine().getErr(), workload.podCount(), ProgressBar.isTerminal())) {
      replay.onEvent(progress);
      report = events == null ? replay.run() : runWithEvents(replay, events);
    }
    if (report.nodesLeft() > 0) {
      spec.commandLine()
          .getErr()
          .println(
              "nodekeel: nodes that were never given back: "
                  + report.nodesLeft()
                  + "; the cost counts them only up to the last event");
    }
    PrintWriter out = spec.commandLine().getOut();
    if (options.wantsJson()) {
      Json.print(out, ReplayOutput.toJson(report));
    } else {
      ReplayOutput.printGroups(out, report);
      out.println();
      ReplayOutput.printFigures(out, Map.of("", report));
      UnplacedJobs.print(out, report.unplaced());
    }
    return 0;
  }

  private ReplayReport runWithEvents(Replay replay, Path file) {
    try {
      for (Path input : options.inputFiles()) {
        if (Files.isRegularFile(file) && Files.isSameFile(file, input)) {
          throw new InputException(file + ": --events would overwrite an input file");
        }
      }
      try (Writer writer = new LazyFileWriter(file)) {
        ReplayReport report = replay.onEvent(new EventLog(writer)).run();
        writer.flush();
        return report;
      }
    } catch (IOException e) {
      throw unwritable(file, e);
    } catch (UncheckedIOException e) {
      throw unwritable(file, requireNonNull(e.getCause()));
    }
  }

  private static InputException unwritable(Path file, IOException cause) {
    String why =
        cause instanceof NoSuchFileException
            ? "its folder does not exist"
            : cause instanceof AccessDeniedException ? "permission is denied" : cause.getMessage();
    return new InputException(file + ": the events cannot be written: " + why);
  }
}
