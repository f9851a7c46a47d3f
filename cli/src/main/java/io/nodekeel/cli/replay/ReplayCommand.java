package io.nodekeel.cli.replay;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.output.Json;
import io.nodekeel.cli.output.OutputFile;
import io.nodekeel.cli.output.UnplacedJobs;
import io.nodekeel.engine.Policies;
import io.nodekeel.simulator.InputException;
import io.nodekeel.simulator.Replay;
import io.nodekeel.simulator.ReplayPage;
import io.nodekeel.simulator.ReplayReport;
import io.nodekeel.simulator.Workload;
import io.nodekeel.simulator.internal.report.EventLog;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
  private static final Setting<String> POLICY =
      Setting.text("policy", "The policy in use.").withDefault(Policies.DEFAULT);

  @Spec private CommandSpec spec;
  @Mixin private WorkloadOptions options;
  @Mixin private ReportOption reportOption;

  @Option(
      names = "--events",
      paramLabel = "FILE",
      description = "Writes every node and pod event there, as CSV.")
  private @Nullable Path events;

  @Option(
      names = "--scheduler",
      paramLabel = "pack|spread",
      description =
          "How pods are placed: on the fullest node, as by KAI (the default), or on the emptiest, as by kube-scheduler.")
  private Pod.Scoring scheduler = Pod.Scoring.PACK;

  @Option(
      names = "--no-compare",
      description = "Leaves the other policies out of --report, which saves their replays.")
  private boolean alone;

  @Override
  public Integer call() throws IOException {
    Workload workload = options.workload();
    Settings settings = options.settings();
    Map<String, Settings> comparison = options.comparison();
    List<String> notes = options.notes();
    if (alone && !comparison.isEmpty()) {
      throw new InputException("--no-compare and --compare exclude each other");
    }
    Optional<OutputFile> page = checkedPage();
    ReplayReport report = replay(workload, settings, events);
    Map<String, ReplayReport> byFile = new LinkedHashMap<>();
    comparison.forEach(
        (name, each) -> byFile.put(name, byFile.isEmpty() ? report : replay(workload, each, null)));
    print(report, byFile);
    page.ifPresent(
        file -> {
          ReplayPage drawn =
              ReportOption.page(
                  options.jobsName(),
                  "Replayed on the groups of " + options.groupsName() + ".",
                  workload,
                  byFile.isEmpty() ? byPolicy(workload, settings, report) : byFile);
          notes.forEach(drawn::caveat);
          file.write(drawn.toHtml());
        });
    return 0;
  }

  private Optional<OutputFile> checkedPage() {
    Optional<OutputFile> page = reportOption.file(options.inputFiles());
    if (page.isEmpty() && alone) {
      throw new InputException("--no-compare needs --report");
    } else if (page.isPresent()
        && events != null
        && page.get()
            .path()
            .toAbsolutePath()
            .normalize()
            .equals(events.toAbsolutePath().normalize())) {
      throw new InputException(events + ": --events and --report name the same file");
    }
    return page;
  }

  private Map<String, ReplayReport> byPolicy(
      Workload workload, Settings settings, ReplayReport report) {
    Map<String, ReplayReport> reports = new LinkedHashMap<>();
    reports.put(Ascii.toLowerCase(settings.get(POLICY)), report);
    for (String policy : alone ? List.<String>of() : Policies.names()) {
      Settings chosen = settings.overriddenBy(Settings.of(Map.of(POLICY.key(), policy)));
      reports.computeIfAbsent(policy, unused -> replay(workload, chosen, null));
    }
    return reports;
  }

  private ReplayReport replay(Workload workload, Settings settings, @Nullable Path log) {
    try (ProgressBar progress = ProgressBar.onStandardError(workload.podCount())) {
      Replay replay = Replay.of(workload).settings(settings).scheduler(scheduler).onEvent(progress);
      return log == null
          ? replay.run()
          : runWithEvents(replay, new OutputFile("--events", log, "the events"));
    }
  }

  private void print(ReplayReport report, Map<String, ReplayReport> byFile) throws IOException {
    (byFile.isEmpty() ? Map.of("", report) : byFile).forEach(this::warnOfNodesLeft);
    PrintWriter out = spec.commandLine().getOut();
    if (options.wantsJson()) {
      Json.print(out, ReplayOutput.toJson(report, byFile));
    } else if (!byFile.isEmpty()) {
      ReplayOutput.printFigures(out, byFile);
      ReplayOutput.printShares(out, byFile);
      ReplayOutput.printRecordedCost(out, report);
    } else {
      ReplayOutput.printGroups(out, report);
      out.println();
      ReplayOutput.printFigures(out, Map.of("", report));
      ReplayOutput.printShares(out, Map.of("COST", report));
      ReplayOutput.printRecordedCost(out, report);
      UnplacedJobs.print(out, report.unplaced());
    }
    out.flush();
  }

  private void warnOfNodesLeft(String name, ReplayReport report) {
    if (report.nodesLeft() > 0) {
      spec.commandLine()
          .getErr()
          .println(
              "nodekeel: "
                  + (name.isEmpty() ? "" : name + ": ")
                  + "nodes that were never given back: "
                  + report.nodesLeft()
                  + "; the cost counts them only up to the last event");
    }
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
