package io.nodekeel.engine.internal.purchase;

import com.google.common.primitives.Longs;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * Packs a large burst by solving its {@link Relaxation}, rounding part of the solution to whole
 * nodes, and solving again for the pods that remain. Greedy packing spends scarce groups on pods
 * that could go elsewhere; the relaxation's dual prices account for the scarcity.
 */
final class Rounding {
  /** A few seconds. Effort is counted and not timed, so that results repeat. */
  private static final long MOST_WORK = 2_400_000_000L;

  /** Scales the effort down for a small purchase. */
  private static final long WORK_PER_NODE = 5_000_000;

  /** Scales the effort down when there are few kinds of pods and nodes, and so few patterns. */
  private static final long WORK_PER_SQUARED_KIND = 100_000;

  /** The share of the remaining nodes that one round buys beyond what is certain. */
  private static final double STRIDE = 0.25;

  private Rounding() {}

  /**
   * Completes a packing, which is left as it is.
   *
   * @param greedy how greedy packing would complete it
   */
  static Packing run(
      PartialPacking start,
      List<NodeFiller> fillers,
      List<Pattern> greedy,
      double[] greedyValues,
      int nodes) {
    PartialPacking packing = start.copy();
    SplittableRandom random = new SplittableRandom(0);
    long kinds = (long) greedyValues.length + fillers.size();
    long budget =
        Longs.min(MOST_WORK, nodes * WORK_PER_NODE, kinds * kinds * WORK_PER_SQUARED_KIND);
    long share = budget / 2;
    List<Pattern> known = greedy;
    double[] values = greedyValues;
    while (true) {
      Relaxation relaxation = new Relaxation(fillers, packing, known, values, random);
      Map<Pattern, Double> solution = relaxation.solve(share);
      budget -= relaxation.work();

      known = relaxation.bestPatterns();
      values = relaxation.values();
      if (!buyRounded(solution, packing) || budget <= 0) {
        return GreedyPacking.run(packing, List.of(fillers), values);
      }
      share = budget / 4;
    }
  }

  /**
   * Buys the whole nodes of the solution, or else its largest fractions; false if there is nothing.
   */
  private static boolean buyRounded(Map<Pattern, Double> solution, PartialPacking packing) {
    int bought = 0;
    double total = 0;
    for (Map.Entry<Pattern, Double> used : solution.entrySet()) {
      total += used.getValue();
      bought += packing.add(used.getKey(), (int) (used.getValue() + 1e-4));
    }
    List<Pattern> largestFirst = new ArrayList<>(solution.keySet());
    largestFirst.sort(
        Comparator.comparingDouble(pattern -> -((solution.getOrDefault(pattern, 0.0) + 1e-4) % 1)));
    for (Iterator<Pattern> next = largestFirst.iterator();
        next.hasNext() && bought < total * STRIDE; ) {
      bought += packing.add(next.next(), 1);
    }
    return bought > 0;
  }
}
