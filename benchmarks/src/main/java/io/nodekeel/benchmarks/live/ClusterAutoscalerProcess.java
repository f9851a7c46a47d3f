package io.nodekeel.benchmarks.live;

import com.google.common.collect.ImmutableList;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A stock Cluster Autoscaler, which reaches the simulated cloud through the bridge. */
final class ClusterAutoscalerProcess implements AutoscalerProcess {
  private static final ImmutableList<String> REMOVE_AT_ONCE =
      ImmutableList.of(
          "--scale-down-unneeded-time=0s",
          "--scale-down-delay-after-add=0s",
          "--max-scale-down-parallelism=1000",
          "--max-drain-parallelism=1000");

  private final HttpClient http = HttpClient.newHttpClient();
  private final List<LoopIteration> passes = new ArrayList<>();
  private final CloudProcessHandle cloud;
  private final ChildProcess child;
  private final URI metrics;
  private double loops;
  private double loopSeconds;
  private double drainSeconds;

  ClusterAutoscalerProcess(BenchmarkCluster benchmarkCluster, Path binary, List<String> flags)
      throws IOException, InterruptedException {
    cloud =
        benchmarkCluster.startCloud(
            new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                BridgeProcess.class.getName(),
                Integer.toString(benchmarkCluster.scenario().nodes())));
    try {
      Wait.until(
          "the bridge listens",
          () -> {
            cloud.child().checkAlive();
            return cloud.port().isPresent();
          });
      Path cloudConfig =
          Files.writeString(
              benchmarkCluster.directory().resolve("cloud-config.yaml"),
              "address: 127.0.0.1:" + cloud.port().orElseThrow() + "\n");
      String address = "127.0.0.1:" + freePort();
      metrics = URI.create("http://" + address + "/metrics");

      List<String> command = new ArrayList<>(List.of(binary.toAbsolutePath().toString()));
      command.addAll(List.of("--kube-client-qps=5000", "--kube-client-burst=5000"));
      command.addAll(benchmarkCluster.scenario().shrinks() ? REMOVE_AT_ONCE : List.of());
      command.addAll(flags);
      // These come last so that no other flag can point it at a real cloud or cluster.
      command.add("--cloud-provider=externalgrpc");
      command.add("--cloud-config=" + cloudConfig);
      command.add("--kubeconfig=" + benchmarkCluster.kubeconfig());
      command.add("--address=" + address);
      child =
          ChildProcess.start(
              new ProcessBuilder(command).redirectOutput(ProcessBuilder.Redirect.DISCARD),
              benchmarkCluster.directory().resolve("cluster-autoscaler.log"));
    } catch (IOException | InterruptedException | RuntimeException e) {
      cloud.close();
      throw e;
    }
  }

  @Override
  public CloudProcessHandle cloud() {
    return cloud;
  }

  @Override
  public ChildProcess child() {
    return child;
  }

  /**
   * From its own timer of whole loops, less its timer for tainting nodes: it waits for those API
   * calls within the loop, and Nodekeel does not. Loops that end between two samples count as one.
   */
  @Override
  public List<LoopIteration> passes() throws IOException, InterruptedException {
    String text;
    try {
      text =
          http.send(HttpRequest.newBuilder(metrics).build(), HttpResponse.BodyHandlers.ofString())
              .body();
    } catch (ConnectException notListeningYet) {
      return List.copyOf(passes);
    }
    if (timer(text, "count", "main") > loops) {
      double whole = (timer(text, "sum", "main") - loopSeconds) * 1000;
      double draining = (timer(text, "sum", "scaleDown") - drainSeconds) * 1000;
      passes.add(
          new LoopIteration(
              System.currentTimeMillis() - (long) whole - Wait.STEP_MILLIS, whole - draining));
      loops = timer(text, "count", "main");
      loopSeconds = timer(text, "sum", "main");
      drainSeconds = timer(text, "sum", "scaleDown");
    }
    return List.copyOf(passes);
  }

  @Override
  public void close() {
    child.close();
    cloud.close();
  }

  private static double timer(String metrics, String part, String function) {
    String name =
        "cluster_autoscaler_function_duration_seconds_%s{function=\"%s\"} "
            .formatted(part, function);
    return metrics
        .lines()
        .filter(line -> line.startsWith(name))
        .mapToDouble(line -> Double.parseDouble(line.substring(name.length())))
        .sum();
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
