package io.nodekeel.benchmarks.live;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/** Nodekeel, which shares its process with the simulated cloud. */
record NodekeelProcess(CloudProcessHandle cloud) implements AutoscalerProcess {
  private static final String REMOVE_AT_ONCE =
      """
      group-defaults.unneeded-time: 0s
      group-defaults.disruption-budget: 100%
      """;

  /** {@code warmUpPlans} is how often it plans, without acting, before it starts. */
  static NodekeelProcess start(
      BenchmarkCluster benchmarkCluster, String setting, List<String> javaOptions, int warmUpPlans)
      throws IOException {
    Files.writeString(
        benchmarkCluster.directory().resolve(CloudProcess.SETTINGS_FILE),
        setting + "\n" + (benchmarkCluster.scenario().shrinks() ? REMOVE_AT_ONCE : ""));
    return new NodekeelProcess(
        benchmarkCluster.startCloud(
            javaOptions,
            List.of(benchmarkCluster.kubeconfig().toString(), Integer.toString(warmUpPlans))));
  }

  @Override
  public ChildProcess child() {
    return cloud.child();
  }

  @Override
  public List<LoopIteration> passes() {
    return cloud.passes();
  }

  @Override
  public void close() {
    cloud.close();
  }
}
