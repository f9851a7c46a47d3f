package io.nodekeel.cli.replay;

import static java.util.Objects.requireNonNull;

import io.nodekeel.cli.output.Json;
import io.nodekeel.cli.output.OutputFile;
import io.nodekeel.cli.output.UnplacedJobs;
import io.nodekeel.simulator.EventLog;
import io.nodekeel.simulator.Replay;
import io.nodekeel.simulator.ReplayReport;
import io.nodekeel.simulator.Workload;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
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
public final class ReplayCommand implements Callable<Integer> {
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
    try (ProgressBar progress = ProgressBar.onStandardError(workload.podCount())) {
      replay.onEvent(progress);
      report =
          events == null
              ? replay.run()
              : runWithEvents(replay, new OutputFile("--events", events, "the events"));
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

  private ReplayReport runWithEvents(Replay replay, OutputFile file) {
    file.check(options.inputFiles());
    try (Writer writer = new LazyFileWriter(file.path())) {
      ReplayReport report = replay.onEvent(new EventLog(writer)).run();
      writer.flush();
      return report;
    } catch (IOException e) {
      throw file.unwritable(e);
    } catch (UncheckedIOException e) {
      throw file.unwritable(requireNonNull(e.getCause()));
    }
  }
}
