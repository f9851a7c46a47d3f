package io.nodekeel.engine.internal.purchase;

import io.nodekeel.engine.internal.placement.Allowance;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Finds a cheap set of nodes for pods, by sequential value correction.
 *
 * <p>Each class of pods has a value: what serving one such pod is thought to cost. A greedy round
 * buys by value per cost. Then each value moves toward what the class really cost in that round, so
 * pods that were left for badly filled nodes go earlier in the next. Classes that found no node
 * gain urgency, which wins them scarce groups from pods that could go anywhere. The best round is
 * kept.
 */
public final class Packer {
  private static final int MOST_ROUNDS = 60;
  private static final int MOST_ROUNDS_WITHOUT_GAIN = 12;

  /** Effort is bounded by fit checks and not by the clock, so that results repeat. */
  private static final long MOST_WORK = 60_000_000;

  private static final double LEARNING_RATE = 0.35;
  private static final double URGENCY_STEP = 1.3;
  private static final double OLDEST_URGENCY_STEP = 3;

  private final Demand demand;
  private final Allowance allowance;
  private final List<NodeFiller> fillers;
  private final Collection<List<NodeFiller>> tiers;
  private final double[] values;
  private final double[] urgency;

  private Packer(Demand demand, List<Offer> offers, Allowance allowance) {
    this.demand = demand;
    this.allowance = allowance;
    fillers =
        offers.stream()
            .filter(offer -> allowance.remaining(offer.group()) > 0)
            .map(offer -> new NodeFiller(offer, demand))
            .filter(filler -> filler.suitableClasses().length > 0)
            .toList();
    tiers =
        fillers.stream()
            .collect(
                Collectors.groupingBy(
                    filler -> filler.offer().tier(), TreeMap::new, Collectors.toList()))
            .values();
    values = costsAlone();
    urgency = new double[demand.classes()];
    Arrays.fill(urgency, 1);
  }

  /** Packs as much of the demand as the allowance permits, which is left as it is. */
  public static Packing pack(Demand demand, List<Offer> offers, Allowance allowance) {
    return new Packer(demand, offers, allowance).search();
  }

  private Packing search() {
    Packing latest = packOnce();
    Packing best = latest;
    int bestRound = 0;
    for (int round = 1; isWorthAnotherRound(round, bestRound); round++) {
      learnFrom(latest);
      latest = packOnce();
      if (isBetter(latest, best)) {
        best = latest;
        bestRound = round;
      }
    }
    return best;
  }

  private boolean isWorthAnotherRound(int round, int bestRound) {
    return (demand.classes() > 1 && !fillers.isEmpty())
        && round < MOST_ROUNDS
        && round - bestRound <= MOST_ROUNDS_WITHOUT_GAIN
        && fillers.stream().mapToLong(NodeFiller::work).sum() < MOST_WORK;
  }

  private Packing packOnce() {
    double[] weighted = new double[values.length];
    Arrays.setAll(weighted, podClass -> values[podClass] * urgency[podClass]);
    return GreedyPacking.run(demand, tiers, weighted, allowance);
  }

  /** The cost per pod if each class had nodes to itself; infinite if no offer suits it. */
  private double[] costsAlone() {
    double[] costs = new double[demand.classes()];
    Arrays.fill(costs, Double.POSITIVE_INFINITY);
    for (NodeFiller filler : fillers) {
      for (int podClass : filler.suitableClasses()) {
        int perNode = filler.capacityFor(podClass, demand.pods(podClass).size());
        costs[podClass] = Math.min(costs[podClass], filler.offer().cost() / perNode);
      }
    }
    return costs;
  }

  private void learnFrom(Packing packing) {
    double[] spent = new double[values.length];
    for (Packing.Lot lot : packing.lots()) {
      double nodeValue = lot.podClasses().stream().mapToDouble(podClass -> values[podClass]).sum();
      double costPerValue = lot.nodes() * lot.offer().cost() / nodeValue;
      lot.podClasses().forEach(podClass -> spent[podClass] += values[podClass] * costPerValue);
    }
    int oldestLeftOut = firstRankLeftOut(packing);
    for (int podClass = 0; podClass < values.length; podClass++) {
      int leftOut = packing.leftOut(podClass);
      int served = demand.pods(podClass).size() - leftOut;
      if (served > 0) {
        values[podClass] += LEARNING_RATE * (spent[podClass] / served - values[podClass]);
      }
      if (leftOut > 0) {
        urgency[podClass] *=
            demand.firstRankLeftOut(podClass, leftOut) == oldestLeftOut
                ? OLDEST_URGENCY_STEP
                : URGENCY_STEP;
      }
    }
  }

  /** Serving older pods comes first, then serving more, then sparing worse tiers, then cost. */
  private boolean isBetter(Packing candidate, Packing incumbent) {
    int order =
        Comparator.<Packing>comparingInt(packing -> -firstRankLeftOut(packing))
            .thenComparingInt(packing -> servableClasses().map(packing::leftOut).sum())
            .thenComparingInt(Packing::worstTier)
            .compare(candidate, incumbent);
    return order == 0 ? candidate.cost() < incumbent.cost() * (1 - 1e-9) : order < 0;
  }

  private int firstRankLeftOut(Packing packing) {
    return servableClasses()
        .filter(podClass -> packing.leftOut(podClass) > 0)
        .map(podClass -> demand.firstRankLeftOut(podClass, packing.leftOut(podClass)))
        .min()
        .orElse(Integer.MAX_VALUE);
  }

  private IntStream servableClasses() {
    return IntStream.range(0, values.length).filter(podClass -> Double.isFinite(values[podClass]));
  }
}
