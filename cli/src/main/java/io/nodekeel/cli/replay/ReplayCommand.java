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
    Optional<OutputFile> page = checkedPage();
    ReplayReport report = replay(workload, settings, events);
    print(report);
    page.ifPresent(file -> file.write(compare(workload, settings, report)));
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

  private String compare(Workload workload, Settings settings, ReplayReport report) {
    Map<String, ReplayReport> reports = new LinkedHashMap<>();
    reports.put(Ascii.toLowerCase(settings.get(POLICY)), report);
    for (String policy : alone ? List.<String>of() : Policies.names()) {
      Settings chosen = settings.overriddenBy(Settings.of(Map.of(POLICY.key(), policy)));
      reports.computeIfAbsent(policy, unused -> replay(workload, chosen, null));
    }
    return ReportOption.page(
        options.jobsName(),
        "Replayed on the groups of " + options.groupsName() + ".",
        workload,
        reports);
  }

  private ReplayReport replay(Workload workload, Settings settings, @Nullable Path log) {
    try (ProgressBar progress = ProgressBar.onStandardError(workload.podCount())) {
      Replay replay = Replay.of(workload).settings(settings).scheduler(scheduler).onEvent(progress);
      return log == null
          ? replay.run()
          : runWithEvents(replay, new OutputFile("--events", log, "the events"));
    }
  }

  private void print(ReplayReport report) throws IOException {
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
    out.flush();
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
