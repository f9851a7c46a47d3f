package io.nodekeel.nebius.emulator;

import io.nodekeel.api.cluster.Resources;
import io.nodekeel.nebius.internal.wire.compute.PresetResources;

/**
 * What a node reports as allocatable: Nebius's documented reservations, taken from its capacity.
 */
final class Kubelet {
  /** Pairs of GiB and the percentage of them that a GPU node reserves. */
  private static final int[][] TIERS = {
    {4, 25}, {4, 20}, {8, 10}, {112, 6}, {Integer.MAX_VALUE, 2}
  };

  private Kubelet() {}

  static Resources allocatable(PresetResources hardware) {
    // The line through two recorded nodes, of 64 and 96 GiB.
    long capacityKib =
        65_843_252 + (hardware.getMemoryGibibytes() - 64) * (98_873_384L - 65_843_252) / 32;
    long reservedMib =
        hardware.getGpuCount() == 0 ? 512 : reservedOnGpuNode(hardware.getMemoryGibibytes());
    long evictionMib = 100;
    return Resources.of(
        Math.max(0, hardware.getVcpuCount() * 1000L - 100),
        Math.max(0, capacityKib - (reservedMib + evictionMib) * 1024) * 1024);
  }

  private static long reservedOnGpuNode(int gib) {
    double mib = 100;
    int left = gib;
    for (int[] tier : TIERS) {
      int part = Math.min(left, tier[0]);
      mib += part * 10.24 * tier[1];
      left -= part;
    }
    return (long) Math.ceil(mib);
  }
}
