package io.nodekeel.cli.demo;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.output.OutputFile;
import io.nodekeel.cli.replay.ReplayOutput;
import io.nodekeel.cli.replay.ReportOption;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.Policies;
import io.nodekeel.simulator.Replay;
import io.nodekeel.simulator.ReplayReport;
import io.nodekeel.simulator.Workload;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "demo",
    description = "Replays a made-up day under each policy. Needs no cloud and no files.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class DemoCommand implements Runnable {
  private static final long SEED = 1;
  private static final int DECISIONS_SHOWN = 24;

  private static final ImmutableSet<Decision.Kind> CHANGES =
      Sets.immutableEnumSet(
          Decision.Kind.GROW, Decision.Kind.BACK_OFF, Decision.Kind.WITHDRAW, Decision.Kind.REMOVE);

  @Spec private CommandSpec spec;
  @Mixin private ReportOption reportOption;

  @Override
  public void run() {
    Optional<OutputFile> page = reportOption.file(List.of());
    Workload workload = Workload.sample(SEED);
    List<Decision> decisions = new ArrayList<>();
    ReplayReport ours = Replay.of(workload).listener(decisions::add).run();
    Map<String, ReplayReport> reports = new LinkedHashMap<>(Map.of(Policies.DEFAULT, ours));
    for (String baseline : ReportOption.BASELINES.keySet()) {
      reports.put(
          baseline, Replay.of(workload).settings(Settings.of(Map.of("policy", baseline))).run());
    }

    PrintWriter out = spec.commandLine().getOut();
    out.println(
        "A made-up day on a simulated cloud: "
            + workload.jobCount()
            + " jobs, among them training gangs and");
    out.println("notebooks that share GPUs. The cheapest H100 group is out of stock for an hour.");
    out.println();
    printDecisions(
        out, decisions.stream().filter(decision -> CHANGES.contains(decision.kind())).toList());
    out.println();

    ReplayOutput.printFigures(out, reports);
    out.println();
    ReportOption.BASELINES.forEach(
        (baseline, meaning) -> {
          double saving = 1 - ours.cost() / requireNonNull(reports.get(baseline)).cost();
          out.printf(
              Locale.ROOT,
              "default costs %.0f%% %s than %s, %s.%n",
              Math.abs(saving) * 100,
              saving >= 0 ? "less" : "more",
              baseline,
              meaning);
        });
    String story =
        "Training gangs, and notebooks that share GPUs. The cheapest H100 group is out of stock for an hour.";
    page.ifPresent(
        file -> file.write(ReportOption.page("A made-up day", story, workload, reports).toHtml()));
  }

  private static void printDecisions(PrintWriter out, List<Decision> decisions) {
    out.println(
        "The first "
            + Math.min(DECISIONS_SHOWN, decisions.size())
            + " of the default policy's "
            + decisions.size()
            + " changes:");
    for (Decision decision : Iterables.limit(decisions, DECISIONS_SHOWN)) {
      Duration time = Duration.between(Replay.START, decision.time());
      String count =
          decision.kind() == Decision.Kind.GROW
              ? " +" + decision.count()
              : decision.kind() == Decision.Kind.WITHDRAW ? " -" + decision.count() : "";
      out.printf(
          Locale.ROOT,
          "  %d:%02d:%02d  %-8s  %-12s  %s%n",
          time.toHours(),
          time.toMinutesPart(),
          time.toSecondsPart(),
          Ascii.toLowerCase(decision.kind().name()).replace('_', ' '),
          decision.subject() + count,
          decision.reason().message());
    }
  }
}
