package io.nodekeel.engine.internal.purchase;

import com.google.common.primitives.ImmutableIntArray;
import com.google.common.primitives.Ints;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.engine.internal.placement.Effort;
import io.nodekeel.engine.internal.placement.Room;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Fills one node of an offer with the pods that are worth the most: a greedy knapsack. */
final class NodeFiller {
  /** Small pods are added several at a time, up to this share of the room that is left. */
  private static final double STRIDE = 0.125;

  enum Resource {
    CPU,
    MEMORY,
    GPU
  }

  private final Offer offer;
  private final Demand demand;
  private final int[] suitableClasses;

  /** How many pods of each class an empty node takes, if there are that many. */
  private final int[] capacity;

  // What a pod of each class takes, for the inner loop. The GPU share is that of all its devices.
  private final double[] cpu;
  private final double[] memory;
  private final double[] gpu;

  private double cost;
  private long work;

  NodeFiller(Offer offer, Demand demand) {
    this.offer = offer;
    this.demand = demand;
    cost = offer.cost();
    cpu = demand.cpu;
    memory = demand.memory;
    capacity = new int[demand.classes()];
    gpu = new double[demand.classes()];
    int[] suitable = new int[demand.classes()];
    int count = 0;
    for (int podClass = 0; podClass < capacity.length; podClass++) {
      PodShape shape = demand.shape(podClass);
      capacity[podClass] = offer.empty().capacityFor(shape, demand.pods(podClass).size());
      if (suits(podClass)) {
        gpu[podClass] = (double) offer.empty().gpuShareOf(shape);
        suitable[count++] = podClass;
      }
    }
    suitableClasses = Arrays.copyOf(suitable, count);
  }

  static double worth(Pattern pattern, double[] values) {
    double worth = 0;
    for (int i = 0; i < pattern.podClasses().length(); i++) {
      worth += values[pattern.podClasses().get(i)];
    }
    return worth;
  }

  Offer offer() {
    return offer;
  }

  Demand demand() {
    return demand;
  }

  boolean suits(int podClass) {
    return capacity[podClass] > 0;
  }

  /** The classes that an empty node takes. The caller must not change them. */
  int[] suitableClasses() {
    return suitableClasses;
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

  /** The cost of the share of a node that one pod of a suitable class takes. */
  double costOfShare(int podClass) {
    double share =
        Math.max(
            Math.max(shareOfNode(podClass, Resource.CPU), shareOfNode(podClass, Resource.MEMORY)),
            Math.max(shareOfNode(podClass, Resource.GPU), 1.0 / offer.empty().podSlots()));
    return cost * share;
  }

  /** How much of an empty node's resource one pod of the class takes. */
  double shareOfNode(int podClass, Resource resource) {
    Room empty = offer.empty();
    return switch (resource) {
      case CPU -> cpu[podClass] / (double) Math.max(1, empty.cpuMillis());
      case MEMORY -> memory[podClass] / (double) Math.max(1, empty.memoryBytes());
      case GPU -> gpu[podClass] / (double) Math.max(1, empty.freeGpuShare());
    };
  }

  /** The number of fit checks made so far. */
  long work() {
    return work;
  }

  /**
   * The best filling found; null if no pod that is left suits the offer.
   *
   * @param left the pods of each class that still need a node; borrowed, and restored on return
   * @param among the suitable classes that are considered
   */
  @Nullable Pattern fillBest(double[] values, int[] left, int[] among) {
    Pattern byDensity = fill(values, values, left, ImmutableIntArray.of(), among);
    if (byDensity == null || among.length == 1) {
      return byDensity;
    }
    // Density alone fills a node with small pods and leaves the awkward large ones to the end.
    Pattern seeded =
        fill(values, values, left, ImmutableIntArray.of(mostValuable(values, left, among)), among);
    return seeded != null && worth(seeded, values) >= worth(byDensity, values) ? seeded : byDensity;
  }

  /**
   * Adds the pod with the highest score for its size until none fits. At each step it also looks at
   * ending with the most valuable pod instead, which is often the better last one.
   *
   * @param first the classes to begin with; those that are not left or do not fit are passed over
   */
  @Nullable Pattern fill(double[] values, double[] scores, int[] left, ImmutableIntArray first) {
    return fill(values, scores, left, first, suitableClasses);
  }

  private @Nullable Pattern fill(
      double[] values, double[] scores, int[] left, ImmutableIntArray first, int[] among) {
    Effort.heedInterrupt();
    int[] active = among.clone();
    int activeCount = active.length;
    int[] chosen = new int[first.length() + 8];
    int count = 0;
    Room room = offer.empty();
    double value = 0;
    LastPod best = null;
    for (int i = 0; i < first.length(); i++) {
      int podClass = first.get(i);
      if (left[podClass] > 0
          && mayOpen(podClass, count == 0 && offer.gpuPodsOnly())
          && room.hasRoomFor(demand.shape(podClass))) {
        chosen[count++] = podClass;
        left[podClass]--;
        value += values[podClass];
        room = room.take(demand.shape(podClass));
      }
    }
    work += 8L * first.length();
    while (true) {
      work += activeCount + 16;
      activeCount = keepFitting(active, activeCount, left, room);
      Choices choices =
          pick(active, activeCount, values, scores, room, count == 0 && offer.gpuPodsOnly());
      if (choices.densest() < 0) {
        break;
      }
      if (best == null || value + values[choices.highestValued()] > best.value()) {
        best = new LastPod(count, choices.highestValued(), value + values[choices.highestValued()]);
      }
      int next = choices.densest();
      chosen = Ints.ensureCapacity(chosen, count + choices.run(), count);
      for (int i = 0;
          i < choices.run() && left[next] > 0 && (i == 0 || room.hasRoomFor(demand.shape(next)));
          i++) {
        chosen[count++] = next;
        left[next]--;
        value += values[next];
        room = room.take(demand.shape(next));
      }
    }
    for (int i = 0; i < count; i++) {
      left[chosen[i]]++;
    }
    if (best != null && best.value() > value) {
      count = best.after() + 1;
      chosen[best.after()] = best.podClass();
    }
    return count == 0
        ? null
        : new Pattern(this, ImmutableIntArray.copyOf(Arrays.copyOf(chosen, count)));
  }

  /** Whether a filling may begin with the class. */
  boolean mayBeginWith(int podClass) {
    return suits(podClass) && mayOpen(podClass, offer.gpuPodsOnly());
  }

  /** {@code run} is how many of the densest to add before looking again. */
  private record Choices(int densest, int run, int highestValued) {}

  private record LastPod(int after, int podClass, double value) {}

  /** Drops the classes of which no pod is left, or that fail a quick test of room. */
  private int keepFitting(int[] active, int count, int[] left, Room room) {
    double freeCpu = (double) room.cpuMillis();
    double freeMemory = (double) room.memoryBytes();
    double freeGpu = (double) room.largestGpuRequest();
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int podClass = active[i];
      if (left[podClass] > 0
          && cpu[podClass] <= freeCpu
          && memory[podClass] <= freeMemory
          && gpu[podClass] <= freeGpu) {
        active[kept++] = podClass;
      }
    }
    return kept;
  }

  /** Bulk is how much of the remaining room a pod takes; what runs out first weighs the most. */
  private Choices pick(
      int[] active, int count, double[] values, double[] scores, Room room, boolean gpuPodsOnly) {
    double perCpu = 1.0 / Math.max(1, room.cpuMillis());
    double perMemory = 1.0 / Math.max(1, room.memoryBytes());
    double perGpu = 1.0 / Math.max(1, room.freeGpuShare());
    double slot = 1.0 / Math.max(1, room.podSlots());
    int densest = -1;
    int highestValued = -1;
    double highest = -1;
    double itsSquaredBulk = 1;
    for (int i = 0; i < count; i++) {
      int podClass = active[i];
      double squaredBulk =
          square(cpu[podClass] * perCpu)
              + square(memory[podClass] * perMemory)
              + square(gpu[podClass] * perGpu)
              + square(slot);
      boolean denser = square(scores[podClass]) > highest * squaredBulk;
      boolean higherValued = highestValued < 0 || values[podClass] > values[highestValued];
      if ((denser || higherValued)
          && mayOpen(podClass, gpuPodsOnly)
          && room.hasRoomFor(demand.shape(podClass))) {
        highestValued = higherValued ? podClass : highestValued;
        if (denser) {
          densest = podClass;
          itsSquaredBulk = squaredBulk;
          highest = square(scores[podClass]) / squaredBulk;
        }
      }
    }
    return new Choices(
        densest,
        Ints.constrainToRange((int) (STRIDE / Math.sqrt(itsSquaredBulk)), 1, 1000),
        highestValued);
  }

  private int mostValuable(double[] values, int[] left, int[] among) {
    int best = -1;
    for (int podClass : among) {
      if (left[podClass] > 0
          && mayBeginWith(podClass)
          && (best < 0 || values[podClass] > values[best])) {
        best = podClass;
      }
    }
    return best;
  }

  private boolean mayOpen(int podClass, boolean gpuPodsOnly) {
    return !gpuPodsOnly || gpu[podClass] > 0 || offer.mayBeBoughtFor(demand.shape(podClass));
  }

  private static double square(double value) {
    return value * value;
  }
}
