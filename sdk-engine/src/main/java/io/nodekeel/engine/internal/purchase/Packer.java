package io.nodekeel.engine.internal.purchase;

import static java.util.Objects.requireNonNull;

import io.nodekeel.engine.internal.placement.GrowthLimits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Finds a cheap set of nodes for pods, by sequential value correction.
 *
 * <p>Each class of pods has a value: what serving one such pod is thought to cost. A greedy round
 * buys by value per cost. Then each value moves toward what the class really cost in that round, so
 * pods that were left for badly filled nodes go earlier in the next. If pods found no node, the
 * groups that ran out get a surcharge, so that pods which fit other groups go there. The best round
 * is kept. If it has many nodes, {@link Rounding} then tries to do better.
 */
public final class Packer {
  private static final int MOST_ROUNDS = 60;
  private static final int MOST_ROUNDS_WITHOUT_GAIN = 12;
  private static final int QUICK_ROUNDS_WITHOUT_GAIN = 3;

  /** Effort is bounded by fit checks and not by the clock, so that results repeat. */
  private static final long MOST_WORK = 30_000_000;

  /** A packing this close to the least possible cost is not searched beyond. */
  private static final double NEGLIGIBLE = 0.002;

  private static final int FEWEST_NODES_TO_ROUND = 12;

  private static final double LEARNING_RATE = 0.35;
  private static final double SURCHARGE_STEP = 1.4;
  private static final double URGENCY_STEP = 2;
  private static final double LIMIT_PRICE_STEP = 8;
  private static final int LIMIT_PRICE_ROUNDS = 4;

  private final Demand demand;
  private final GrowthLimits growthLimits;
  private final List<NodeFiller> fillers;
  private final Collection<List<NodeFiller>> tiers;
  private final IdentityHashMap<Offer, NodeFiller> byOffer = new IdentityHashMap<>();
  private final double[] values;

  /** Raises the class of the oldest pod that was left out, in case there is no room for all. */
  private final double[] urgency;

  private Packer(Demand demand, List<Offer> offers, GrowthLimits growthLimits) {
    this.demand = demand;
    this.growthLimits = growthLimits;
    fillers =
        offers.stream()
            .filter(
                offer -> growthLimits.remaining(offer.group()) > 0 && demand.anyFits(offer.empty()))
            .map(offer -> new NodeFiller(offer, demand))
            .toList();
    tiers =
        fillers.stream()
            .collect(
                Collectors.groupingBy(
                    filler -> filler.offer().tier(), TreeMap::new, Collectors.toList()))
            .values();
    fillers.forEach(filler -> byOffer.put(filler.offer(), filler));
    // A diverse demand gets few rounds, and its classes are too small to fill a node alone.
    values = demand.isDiverse() ? leastAmongFillers(NodeFiller::costOfShare) : costsAlone();
    urgency = new double[demand.classes()];
    Arrays.fill(urgency, 1);
  }

  /**
   * Packs as much of the demand as the growth limits permit, without changing them.
   *
   * @param thorough whether to spend seconds on improving a large packing; false if the result is
   *     only used for a comparison
   */
  public static Packing pack(
      Demand demand, List<Offer> offers, GrowthLimits growthLimits, boolean thorough) {
    return new Packer(demand, offers, growthLimits).search(thorough);
  }

  private Packing search(boolean thorough) {
    Packing latest = packOnce();
    Packing best = latest;
    double goodEnough = leastPossibleCost() * (1 + NEGLIGIBLE);
    int bestRound = 0;
    for (int round = 1;
        !isWithin(best, goodEnough) && isWorthAnotherRound(round, bestRound, thorough);
        round++) {
      correctValues(latest);
      makeRoomForLeftOut(latest);
      latest = packOnce();
      if (isBetter(latest, best)) {
        best = latest;
        bestRound = round;
      }
    }
    best = repackWithinLimits(best);
    return (!thorough || isWithin(best, goodEnough) ? best : improved(best)).foundWith(work());
  }

  /**
   * Small cheap nodes can use up the cluster's limits before every pod has one. So the limits get a
   * price, which rises until they hold all pods. The last round also gives up the order of tiers.
   */
  private Packing repackWithinLimits(Packing cheapest) {
    Packing best = cheapest;
    for (int round = 0; round < LIMIT_PRICE_ROUNDS && isCutShortByLimits(best); round++) {
      double limitPrice = cheapest.cost() * Math.pow(LIMIT_PRICE_STEP, round);
      Packing repacked =
          GreedyPacking.run(
              new PartialPacking(demand.counts(), growthLimits),
              round < LIMIT_PRICE_ROUNDS - 1 ? tiers : List.of(fillers),
              weightedValues(),
              filler -> filler.offer().cost() + limitPrice * shareOfLimits(filler.offer()));
      best = isBetter(repacked, best) ? repacked : best;
    }
    return best;
  }

  private boolean isCutShortByLimits(Packing packing) {
    double used =
        packing.lots().stream().mapToDouble(lot -> lot.nodes() * shareOfLimits(lot.offer())).sum();
    return servableClasses().anyMatch(podClass -> packing.leftOut(podClass) > 0)
        && fillers.stream().anyMatch(filler -> used + shareOfLimits(filler.offer()) > 1);
  }

  private double shareOfLimits(Offer offer) {
    return growthLimits.shareOfLimits(offer.group());
  }

  private static boolean isWithin(Packing packing, double cost) {
    return packing.isComplete() && packing.cost() <= cost;
  }

  /** What the scarcest resource alone would cost, at the best price that any offer has for it. */
  private double leastPossibleCost() {
    double most = 0;
    for (NodeFiller.Resource resource : NodeFiller.Resource.values()) {
      double[] costs =
          leastAmongFillers(
              (filler, podClass) -> filler.offer().cost() * filler.shareOfNode(podClass, resource));
      most =
          Math.max(
              most,
              servableClasses()
                  .mapToDouble(podClass -> demand.pods(podClass).size() * costs[podClass])
                  .sum());
    }
    return most;
  }

  /**
   * Packs the pods of the last tier again. The tiers before it are used up, however that is done.
   */
  private Packing improved(Packing greedy) {
    int tier = greedy.worstTier();
    List<NodeFiller> inTier =
        fillers.stream().filter(filler -> filler.offer().tier() == tier).toList();
    PartialPacking start = new PartialPacking(demand.counts(), growthLimits);
    List<Pattern> patterns = new ArrayList<>();
    int nodes = 0;
    for (Packing.Lot lot : greedy.lots()) {
      if (lot.offer().tier() == tier) {
        patterns.add(new Pattern(fillerOf(lot), lot.podClasses()));
        nodes += lot.nodes();
      } else {
        start.add(lot);
      }
    }
    // The solver's memory and each of its steps grow with the square of the classes.
    if (nodes < FEWEST_NODES_TO_ROUND || demand.classes() == 1 || demand.isDiverse()) {
      return greedy;
    }
    Packing rounded = Rounding.run(start, inTier, patterns, values, nodes);
    return isBetter(rounded, greedy) ? rounded : greedy;
  }

  private NodeFiller fillerOf(Packing.Lot lot) {
    return requireNonNull(byOffer.get(lot.offer()));
  }

  private boolean isWorthAnotherRound(int round, int bestRound, boolean thorough) {
    return demand.classes() > 1
        && !fillers.isEmpty()
        && round < MOST_ROUNDS
        && round - bestRound <= (thorough ? MOST_ROUNDS_WITHOUT_GAIN : QUICK_ROUNDS_WITHOUT_GAIN)
        && work() < MOST_WORK;
  }

  private long work() {
    return fillers.stream().mapToLong(NodeFiller::work).sum();
  }

  private Packing packOnce() {
    return GreedyPacking.run(
        new PartialPacking(demand.counts(), growthLimits), tiers, weightedValues());
  }

  private double[] weightedValues() {
    double[] weighted = new double[values.length];
    Arrays.setAll(weighted, podClass -> values[podClass] * urgency[podClass]);
    return weighted;
  }

  /** The cost per pod if each class had nodes to itself; infinite if no offer suits it. */
  private double[] costsAlone() {
    return leastAmongFillers(NodeFiller::costAlone);
  }

  private interface CostOfClass {
    double on(NodeFiller filler, int podClass);
  }

  /** For each class, the least cost on an offer that suits it; infinite if none does. */
  private double[] leastAmongFillers(CostOfClass cost) {
    double[] least = new double[demand.classes()];
    Arrays.fill(least, Double.POSITIVE_INFINITY);
    for (NodeFiller filler : fillers) {
      for (int podClass : filler.suitableClasses()) {
        least[podClass] = Math.min(least[podClass], cost.on(filler, podClass));
      }
    }
    return least;
  }

  private void correctValues(Packing packing) {
    double[] spent = new double[values.length];
    for (Packing.Lot lot : packing.lots()) {
      double nodeValue = lot.podClasses().stream().mapToDouble(podClass -> values[podClass]).sum();
      double costPerValue = lot.nodes() * fillerOf(lot).cost() / nodeValue;
      lot.podClasses().forEach(podClass -> spent[podClass] += values[podClass] * costPerValue);
    }
    for (int podClass = 0; podClass < values.length; podClass++) {
      int served = demand.pods(podClass).size() - packing.leftOut(podClass);
      if (served > 0) {
        values[podClass] += LEARNING_RATE * (spent[podClass] / served - values[podClass]);
      }
    }
  }

  private void makeRoomForLeftOut(Packing packing) {
    int[] leftOut = servableClasses().filter(podClass -> packing.leftOut(podClass) > 0).toArray();
    if (leftOut.length == 0) {
      return;
    }
    double[] before = costsAlone();
    fillers.stream()
        .filter(filler -> Arrays.stream(leftOut).anyMatch(filler::suits))
        .forEach(filler -> filler.surcharge(SURCHARGE_STEP));
    double[] after = costsAlone();
    servableClasses().forEach(podClass -> values[podClass] *= after[podClass] / before[podClass]);
    int oldest = firstRankLeftOut(packing);
    for (int podClass : leftOut) {
      if (demand.firstRankLeftOut(podClass, packing.leftOut(podClass)) == oldest) {
        urgency[podClass] *= URGENCY_STEP;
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
