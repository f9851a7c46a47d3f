package io.nodekeel.engine.internal.purchase;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.nodekeel.engine.internal.placement.GrowthLimits;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Looks for a purchase that costs more than the tightest, and less in the end, because it depends
 * less on where kube-scheduler puts each pod. Two kinds are tried: one that does without a group
 * whose nodes suit only some of the pods, and one that gives a share of the pods without GPUs nodes
 * of their own, so that fewer of them crowd the GPU pods out.
 */
public final class LooserPackings {
  /** The trial speaks of averages, which mean little for a few nodes. */
  private static final int FEWEST_NODES = 12;

  /** Bounds the work of a trial, which grows with the nodes times the classes. */
  private static final long MOST_NODES_TIMES_CLASSES = 100_000;

  private static final int MOST_GROUPS_LEFT_OUT = 3;
  private static final ImmutableList<Double> SHARES_APART = ImmutableList.of(0.1, 0.2, 0.4, 1.0);

  /** A smaller gain is within the trial's error. */
  private static final double LEAST_GAIN = 0.005;

  private final Demand demand;
  private final List<Offer> offers;
  private final GrowthLimits limits;

  private LooserPackings(Demand demand, List<Offer> offers, GrowthLimits limits) {
    this.demand = demand;
    this.offers = offers;
    this.limits = limits;
  }

  /**
   * The packing that is cheapest after the scheduler has had its say, which may be the given one.
   */
  public static Packing cheapestOnceSettled(
      Packing tightest, Demand demand, List<Offer> offers, GrowthLimits limits) {
    long nodes = tightest.lots().stream().mapToLong(Packing.Lot::nodes).sum();
    int tier = tightest.worstTier();
    // No money is worth changing the order in which the user wants groups to be used.
    if (nodes < FEWEST_NODES
        || demand.classes() == 1
        || nodes * demand.classes() > MOST_NODES_TIMES_CLASSES
        || !tightest.isComplete()
        || tightest.lots().stream().anyMatch(lot -> lot.offer().tier() != tier)) {
      return tightest;
    }
    return new LooserPackings(
            demand, offers.stream().filter(offer -> offer.tier() == tier).toList(), limits)
        .search(tightest);
  }

  private Packing search(Packing tightest) {
    Packing best = tightest;
    double least = JoiningTrial.settledCost(tightest, demand, offers, limits) * (1 - LEAST_GAIN);
    if (least <= tightest.cost()) {
      return tightest;
    }
    for (Packing candidate : Iterables.concat(withoutOneGroup(tightest), withPodsApart(tightest))) {
      double cost =
          candidate.cost() < least
              ? JoiningTrial.settledCost(candidate, demand, offers, limits)
              : least;
      if (cost < least) {
        best = candidate;
        least = cost;
      }
    }
    return best;
  }

  /** The groups on which the most is spent are left out in turn. */
  private List<Packing> withoutOneGroup(Packing tightest) {
    Map<String, Double> spent = new LinkedHashMap<>();
    tightest
        .lots()
        .forEach(
            lot ->
                spent.merge(
                    lot.offer().group().id(), lot.nodes() * lot.offer().cost(), Double::sum));
    return spent.entrySet().stream()
        .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
        .limit(MOST_GROUPS_LEFT_OUT)
        .map(group -> pack(demand, offer -> !offer.group().id().equals(group.getKey()), limits))
        .toList();
  }

  private List<Packing> withPodsApart(Packing tightest) {
    boolean mixes =
        tightest.lots().stream()
            .anyMatch(
                lot ->
                    hasGpus(lot.offer()) && lot.podClasses().stream().anyMatch(this::needsNoGpu));
    return mixes
        ? SHARES_APART.stream().flatMap(share -> withApart(share).stream()).toList()
        : List.of();
  }

  private Optional<Packing> withApart(double share) {
    int[] counts = demand.counts();
    int[] apart = new int[counts.length];
    Arrays.setAll(apart, podClass -> needsNoGpu(podClass) ? (int) (share * counts[podClass]) : 0);
    PartialPacking whole = new PartialPacking(counts, limits);
    GrowthLimits left = limits.copy();
    Demand first = demand.part(new int[counts.length], apart);
    for (Packing.Lot lot : pack(first, offer -> !hasGpus(offer), left).lots()) {
      whole.add(demand.adopt(lot, first));
      left.spend(lot.offer().group(), lot.nodes());
    }
    int[] served = new int[counts.length];
    Arrays.setAll(served, podClass -> counts[podClass] - whole.left[podClass]);
    if (Arrays.stream(served).allMatch(count -> count == 0)) {
      return Optional.empty();
    }
    Demand rest = demand.part(served, counts);
    pack(rest, offer -> true, left).lots().forEach(lot -> whole.add(demand.adopt(lot, rest)));
    return Optional.of(whole.finish());
  }

  private Packing pack(Demand pods, Predicate<Offer> allowed, GrowthLimits within) {
    return Packer.pack(
        pods, offers.stream().filter(allowed).toList(), within, /* thorough= */ false);
  }

  private boolean needsNoGpu(int podClass) {
    return demand.shape(podClass).gpus().devices() == 0
        && demand.shape(podClass).deviceClaims().isEmpty();
  }

  private static boolean hasGpus(Offer offer) {
    return offer.empty().shape().gpus() > 0;
  }
}
