package io.nodekeel.benchmarks.live;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Runs autoscalers in turn on the same scenario, by default each on a fresh control plane. */
@Command(
    name = "race",
    description = "Races Nodekeel against a Cluster Autoscaler binary. Needs Linux.")
@SuppressWarnings({"NullAway.Init", "FieldCanBeFinal"}) // picocli sets the fields.
public final class RaceCommand implements Callable<Integer> {
  private static final int WARM_UP_PLANS = 30;

  @Spec private CommandSpec spec;

  @Parameters(paramLabel = "SCENARIO", description = "trace, burst or scale-down.")
  private String scenarioName;

  @Option(names = "--pods", description = "How many pods, at most; 5000 by default.")
  private int pods = 5_000;

  @Option(
      names = "--workload",
      paramLabel = "DIR",
      description = "For trace: a folder with jobs.csv and groups.csv.")
  private @Nullable Path workload;

  @Option(names = "--peer", paramLabel = "FILE", description = "The cluster-autoscaler binary.")
  private @Nullable Path peer;

  @Option(names = "--peer-flag", paramLabel = "FLAG", description = "One more flag for it.")
  private List<String> peerFlags = new ArrayList<>();

  @Mixin private LauncherOptions nodekeel;

  @Option(
      names = "--run",
      paramLabel = "NAME",
      split = ",",
      defaultValue = "default,warm,peer,peer-price",
      description =
          "Which of default, steered (default with steer-scheduler), warm (default after 30 plans that are thrown away), classic, classic-price, peer and peer-price.")
  private List<String> autoscalers;

  @Option(
      names = "--join-interval",
      paramLabel = "MILLIS",
      description = "Has nodes join one at a time, so far apart; by default they join together.")
  private int joinIntervalMillis;

  @Option(
      names = "--one-cluster",
      description =
          "For trace and burst: saves time by running all on the same pending pods. Only the last one's nodes join.")
  private boolean oneCluster;

  @FunctionalInterface
  private interface AutoscalerLauncher {
    AutoscalerProcess start(BenchmarkCluster benchmarkCluster)
        throws IOException, InterruptedException;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Scenario scenario = scenario();
    List<AutoscalerLauncher> launchers = autoscalers.stream().map(this::launcher).toList();
    nodekeel.prepare();
    Path logs = Files.createTempDirectory("nodekeel-race");
    System.err.println(scenario.pods().size() + " pods; logs are in " + logs);
    System.out.println(BenchmarkRun.HEADER);
    int together = oneCluster ? launchers.size() : 1;
    for (int first = 0; first < launchers.size(); first += together) {
      try (BenchmarkCluster cluster =
          new BenchmarkCluster(scenario, logs.resolve(first + "-" + autoscalers.get(first)))) {
        cluster.populate(autoscalers.stream().anyMatch(name -> name.startsWith("peer")));
        for (int i = first; i < first + together; i++) {
          cluster.forgetAutoscalers();
          try (AutoscalerProcess autoscaler = launchers.get(i).start(cluster)) {
            BenchmarkRun run =
                new BenchmarkRun(cluster, autoscaler, Duration.ofMillis(joinIntervalMillis));
            System.out.printf(
                "| %s | %s |%n",
                autoscalers.get(i), run.run(/* settles= */ i == first + together - 1));
          }
        }
      }
    }
    return 0;
  }

  private Scenario scenario() throws IOException {
    if (pods < 1) {
      throw misuse("--pods must be above 0");
    }
    if (joinIntervalMillis < 0) {
      throw misuse("--join-interval must not be negative");
    }
    if (oneCluster && scenarioName.equals("scale-down")) {
      throw misuse("a scale-down changes its cluster, so --one-cluster cannot be used");
    }
    return switch (scenarioName) {
      case "burst" -> Scenario.burst(pods);
      case "scale-down" -> Scenario.scaleDown(pods);
      case "trace" -> {
        if (workload == null) {
          throw misuse("trace needs --workload");
        }
        yield Scenario.trace(workload, pods);
      }
      default -> throw misuse("there is no scenario '" + scenarioName + "'");
    };
  }

  private AutoscalerLauncher launcher(String name) {
    return switch (name) {
      case "default", "classic", "classic-price" ->
          benchmarkCluster ->
              NodekeelProcess.start(benchmarkCluster, "policy: " + name, nodekeel, 0);
      case "steered" ->
          benchmarkCluster ->
              NodekeelProcess.start(benchmarkCluster, "steer-scheduler: true", nodekeel, 0);
      case "warm" ->
          benchmarkCluster ->
              NodekeelProcess.start(benchmarkCluster, "policy: default", nodekeel, WARM_UP_PLANS);
      case "peer" -> peerWith(List.of());
      case "peer-price" -> peerWith(List.of("--expander=price"));
      default -> throw misuse("there is no autoscaler '" + name + "'");
    };
  }

  private AutoscalerLauncher peerWith(List<String> own) {
    Path binary = peer;
    if (binary == null || !Files.isExecutable(binary)) {
      throw misuse("--peer must name a cluster-autoscaler binary");
    }
    List<String> flags = new ArrayList<>(own);
    flags.addAll(peerFlags);
    return benchmarkCluster -> new ClusterAutoscalerProcess(benchmarkCluster, binary, flags);
  }

  private ParameterException misuse(String message) {
    return new ParameterException(spec.commandLine(), message);
  }
}
