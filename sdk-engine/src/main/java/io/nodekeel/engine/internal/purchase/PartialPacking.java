package io.nodekeel.engine.internal.purchase;

import io.nodekeel.engine.internal.placement.GrowthLimits;
import java.util.ArrayList;
import java.util.List;

/**
 * A packing in the making: the nodes chosen so far, and the pods and growth limits that they leave.
 */
final class PartialPacking {
  final int[] left;
  private final GrowthLimits growthLimits;
  private final List<Packing.Lot> lots = new ArrayList<>();

  PartialPacking(int[] counts, GrowthLimits growthLimits) {
    left = counts.clone();
    this.growthLimits = growthLimits.copy();
  }

  PartialPacking copy() {
    PartialPacking copy = new PartialPacking(left, growthLimits);
    copy.lots.addAll(lots);
    return copy;
  }

  int nodesAllowed(NodeFiller filler) {
    return growthLimits.remaining(filler.offer().group());
  }

  /**
   * Adds up to {@code most} nodes of the pattern, as far as pods and limits go, and says how many.
   */
  int add(Pattern pattern, int most) {
    int nodes =
        Math.min(most, Math.min(pattern.timesAvailable(left), nodesAllowed(pattern.filler())));
    if (nodes > 0) {
      add(new Packing.Lot(pattern.filler().offer(), nodes, pattern.podClasses()));
    }
    return nodes;
  }

  void add(Packing.Lot lot) {
    lot.podClasses().forEach(podClass -> left[podClass] -= lot.nodes());
    growthLimits.spend(lot.offer().group(), lot.nodes());
    lots.add(lot);
  }

  Packing finish() {
    return new Packing(lots, left.clone(), 0);
  }
}
