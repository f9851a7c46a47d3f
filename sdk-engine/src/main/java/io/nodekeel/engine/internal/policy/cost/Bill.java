package io.nodekeel.engine.internal.policy.cost;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.engine.internal.purchase.Offer;
import java.util.Comparator;

/** The nodes that a placement bought, one offer for each. */
public record Bill(ImmutableList<Offer> nodes) {
  /** The user's priorities come before cost. */
  public static final Comparator<Bill> PREFERRED =
      Comparator.comparingInt(Bill::worstTier).thenComparingDouble(Bill::cost);

  /**
   * Costs within this ratio are about equal. The difference is less than a replacement has to save,
   * so a choice between them is not undone later.
   */
  private static final double ABOUT_EQUAL = 1.05;

  public static boolean areAboutEqual(double cost, double other) {
    return Math.max(cost, other) <= Math.min(cost, other) * ABOUT_EQUAL;
  }

  public boolean isAboutEqualTo(Bill other) {
    return worstTier() == other.worstTier() && areAboutEqual(cost(), other.cost());
  }

  public boolean isEmpty() {
    return nodes.isEmpty();
  }

  public double cost() {
    return nodes.stream().mapToDouble(Offer::cost).sum();
  }

  /** The least preferred tier that it draws on; -1 if it buys nothing. */
  public int worstTier() {
    return nodes.stream().mapToInt(Offer::tier).max().orElse(-1);
  }

  ImmutableSet<String> groupIds() {
    return nodes.stream().map(offer -> offer.group().id()).collect(toImmutableSet());
  }
}
