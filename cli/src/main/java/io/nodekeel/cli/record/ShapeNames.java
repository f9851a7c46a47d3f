package io.nodekeel.cli.record;

import io.nodekeel.api.cluster.NodeShape;

/** Names the group of a node that nothing else puts in one. */
public final class ShapeNames {
  private ShapeNames() {}

  /** Such as {@code 8xH100-96c-1000g}. */
  public static String of(NodeShape node) {
    return (node.gpus() == 0
            ? "cpu"
            : node.gpus() + "x" + GpuModels.of(node.labels()).orElse("gpu"))
        + ("-" + Math.round(node.allocatable().cpuMillis() / 1000.0) + "c")
        + ("-" + Math.round(node.allocatable().memoryBytes() / (double) (1 << 30)) + "g");
  }
}
