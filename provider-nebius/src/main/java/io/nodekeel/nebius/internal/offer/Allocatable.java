package io.nodekeel.nebius.internal.offer;

import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.nebius.internal.wire.compute.PresetResources;
import io.nodekeel.nebius.internal.wire.mk8s.DiskSpec;
import java.math.RoundingMode;

/**
 * What a node leaves to pods. The reservations are those that Nebius documents. The capacities are
 * fitted to recorded nodes, and err low.
 */
final class Allocatable {
  private static final long MIB = 1L << 20;
  private static final long GIB = 1L << 30;
  private static final long RESERVED_CPU_MILLIS = 100;
  private static final long RESERVED_MIB_ON_CPU_NODE = 512;
  private static final long EVICTION_MIB = 100;

  /** What the kernel keeps, besides 64 bytes for each page of 4 KiB. */
  private static final long KERNEL_BYTES = 217_048L << 10;

  /** What the disk's other partitions take. */
  private static final long PARTITION_BYTES = 1100 * MIB;

  /** The share of its partition that the file system offers. */
  private static final double FILE_SYSTEM_SHARE = 0.9686;

  /** The kubelet evicts pods when a tenth of the file system is left. */
  private static final double USABLE_DISK_SHARE = 0.9;

  private Allocatable() {}

  static Resources of(PresetResources hardware, DiskSpec disk) {
    long gib = hardware.getMemoryGibibytes();
    long memory = gib * GIB / 64 * 63 - KERNEL_BYTES;
    long reservedMib =
        hardware.getGpuCount() > 0 ? reservedMibOnGpuNode(gib) : RESERVED_MIB_ON_CPU_NODE;
    double fileSystem = (bytes(disk) - PARTITION_BYTES) * FILE_SYSTEM_SHARE;
    return Resources.of(
            Math.max(0, hardware.getVcpuCount() * 1000L - RESERVED_CPU_MILLIS),
            Math.max(0, memory - (reservedMib + EVICTION_MIB) * MIB))
        .with("ephemeral-storage", Math.max(0, (long) (fileSystem * USABLE_DISK_SHARE) - GIB));
  }

  static long bytes(DiskSpec disk) {
    return switch (disk.getSizeCase()) {
      case SIZE_BYTES -> disk.getSizeBytes();
      case SIZE_KIBIBYTES -> disk.getSizeKibibytes() << 10;
      case SIZE_MEBIBYTES -> disk.getSizeMebibytes() << 20;
      case SIZE_GIBIBYTES -> disk.getSizeGibibytes() << 30;
      case SIZE_NOT_SET -> 0;
    };
  }

  private static long reservedMibOnGpuNode(long gib) {
    long hundredthsOfGib =
        25 * partOf(gib, 0, 4)
            + 20 * partOf(gib, 4, 8)
            + 10 * partOf(gib, 8, 16)
            + 6 * partOf(gib, 16, 128)
            + 2 * Math.max(0, gib - 128);
    return LongMath.divide(hundredthsOfGib * 1024, 100, RoundingMode.CEILING) + 100;
  }

  private static long partOf(long gib, long from, long to) {
    return Longs.constrainToRange(gib, from, to) - from;
  }
}
