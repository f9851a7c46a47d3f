package io.nodekeel.engine.internal.purchase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class SimplexTest {
  /** A solution is optimal exactly if its prices undercut no column and add up to its cost. */
  @Property(tries = 200, seed = "1")
  void theSolutionIsProvedOptimalByItsOwnPrices(@ForAll long seed) {
    Random random = new Random(seed);
    int rows = 1 + random.nextInt(12);
    double[] bounds = random.ints(rows, 1, 50).asDoubleStream().toArray();
    double[] penalties = new double[rows];
    Arrays.fill(penalties, 100);
    Simplex simplex = new Simplex(bounds, penalties);
    List<Simplex.Column> columns = new ArrayList<>();
    IntStream.range(0, rows).forEach(row -> columns.add(Simplex.Column.unit(row, -1, 0)));
    for (int i = 0; i < 40; i++) {
      int[] used = random.ints(3, 0, rows).distinct().toArray();
      columns.add(
          new Simplex.Column(
              1 + random.nextInt(9),
              used,
              random.ints(used.length, 1, 4).asDoubleStream().toArray(),
              null));
    }

    for (List<Simplex.Column> batch : Lists.partition(columns, 10)) {
      batch.forEach(simplex::add);
      simplex.solve(Long.MAX_VALUE);
    }

    assertThat(columns)
        .allSatisfy(column -> assertThat(simplex.reducedCost(column)).isGreaterThan(-1e-6));
    assertThat(IntStream.range(0, rows).mapToDouble(row -> bounds[row] * simplex.dual(row)).sum())
        .isCloseTo(simplex.cost(), within(1e-3));
  }
}
