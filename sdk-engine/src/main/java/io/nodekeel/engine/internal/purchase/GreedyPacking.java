package io.nodekeel.engine.internal.purchase;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.primitives.ImmutableIntArray;
import io.nodekeel.engine.internal.placement.Allowance;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One round of packing: buys the node with the most value per cost until no pod is left. */
final class GreedyPacking {
  /** Differences below this are rounding, and the earlier, smaller node wins. */
  private static final double TIE = 1 + 1e-9;

  private final double[] values;
  private final int[] left;
  private final Allowance allowance;
  private final List<Packing.Lot> lots = new ArrayList<>();

  private GreedyPacking(Demand demand, double[] values, Allowance allowance) {
    this.values = values;
    this.left = demand.counts();
    this.allowance = allowance.copy();
  }

  static Packing run(
      Demand demand, Collection<List<NodeFiller>> tiers, double[] values, Allowance allowance) {
    GreedyPacking round = new GreedyPacking(demand, values, allowance);
    tiers.forEach(round::useUp);
    return new Packing(round.lots, round.left);
  }

  private void useUp(List<NodeFiller> tier) {
    // Fillings only get worse as pods run out, so an outdated one bounds its successor and is
    // redone only when it comes out on top.
    Map<NodeFiller, NodeFiller.Filling> fillings = new LinkedHashMap<>();
    tier.forEach(filler -> refill(filler, fillings));
    while (!fillings.isEmpty()) {
      Map.Entry<NodeFiller, NodeFiller.Filling> best = mostValuePerCost(fillings);
      Offer offer = best.getKey().offer();
      ImmutableIntArray podClasses = best.getValue().podClasses();
      int nodes = Math.min(timesAvailable(podClasses), allowance.remaining(offer.group()));
      if (nodes == 0) {
        refill(best.getKey(), fillings);
      } else {
        podClasses.forEach(podClass -> left[podClass] -= nodes);
        allowance.spend(offer.group(), nodes);
        lots.add(new Packing.Lot(offer, nodes, podClasses));
      }
    }
  }

  private void refill(NodeFiller filler, Map<NodeFiller, NodeFiller.Filling> fillings) {
    NodeFiller.Filling filling =
        allowance.remaining(filler.offer().group()) == 0 ? null : filler.fill(values, left);
    if (filling == null) {
      fillings.remove(filler);
    } else {
      fillings.put(filler, filling);
    }
  }

  private static Map.Entry<NodeFiller, NodeFiller.Filling> mostValuePerCost(
      Map<NodeFiller, NodeFiller.Filling> fillings) {
    Map.Entry<NodeFiller, NodeFiller.Filling> best = fillings.entrySet().iterator().next();
    for (Map.Entry<NodeFiller, NodeFiller.Filling> other : fillings.entrySet()) {
      if (other.getValue().valuePerCost() > best.getValue().valuePerCost() * TIE) {
        best = other;
      }
    }
    return best;
  }

  /** How many nodes the remaining pods can fill in this way. */
  private int timesAvailable(ImmutableIntArray podClasses) {
    Multiset<Integer> perNode = HashMultiset.create(podClasses.asList());
    return podClasses.stream()
        .map(podClass -> left[podClass] / perNode.count(podClass))
        .min()
        .orElse(0);
  }
}
