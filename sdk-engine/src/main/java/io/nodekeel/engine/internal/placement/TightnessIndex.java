package io.nodekeel.engine.internal.placement;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.PodShape;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The open bins that either exist or do not, in the order in which a bin-packing scheduler tries
 * them for a pod without GPUs or with whole ones. The first that takes the pod is then the
 * tightest.
 */
final class TightnessIndex {
  private static final long HAS_GPUS = 1L << 62;

  private final List<Bin> bins;
  private final boolean ofExisting;
  private @Nullable BinTree byCpu;
  private @Nullable BinTree byGpu;

  /** {@code bins} is the fleet's own list, of which it takes those that exist or the others. */
  TightnessIndex(List<Bin> bins, boolean ofExisting) {
    this.bins = bins;
    this.ofExisting = ofExisting;
  }

  static boolean serves(PodShape shape) {
    return shape.gpus().devices() == 0 || shape.gpus().shareOf(0) == GpuRequest.WHOLE;
  }

  /** Call it after the bin's room or state has changed, and {@link #remove} before. */
  void add(Bin bin) {
    if (byCpu != null && hasSlot(bin)) {
      byCpu.add(bin);
    }
    if (byGpu != null && hasFreeGpu(bin)) {
      byGpu.add(bin);
    }
  }

  void remove(Bin bin) {
    if (byCpu != null && hasSlot(bin)) {
      byCpu.remove(bin);
    }
    if (byGpu != null && hasFreeGpu(bin)) {
      byGpu.remove(bin);
    }
  }

  /** The tightest bin that has the pod's CPU, memory and GPUs free and passes the test. */
  @Nullable Bin first(PodShape shape, Predicate<Bin> test) {
    long gpuShare = (long) shape.gpus().devices() * GpuRequest.WHOLE;
    return (gpuShare == 0 ? byCpu() : byGpu())
        .first(
            new BinTree.Wanted(
                shape.requests().cpuMillis(), shape.requests().memoryBytes(), gpuShare),
            test);
  }

  private BinTree byCpu() {
    if (byCpu == null) {
      byCpu =
          new BinTree(
              room ->
                  Math.min(room.cpuMillis(), HAS_GPUS - 1)
                      + (room.shape().gpus() > 0 ? HAS_GPUS : 0));
      bins.stream().filter(this::hasSlot).forEach(byCpu::add);
    }
    return byCpu;
  }

  private BinTree byGpu() {
    if (byGpu == null) {
      byGpu = new BinTree(Room::freeGpuShare);
      bins.stream().filter(this::hasFreeGpu).forEach(byGpu::add);
    }
    return byGpu;
  }

  private boolean hasSlot(Bin bin) {
    return bin.open && bin.exists() == ofExisting && bin.room.podSlots() > 0;
  }

  private boolean hasFreeGpu(Bin bin) {
    return hasSlot(bin) && bin.room.freeGpuShare() >= GpuRequest.WHOLE;
  }
}
