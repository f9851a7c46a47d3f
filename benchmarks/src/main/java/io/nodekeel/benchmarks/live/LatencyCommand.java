package io.nodekeel.benchmarks.live;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Stopwatch;
import com.google.common.math.Quantiles;
import io.fabric8.kubernetes.api.model.Pod;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Times a running Nodekeel, with default settings, from the request that creates a pod to the cloud
 * call for it. That includes the scheduler's verdict. Each pod needs a group of its own, and stays
 * pending, so that every change of the cluster leads to a plan.
 */
@Command(
    name = "latency",
    description =
        "Times from a new pod to the cloud call, in an empty cluster or a large and busy one.")
@SuppressWarnings("FieldCanBeFinal") // picocli sets the fields.
public final class LatencyCommand implements Callable<Integer> {
  @Option(names = "--pods", description = "How many are timed, one after another; 40 by default.")
  private int pods = 40;

  @Option(
      names = "--nodes",
      description = "How many nodes there are, with 20 pods each; none by default.")
  private int nodes;

  @Option(
      names = "--churn",
      description = "How many of their pods are replaced each second; 20 by default.")
  private int churn = 20;

  @Mixin private LauncherOptions launcher = new LauncherOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    checkArgument(pods > 0, "--pods must be above 0");
    checkArgument(nodes >= 0 && churn >= 0, "--nodes and --churn must not be negative");
    String groups =
        IntStream.rangeClosed(0, pods)
            .mapToObj(i -> "g" + i + ",16000,65536,1,T4,110,0,10,1,0\n")
            .collect(joining("", Scenario.GROUPS_HEADER + ChurningPods.GROUP, ""));
    launcher.prepare();
    Path logs = Files.createTempDirectory("nodekeel-latency");
    System.err.println("logs are in " + logs);
    try (BenchmarkCluster cluster =
            new BenchmarkCluster(new Scenario(groups, List.of(), nodes), logs);
        ChurningPods others = new ChurningPods(cluster.client(), cluster.registerFirstMachines())) {
      cluster.giveNodekeelAnAccount();
      others.startChurn(churn);
      try (AutoscalerProcess nodekeel =
          NodekeelProcess.start(cluster, "policy: default", launcher, 0)) {
        System.out.printf(
            "%d nodes and %d pods; the first call came %.1f s after the start%n",
            nodes, nodes * ChurningPods.PER_NODE, time(cluster, nodekeel.cloud(), "g0") / 1e3);
        measure(cluster, nodekeel, others);
      }
    }
    return 0;
  }

  private void measure(BenchmarkCluster cluster, AutoscalerProcess nodekeel, ChurningPods others)
      throws IOException, InterruptedException {
    double callsBefore = cluster.callsOfAccount();
    int replacedBefore = others.replaced();
    Duration cpuBefore = nodekeel.child().cpuTime();
    Stopwatch spent = Stopwatch.createStarted();
    List<Long> millis = new ArrayList<>();
    Random pauses = new Random(1);
    for (int i = 1; i <= pods; i++) {
      // Pause at random: pods' ages are in whole seconds, so a fixed rhythm would bias the result.
      Thread.sleep(pauses.nextInt(1_000));
      millis.add(time(cluster, nodekeel.cloud(), "g" + i));
    }
    double seconds = spent.elapsed().toMillis() / 1e3;
    Map<Integer, Double> at = Quantiles.percentiles().indexes(50, 95, 100).compute(millis);
    System.out.printf(
        "%d pods: median %.0f ms, p95 %.0f ms, worst %.0f ms%n",
        pods, at.get(50), at.get(95), at.get(100));
    System.out.printf(
        "over %.0f s: %.1f pods replaced and %.1f API calls a second, %.2f cores; %.0f MiB resident at most%n",
        seconds,
        (others.replaced() - replacedBefore) / seconds,
        (cluster.callsOfAccount() - callsBefore) / seconds,
        nodekeel.child().cpuTime().minus(cpuBefore).toMillis() / 1e3 / seconds,
        nodekeel.child().peakMib());
  }

  private static long time(
      BenchmarkCluster benchmarkCluster, CloudProcessHandle cloud, String group)
      throws IOException, InterruptedException {
    Pod pod =
        Workloads.pod(
            group, group, PodShape.of(Resources.ofMib(1_000, 1_024), GpuRequest.whole(1)));
    pod.getSpec().setNodeSelector(Map.of(NodeLabels.NODE_GROUP, group));
    long createdAt = System.currentTimeMillis();
    benchmarkCluster.client().resource(pod).create();
    Wait.until(
        group + " grows",
        () -> {
          cloud.child().checkAlive();
          return cloud.requestedAt(group).isPresent();
        });
    return cloud.requestedAt(group).orElseThrow() - createdAt;
  }
}
