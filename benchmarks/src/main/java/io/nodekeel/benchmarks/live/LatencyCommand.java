package io.nodekeel.benchmarks.live;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import com.google.common.math.Quantiles;
import io.fabric8.kubernetes.api.model.Pod;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.engine.Policies;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Times a running Nodekeel, with default settings, from the request that creates a pod to the cloud
 * call for it. That includes the scheduler's verdict. Each pod needs a group of its own.
 */
@Command(
    name = "latency",
    description = "Times from a new pod to the cloud call; the limit is 2 s at p95.")
@SuppressWarnings("FieldCanBeFinal") // picocli sets the fields.
public final class LatencyCommand implements Callable<Integer> {
  @Option(names = "--pods", description = "How many are timed, one after another; 40 by default.")
  private int pods = 40;

  @Override
  public Integer call() throws IOException, InterruptedException {
    checkArgument(pods > 0, "--pods must be above 0");
    String groups =
        IntStream.rangeClosed(0, pods)
            .mapToObj(i -> "g" + i + ",16000,65536,1,T4,110,0,10,1,0\n")
            .collect(joining("", Scenario.GROUPS_HEADER, ""));
    List<Long> millis = new ArrayList<>();
    try (BenchmarkCluster benchmarkCluster =
            new BenchmarkCluster(
                new Scenario(groups, List.of(), 0), Files.createTempDirectory("nodekeel-latency"));
        AutoscalerProcess nodekeel =
            NodekeelProcess.start(benchmarkCluster, Policies.DEFAULT, List.of(), 0)) {
      // The first pod is not measured; it only shows that the autoscaler has started.
      time(benchmarkCluster, nodekeel.cloud(), "g0");
      Random pauses = new Random(1);
      for (int i = 1; i <= pods; i++) {
        // Pause at random: pods' ages are in whole seconds, so a fixed rhythm would bias the
        // result.
        Thread.sleep(pauses.nextInt(1_000));
        millis.add(time(benchmarkCluster, nodekeel.cloud(), "g" + i));
      }
    }
    Map<Integer, Double> at = Quantiles.percentiles().indexes(50, 95, 100).compute(millis);
    System.out.printf(
        "%d pods: median %.0f ms, p95 %.0f ms, worst %.0f ms%n",
        pods, at.get(50), at.get(95), at.get(100));
    return 0;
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
