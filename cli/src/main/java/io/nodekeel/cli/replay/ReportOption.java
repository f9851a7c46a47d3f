package io.nodekeel.cli.replay;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.cli.output.Figures;
import io.nodekeel.cli.output.OutputFile;
import io.nodekeel.engine.Policies;
import io.nodekeel.simulator.ReplayPage;
import io.nodekeel.simulator.ReplayReport;
import io.nodekeel.simulator.Workload;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The web page that {@code replay} and {@code demo} write on request. */
public final class ReportOption {
  /** What each baseline policy stands for. */
  public static final ImmutableMap<String, String> BASELINES =
      ImmutableMap.of(
          Policies.CLASSIC, "our model of Cluster Autoscaler's defaults",
          Policies.CLASSIC_PRICE, "our model of Cluster Autoscaler's price expander");

  @Option(
      names = "--report",
      paramLabel = "FILE",
      description = "Writes a web page there, with charts and the policies side by side.")
  private @Nullable Path page;

  /** The file, if one is asked for, once it is known to be writable and none of {@code inputs}. */
  public Optional<OutputFile> file(Collection<Path> inputs) {
    Optional<OutputFile> file =
        Optional.ofNullable(page).map(path -> new OutputFile("--report", path, "the report"));
    file.ifPresent(each -> each.check(inputs));
    return file;
  }

  /** A page with these replays, by policy or by settings file. */
  public static ReplayPage page(
      String title, String origin, Workload workload, Map<String, ReplayReport> reports) {
    ReplayPage page = ReplayPage.titled(title);
    page.note(
        origin
            + " Jobs: "
            + Figures.count(workload.jobCount())
            + ". Pods: "
            + Figures.count(workload.podCount())
            + ".");
    page.note(
        "The autoscaler is real; the cloud and the scheduler are simulated."
            + reports.keySet().stream()
                .filter(BASELINES::containsKey)
                .map(name -> " The " + name + " policy is " + BASELINES.get(name) + ".")
                .collect(joining()));
    reports.forEach(page::add);
    return page;
  }
}
