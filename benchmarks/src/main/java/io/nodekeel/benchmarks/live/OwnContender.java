package io.nodekeel.benchmarks.live;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/** Nodekeel, which shares its process with the simulated cloud. */
record OwnContender(Cloud cloud) implements Contender {
  private static final String REMOVE_AT_ONCE =
      """
      group-defaults.unneeded-time: 0s
      group-defaults.disruption-budget: 100%
      """;

  /** {@code rehearsals} is how often it plans, without acting, before it starts. */
  static OwnContender start(Arena arena, String policy, List<String> javaOptions, int rehearsals)
      throws IOException {
    Files.writeString(
        arena.directory().resolve(CloudProcess.SETTINGS_FILE),
        "policy: " + policy + "\n" + (arena.scenario().shrinks() ? REMOVE_AT_ONCE : ""));
    return new OwnContender(
        arena.startCloud(
            javaOptions, List.of(arena.kubeconfig().toString(), Integer.toString(rehearsals))));
  }

  @Override
  public Child child() {
    return cloud.child();
  }

  @Override
  public List<Pass> passes() {
    return cloud.passes();
  }

  @Override
  public void close() {
    cloud.close();
  }
}
