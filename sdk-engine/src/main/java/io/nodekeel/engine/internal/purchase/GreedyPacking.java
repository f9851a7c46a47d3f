package io.nodekeel.engine.internal.purchase;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** One round of packing: buys the node with the most value per cost until no pod is left. */
final class GreedyPacking {
  /** Differences below this are rounding, and the earlier, smaller node wins. */
  private static final double TIE = 1 + 1e-9;

  /** For a diverse demand: how many classes one filling chooses from. */
  private static final int WINDOW = 300;

  /** For a diverse demand: how many offers are filled anew before the best of them is bought. */
  private static final int MOST_REFILLS = 8;

  private record Candidate(Pattern pattern, double valuePerCost) {}

  private final double[] values;
  private final ToDoubleFunction<NodeFiller> cost;
  private final PartialPacking packing;
  private final Map<NodeFiller, ClassWindow> windows = new HashMap<>();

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
    List<Candidate> fresh = new ArrayList<>();
    while (!candidates.isEmpty()) {
      Pattern best =
          mostValuePerCost(fresh.size() == MOST_REFILLS ? fresh : candidates.values()).pattern();
      if (packing.add(best, Integer.MAX_VALUE) > 0) {
        fresh.clear();
        continue;
      }
      refill(best.filler());
      Candidate refilled = candidates.get(best.filler());
      if (refilled != null && best.filler().demand().isDiverse()) {
        fresh.add(refilled);
      }
    }
  }

  private void refill(NodeFiller filler) {
    Pattern pattern = packing.nodesAllowed(filler) == 0 ? null : fill(filler);
    if (pattern == null) {
      candidates.remove(filler);
    } else {
      candidates.put(
          filler,
          new Candidate(pattern, NodeFiller.worth(pattern, values) / cost.applyAsDouble(filler)));
    }
  }

  private @Nullable Pattern fill(NodeFiller filler) {
    // A node that is only for GPU pods might find none of them in a window.
    int[] among =
        filler.demand().isDiverse() && !filler.offer().gpuPodsOnly()
            ? windows
                .computeIfAbsent(filler, key -> new ClassWindow(key.suitableClasses(), WINDOW))
                .advance(packing.left)
            : filler.suitableClasses();
    return filler.fillBest(values, packing.left, among);
  }

  private static Candidate mostValuePerCost(Collection<Candidate> among) {
    Candidate best = among.iterator().next();
    for (Candidate other : among) {
      if (other.valuePerCost() > best.valuePerCost() * TIE) {
        best = other;
      }
    }
    return best;
  }
}
