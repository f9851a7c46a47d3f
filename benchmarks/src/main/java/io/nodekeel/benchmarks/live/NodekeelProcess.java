package io.nodekeel.benchmarks.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** {@code nodekeel run}, which shares its process with the simulated cloud. */
record NodekeelProcess(CloudProcessHandle cloud) implements AutoscalerProcess {
  static final String KUBECONFIG_FILE = "kubeconfig";
  static final String ENGINE_SETTINGS_FILE = "engine.yaml";

  private static final String LOG_PASSES =
      "-Dorg.slf4j.simpleLogger.log.io.nodekeel.engine.internal.runtime.Loop=debug";
  private static final Pattern PASS = Pattern.compile("The pass at (\\S+) took (PT\\S+S)");

  private static final String REMOVE_AT_ONCE =
      """
      group-defaults.unneeded-time: 0s
      group-defaults.disruption-budget: 100%
      """;

  /** {@code warmUpPlans} is how often it plans, without acting, before it starts. */
  static NodekeelProcess start(
      BenchmarkCluster cluster, String setting, LauncherOptions launcher, int warmUpPlans)
      throws IOException {
    Path directory = cluster.directory();
    String engine = setting + "\n" + (cluster.scenario().shrinks() ? REMOVE_AT_ONCE : "");
    Files.writeString(directory.resolve(ENGINE_SETTINGS_FILE), engine);
    Files.writeString(
        directory.resolve("nodekeel.yaml"),
        engine
            + """
            http.address: 127.0.0.1:0
            provider: {name: benchmark, machines: %d, warm-up-plans: %d}
            """
                .formatted(cluster.scenario().nodes(), warmUpPlans));
    return new NodekeelProcess(
        cluster.startCloud(
            launcher.command(
                LOG_PASSES, "run", "--config", "nodekeel.yaml", "--kubeconfig", KUBECONFIG_FILE)));
  }

  @Override
  public ChildProcess child() {
    return cloud.child();
  }

  /** Each is timed from the first to the last thing that the loop does for it. */
  @Override
  public List<LoopIteration> passes() throws IOException {
    return PASS.matcher(new String(Files.readAllBytes(child().log()), UTF_8))
        .results()
        .map(NodekeelProcess::pass)
        .toList();
  }

  @Override
  public void close() {
    cloud.close();
  }

  private static LoopIteration pass(MatchResult line) {
    return new LoopIteration(
        Instant.parse(line.group(1)).toEpochMilli(), Duration.parse(line.group(2)).toNanos() / 1e6);
  }
}
