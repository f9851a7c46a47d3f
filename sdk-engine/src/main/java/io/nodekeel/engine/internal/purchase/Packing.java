package io.nodekeel.engine.internal.purchase;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.ImmutableIntArray;
import java.util.Arrays;
import java.util.List;

/** New nodes for a {@link Demand}, and the pods that go on each. */
public final class Packing {
  /** {@code nodes} nodes of one offer, each holding pods of these classes, added in this order. */
  public record Lot(Offer offer, int nodes, ImmutableIntArray podClasses) {}

  private final ImmutableList<Lot> lots;
  private final int[] leftOut;
  private final double cost;
  private final long effort;

  Packing(List<Lot> lots, int[] leftOut, long effort) {
    this.effort = effort;
    this.lots = ImmutableList.copyOf(lots);
    this.leftOut = leftOut;
    this.cost = lots.stream().mapToDouble(lot -> lot.nodes() * lot.offer().cost()).sum();
  }

  public ImmutableList<Lot> lots() {
    return lots;
  }

  /** The fit checks that were made to find it. */
  public long effort() {
    return effort;
  }

  Packing foundWith(long fitChecks) {
    return new Packing(lots, leftOut, fitChecks);
  }

  public double cost() {
    return cost;
  }

  /** The least preferred tier that it draws on; -1 if it buys nothing. */
  public int worstTier() {
    return lots.stream().mapToInt(lot -> lot.offer().tier()).max().orElse(-1);
  }

  public boolean isComplete() {
    return Arrays.stream(leftOut).allMatch(count -> count == 0);
  }

  int leftOut(int podClass) {
    return leftOut[podClass];
  }
}
