package io.nodekeel.engine.internal.purchase;

import com.google.common.primitives.ImmutableIntArray;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.engine.internal.placement.Room;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Fills one node of an offer with the pods that are worth the most: a greedy knapsack. */
final class NodeFiller {
  /** The contents of one node, by class and in order, and their worth per unit of its cost. */
  record Filling(ImmutableIntArray podClasses, double valuePerCost) {}

  private final Offer offer;
  private final Demand demand;
  private final int[] suitableClasses;

  /** How many pods of each class an empty node takes, if there are that many. */
  private final int[] capacity;

  private double cost;
  private long work;

  NodeFiller(Offer offer, Demand demand) {
    this.offer = offer;
    this.demand = demand;
    cost = offer.cost();
    capacity =
        IntStream.range(0, demand.classes())
            .map(
                podClass ->
                    offer.empty().capacityFor(demand.shape(podClass), demand.pods(podClass).size()))
            .toArray();
    suitableClasses = IntStream.range(0, demand.classes()).filter(this::suits).toArray();
  }

  Offer offer() {
    return offer;
  }

  boolean suits(int podClass) {
    return capacity[podClass] > 0;
  }

  boolean suitsAny() {
    return suitableClasses.length > 0;
  }

  /** The offer's cost with its surcharges. */
  double cost() {
    return cost;
  }

  void surcharge(double factor) {
    cost *= factor;
  }

  /** The cost per pod of nodes filled with this class alone; infinite if it does not fit. */
  double costAlone(int podClass) {
    return cost / capacity[podClass];
  }

  /** The number of fit checks made so far. */
  long work() {
    return work;
  }

  /**
   * The best filling found; null if no pod that is left suits the offer.
   *
   * @param left the pods of each class that still need a node; borrowed, and restored on return
   */
  @Nullable Filling fill(double[] values, int[] left) {
    Filling byDensity = fill(values, left, /* mostValuableFirst= */ false);
    if (byDensity == null || suitableClasses.length == 1) {
      return byDensity;
    }
    // Density alone fills a node with small pods and leaves the awkward large ones to the end.
    Filling seeded = fill(values, left, /* mostValuableFirst= */ true);
    return seeded != null && seeded.valuePerCost() >= byDensity.valuePerCost() ? seeded : byDensity;
  }

  private @Nullable Filling fill(double[] values, int[] left, boolean mostValuableFirst) {
    int[] active = suitableClasses.clone();
    int activeCount = active.length;
    ImmutableIntArray.Builder chosen = ImmutableIntArray.builder();
    Room room = offer.empty();
    double value = 0;
    for (boolean first = true; activeCount > 0; first = false) {
      work += activeCount;
      int best = -1;
      double bestScore = -1;
      int kept = 0;
      for (int i = 0; i < activeCount; i++) {
        int podClass = active[i];
        PodShape shape = demand.shape(podClass);
        if (left[podClass] == 0 || !room.hasRoomFor(shape)) {
          continue;
        }
        active[kept++] = podClass;
        boolean eligible = !first || !offer.gpuPodsOnly() || shape.gpus().devices() > 0;
        double score =
            first && mostValuableFirst ? values[podClass] : values[podClass] / bulk(shape, room);
        if (eligible && score > bestScore) {
          best = podClass;
          bestScore = score;
        }
      }
      activeCount = kept;
      if (best < 0) {
        break;
      }
      chosen.add(best);
      left[best]--;
      value += values[best];
      room = room.take(demand.shape(best));
    }
    ImmutableIntArray podClasses = chosen.build();
    podClasses.forEach(podClass -> left[podClass]++);
    return podClasses.isEmpty() ? null : new Filling(podClasses, value / cost);
  }

  /** How much of the remaining room the pod takes; what runs out first weighs the most. */
  private static double bulk(PodShape shape, Room room) {
    double cpu = share((double) shape.requests().cpuMillis(), room.cpuMillis());
    double memory = share((double) shape.requests().memoryBytes(), room.memoryBytes());
    GpuRequest gpus = shape.gpus();
    double gpu =
        share(
            (double) gpus.devices() * gpus.shareOf(room.shape().gpuMemoryMib()),
            room.freeGpuShare());
    double slot = share(1, room.podSlots());
    return Math.sqrt(cpu * cpu + memory * memory + gpu * gpu + slot * slot);
  }

  private static double share(double wanted, long free) {
    return wanted == 0 ? 0 : wanted / (double) free;
  }
}
