package io.nodekeel.engine.internal.placement;

import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.PodShape;
import java.util.List;
import java.util.TreeMap;

/**
 * The open nodes that exist, in the order in which a bin-packing scheduler tries them for a pod
 * without GPUs or with whole ones. The first that takes the pod is then the tightest.
 */
final class TightnessIndex {
  /** A key is what is free, then the bin's position, in one number. */
  private static final int POSITION_BITS = 22;

  private static final long MOST_FREE = (1L << (62 - POSITION_BITS)) - 1;
  private static final long HAS_GPUS = 1L << 62;

  /** Fine enough to tell apart any two shares that a scheduler would. */
  private static final int SHARE_GRAIN = 1000;

  private final TreeMap<Long, Bin> byCpu = new TreeMap<>();
  private final TreeMap<Long, Bin> byGpu = new TreeMap<>();

  TightnessIndex(List<Bin> existing) {
    existing.forEach(this::add);
  }

  static boolean serves(PodShape shape) {
    return shape.gpus().devices() == 0 || shape.gpus().shareOf(0) == GpuRequest.WHOLE;
  }

  /** Call it after the bin's room or state has changed, and {@link #remove} before. */
  void add(Bin bin) {
    if (bin.open && bin.exists()) {
      byCpu.put(cpuKey(bin), bin);
      if (bin.room.freeGpuShare() >= GpuRequest.WHOLE) {
        byGpu.put(key(bin.room.freeGpuShare() / SHARE_GRAIN, bin.position), bin);
      }
    }
  }

  void remove(Bin bin) {
    if (bin.open && bin.exists()) {
      byCpu.remove(cpuKey(bin));
      if (bin.room.freeGpuShare() >= GpuRequest.WHOLE) {
        byGpu.remove(key(bin.room.freeGpuShare() / SHARE_GRAIN, bin.position));
      }
    }
  }

  /** The bins with enough of the resource that decides, the tightest first. */
  Iterable<Bin> inOrderFor(PodShape shape) {
    if (shape.gpus().devices() > 0) {
      return byGpu
          .tailMap(key((long) shape.gpus().devices() * GpuRequest.WHOLE / SHARE_GRAIN, 0))
          .values();
    }
    long least = key(shape.requests().cpuMillis(), 0);
    return Iterables.concat(
        byCpu.subMap(least, HAS_GPUS).values(), byCpu.tailMap(HAS_GPUS | least).values());
  }

  private static long cpuKey(Bin bin) {
    return key(bin.room.cpuMillis(), bin.position) | (bin.room.shape().gpus() > 0 ? HAS_GPUS : 0);
  }

  private static long key(long free, int position) {
    return Math.min(free, MOST_FREE) << POSITION_BITS | position;
  }
}
