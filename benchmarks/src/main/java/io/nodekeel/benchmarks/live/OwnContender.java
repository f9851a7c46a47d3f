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

  static OwnContender start(Arena arena, String policy) throws IOException {
    Files.writeString(
        arena.directory().resolve(CloudProcess.SETTINGS_FILE),
        "policy: " + policy + "\n" + (arena.scenario().shrinks() ? REMOVE_AT_ONCE : ""));
    return new OwnContender(arena.startCloud(List.of(arena.kubeconfig().toString())));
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
