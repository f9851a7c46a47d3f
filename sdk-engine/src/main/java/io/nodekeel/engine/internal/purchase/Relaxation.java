package io.nodekeel.engine.internal.purchase;

import com.google.common.math.LongMath;
import com.google.common.primitives.ImmutableIntArray;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The cheapest mix of nodes for the pods that are left, if fractions of nodes could be bought. Only
 * the patterns that matter are made: each round prices the pods by the solution so far, and looks
 * for fillings that are worth more than their node costs.
 */
final class Relaxation {
  /** A pod without a node costs this many times the most expensive node. */
  private static final double PENALTY = 4;

  private static final int MOST_DROPS = 3;
  private static final int ROUNDS_PER_CHECK = 10;
  private static final double LEAST_PROGRESS = 1e-4;
  private static final double NOISE = 0.25;

  /** A fit check takes about as long as this many of the solver's multiplications. */
  private static final int WORK_PER_FIT_CHECK = 16;

  private final List<NodeFiller> fillers;
  private final int[] left;
  private final int[] classes;
  private final int[] rowOfClass;
  private final Simplex simplex;
  private final SplittableRandom random;
  private final long fitChecksBefore;

  Relaxation(
      List<NodeFiller> offered,
      PartialPacking packing,
      Collection<Pattern> known,
      double[] knownValues,
      SplittableRandom random) {
    this.random = random;
    left = packing.left;
    fillers = offered.stream().filter(filler -> packing.nodesAllowed(filler) > 0).toList();
    fitChecksBefore = fitChecks();
    classes =
        IntStream.range(0, left.length)
            .filter(
                podClass ->
                    left[podClass] > 0
                        && fillers.stream().anyMatch(filler -> filler.suits(podClass)))
            .toArray();
    rowOfClass = new int[left.length];
    double[] bounds = new double[classes.length + fillers.size()];
    double[] slackCosts = new double[bounds.length];
    double penalty =
        PENALTY * fillers.stream().mapToDouble(filler -> filler.offer().cost()).max().orElse(0);
    for (int row = 0; row < classes.length; row++) {
      rowOfClass[classes[row]] = row;
      bounds[row] = left[classes[row]];
      slackCosts[row] = penalty;
    }
    for (int i = 0; i < fillers.size(); i++) {
      bounds[classes.length + i] = packing.nodesAllowed(fillers.get(i));
    }
    simplex = new Simplex(bounds, slackCosts);
    // Room that stays empty costs nothing more.
    IntStream.range(0, classes.length).forEach(row -> simplex.add(Simplex.Column.unit(row, -1, 0)));
    known.stream()
        .filter(pattern -> fillers.contains(pattern.filler()))
        .flatMap(
            pattern ->
                Stream.ofNullable(
                    pattern.timesAvailable(left) > 0
                        ? pattern
                        : pattern
                            .filler()
                            .fill(knownValues, knownValues, left, pattern.podClasses())))
        .distinct()
        .forEach(pattern -> simplex.add(columnOf(pattern)));
  }

  /** Improves the solution until progress stalls or the work is spent, and returns it. */
  Map<Pattern, Double> solve(long budget) {
    long workAtLastCheck = 0;
    double costAtLastCheck = Double.POSITIVE_INFINITY;
    simplex.solve(2 * budget);
    for (int round = 1; classes.length > 0 && work() < budget; round++) {
      addPromisingPatterns();
      // Limit the pivots per round: new patterns gain more than the last few pivots do.
      simplex.solve(Math.min(2 * budget, simplex.work() + LongMath.pow(rows(), 3) / 8 + 100_000));
      if (simplex.columnCount() > 8 * rows() + 400) {
        simplex.keepBest(3 * rows() + 100);
      }
      if (round % ROUNDS_PER_CHECK == 0 && work() > workAtLastCheck + budget / 20) {
        if (simplex.cost() > costAtLastCheck * (1 - LEAST_PROGRESS)) {
          break;
        }
        costAtLastCheck = simplex.cost();
        workAtLastCheck = work();
      }
    }
    return simplex.solution();
  }

  /** Those worth offering to the next relaxation. */
  List<Pattern> bestPatterns() {
    return simplex.keepBest(3 * rows());
  }

  /** What the solution takes a pod of each class to cost; always above 0. */
  double[] values() {
    double[] values = new double[left.length];
    Arrays.fill(values, 1e-9);
    for (int row = 0; row < classes.length; row++) {
      values[classes[row]] += Math.max(0, simplex.dual(row));
    }
    return values;
  }

  long work() {
    return simplex.work() + WORK_PER_FIT_CHECK * (fitChecks() - fitChecksBefore);
  }

  private void addPromisingPatterns() {
    double[] values = values();
    double[] scores = new double[values.length];
    Arrays.setAll(scores, podClass -> values[podClass] * (1 + NOISE * random.nextDouble()));
    for (NodeFiller filler : fillers) {
      int first = classes[random.nextInt(classes.length)];
      offer(
          filler.fill(
              values,
              scores,
              left,
              filler.mayBeginWith(first) ? ImmutableIntArray.of(first) : ImmutableIntArray.of()));
    }
    // Patterns in the solution have a reduced cost of zero, so any better variant lowers the cost.
    for (Pattern used : simplex.solution().keySet()) {
      offer(used.filler().fill(values, random.nextBoolean() ? values : scores, left, varied(used)));
    }
  }

  /** A random variant: drops a few of the pattern's pods, and sometimes puts another pod first. */
  private ImmutableIntArray varied(Pattern pattern) {
    List<Integer> pods = new ArrayList<>(pattern.podClasses().asList());
    for (int drops = 1 + random.nextInt(MOST_DROPS); drops > 0 && !pods.isEmpty(); drops--) {
      pods.remove(random.nextInt(pods.size()));
    }
    int newcomer = classes[random.nextInt(classes.length)];
    if (random.nextBoolean() && pattern.filler().suits(newcomer)) {
      pods.add(0, newcomer);
    }
    return ImmutableIntArray.copyOf(pods);
  }

  private void offer(@Nullable Pattern pattern) {
    if (pattern != null) {
      Simplex.Column column = columnOf(pattern);
      if (simplex.reducedCost(column) < -1e-6 * column.cost()) {
        simplex.add(column);
      }
    }
  }

  private Simplex.Column columnOf(Pattern pattern) {
    int[] sorted = pattern.podClasses().toArray();
    Arrays.sort(sorted);
    int[] rows = new int[sorted.length + 1];
    double[] amounts = new double[rows.length];
    rows[0] = classes.length + fillers.indexOf(pattern.filler());
    amounts[0] = 1;
    int last = 0;
    for (int i = 0; i < sorted.length; i++) {
      last += i == 0 || sorted[i] != sorted[i - 1] ? 1 : 0;
      rows[last] = rowOfClass[sorted[i]];
      amounts[last]++;
    }
    return new Simplex.Column(
        pattern.filler().offer().cost(),
        Arrays.copyOf(rows, last + 1),
        Arrays.copyOf(amounts, last + 1),
        pattern);
  }

  private int rows() {
    return classes.length + fillers.size();
  }

  private long fitChecks() {
    return fillers.stream().mapToLong(NodeFiller::work).sum();
  }
}
