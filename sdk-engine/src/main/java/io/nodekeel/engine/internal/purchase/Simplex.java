package io.nodekeel.engine.internal.purchase;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A linear programme that is given its columns while it is being solved: minimise the cost of a mix
 * of columns that adds up to the bounds. It is the revised simplex method with a dense inverse.
 *
 * <p>It is our own because column generation has to resume from the last basis, and because effort
 * is bounded by counted work. The general libraries start afresh on each call and stop by the
 * clock.
 */
final class Simplex {
  private static final double TOLERANCE = 1e-9;

  /** Pivoting on less would spoil the inverse. */
  private static final double LEAST_PIVOT = 1e-7;

  /** How many columns are priced before the best so far enters. */
  private static final int PRICING_WINDOW = 500;

  /** A sparse column, standing for {@code pattern} unless it is a slack. */
  @SuppressWarnings("ArrayRecordComponent") // Read in the innermost loop, and never compared.
  record Column(double cost, int[] rows, double[] amounts, @Nullable Pattern pattern) {
    static Column unit(int row, double amount, double cost) {
      return new Column(cost, new int[] {row}, new double[] {amount}, null);
    }
  }

  private final List<Column> columns = new ArrayList<>();
  private final Column[] basis;
  private final double[] levels;
  private final double[] duals;

  /** By column, so that a sparse vector is multiplied from contiguous memory. */
  private final double[][] inverse;

  private int nextToPrice;
  private long work;

  /** Starts with each row met by a slack of its own, at the given cost for each unit. */
  Simplex(double[] bounds, double[] slackCosts) {
    int size = bounds.length;
    basis = new Column[size];
    levels = new double[size];
    duals = slackCosts.clone();
    inverse = new double[size][size];
    for (int row = 0; row < size; row++) {
      basis[row] = Column.unit(row, 1, slackCosts[row]);
      columns.add(basis[row]);
      inverse[row][row] = 1;
      // Uneven bounds keep the method from cycling among bases of equal cost.
      levels[row] = bounds[row] + 1e-7 * (1 + (row * 0.618034) % 1);
    }
  }

  void add(Column column) {
    columns.add(column);
  }

  /** Pivots until no column would lower the cost, or the work done reaches the limit. */
  void solve(long workLimit) {
    while (work < workLimit) {
      Column entering = price();
      if (entering == null || !enter(entering)) {
        return;
      }
    }
  }

  /** What one more unit of the row's bound would cost. */
  double dual(int row) {
    return duals[row];
  }

  /** Below zero if the column would lower the cost. */
  double reducedCost(Column column) {
    double cost = column.cost();
    for (int i = 0; i < column.rows().length; i++) {
      cost -= duals[column.rows()[i]] * column.amounts()[i];
    }
    return cost;
  }

  double cost() {
    return IntStream.range(0, basis.length)
        .mapToDouble(row -> basis[row].cost() * levels[row])
        .sum();
  }

  /** How much of each pattern the solution has. */
  Map<Pattern, Double> solution() {
    Map<Pattern, Double> used = new LinkedHashMap<>();
    for (int row = 0; row < basis.length; row++) {
      Pattern pattern = basis[row].pattern();
      if (pattern != null && levels[row] > 1e-4) {
        used.put(pattern, levels[row]);
      }
    }
    return used;
  }

  /** Forgets all but the {@code count} most promising patterns, and returns those. */
  List<Pattern> keepBest(int count) {
    List<Column> patterns = new ArrayList<>(columns);
    patterns.removeIf(column -> column.pattern() == null);
    columns.removeIf(column -> column.pattern() != null);
    patterns.sort(Comparator.comparingDouble(column -> reducedCost(column) / column.cost()));
    List<Column> best = patterns.subList(0, Math.min(count, patterns.size()));
    columns.addAll(best);
    return best.stream().map(column -> requireNonNull(column.pattern())).toList();
  }

  int columnCount() {
    return columns.size();
  }

  /** In multiplications, roughly. */
  long work() {
    return work;
  }

  private @Nullable Column price() {
    Column best = null;
    double least = -1e-7;
    for (int seen = 0; seen < columns.size() && (best == null || seen < PRICING_WINDOW); seen++) {
      nextToPrice = nextToPrice + 1 < columns.size() ? nextToPrice + 1 : 0;
      Column column = columns.get(nextToPrice);
      work += 8L * column.rows().length;
      double cost = reducedCost(column) / Math.sqrt(column.rows().length + 1);
      if (cost < least) {
        best = column;
        least = cost;
      }
    }
    return best;
  }

  private boolean enter(Column column) {
    double[] direction = new double[basis.length];
    for (int i = 0; i < column.rows().length; i++) {
      addScaled(direction, inverse[column.rows()[i]], column.amounts()[i]);
    }
    int leaving = -1;
    double step = Double.POSITIVE_INFINITY;
    for (int row = 0; row < basis.length; row++) {
      if (direction[row] > LEAST_PIVOT && Math.max(0, levels[row]) / direction[row] < step) {
        leaving = row;
        step = Math.max(0, levels[row]) / direction[row];
      }
    }
    if (leaving < 0) {
      return false;
    }
    double gain = reducedCost(column);
    for (int row = 0; row < basis.length; row++) {
      double factor = inverse[row][leaving] / direction[leaving];
      if (Math.abs(factor) > TOLERANCE * TOLERANCE / LEAST_PIVOT) {
        addScaled(inverse[row], direction, -factor);
        duals[row] += gain * factor;
      }
      inverse[row][leaving] = factor;
    }
    addScaled(levels, direction, -step);
    levels[leaving] = step;
    basis[leaving] = column;
    return true;
  }

  private void addScaled(double[] sum, double[] vector, double factor) {
    work += sum.length;
    for (int i = 0; i < sum.length; i++) {
      sum[i] += factor * vector[i];
    }
  }
}
