package io.nodekeel.engine.internal.purchase;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** One round of packing: buys the node with the most value per cost until no pod is left. */
final class GreedyPacking {
  /** Differences below this are rounding, and the earlier, smaller node wins. */
  private static final double TIE = 1 + 1e-9;

  private record Candidate(Pattern pattern, double valuePerCost) {}

  private final double[] values;
  private final ToDoubleFunction<NodeFiller> cost;
  private final PartialPacking packing;

  // Patterns only lose value as pods run out, so a stale one is an upper bound and is recomputed
  // only when it ranks first.
  private final Map<NodeFiller, Candidate> candidates = new LinkedHashMap<>();

  private GreedyPacking(PartialPacking start, double[] values, ToDoubleFunction<NodeFiller> cost) {
    this.values = values;
    this.cost = cost;
    packing = start.copy();
  }

  /** Completes a packing, which is left as it is. */
  static Packing run(PartialPacking start, Collection<List<NodeFiller>> tiers, double[] values) {
    return run(start, tiers, values, NodeFiller::cost);
  }

  static Packing run(
      PartialPacking start,
      Collection<List<NodeFiller>> tiers,
      double[] values,
      ToDoubleFunction<NodeFiller> cost) {
    GreedyPacking round = new GreedyPacking(start, values, cost);
    tiers.forEach(round::useUp);
    return round.packing.finish();
  }

  private void useUp(List<NodeFiller> tier) {
    tier.forEach(this::refill);
    while (!candidates.isEmpty()) {
      Pattern best = mostValuePerCost().pattern();
      if (packing.add(best, Integer.MAX_VALUE) == 0) {
        refill(best.filler());
      }
    }
  }

  private void refill(NodeFiller filler) {
    Pattern pattern =
        packing.nodesAllowed(filler) == 0 ? null : filler.fillBest(values, packing.left);
    if (pattern == null) {
      candidates.remove(filler);
    } else {
      candidates.put(
          filler,
          new Candidate(pattern, NodeFiller.worth(pattern, values) / cost.applyAsDouble(filler)));
    }
  }

  private Candidate mostValuePerCost() {
    Candidate best = candidates.values().iterator().next();
    for (Candidate other : candidates.values()) {
      if (other.valuePerCost() > best.valuePerCost() * TIE) {
        best = other;
      }
    }
    return best;
  }
}
