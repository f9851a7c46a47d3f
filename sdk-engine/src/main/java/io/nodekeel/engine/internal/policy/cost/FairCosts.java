package io.nodekeel.engine.internal.policy.cost;

import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.engine.internal.purchase.Offer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * What pods cost on the best node that is full of their like. It is handed from pass to pass for as
 * long as the groups' templates and prices stay the same. Thread-safe.
 */
final class FairCosts {
  private static final int MOST_SHAPES = 100_000;

  /** Each group's template and price. */
  private final List<Object> basis;

  private final Map<PodShape, Double> byShape = new HashMap<>();

  FairCosts(List<Object> basis) {
    this.basis = basis;
  }

  /** This one if it holds for the groups, and otherwise an empty one. */
  synchronized FairCosts forGroups(Collection<GroupView> groups) {
    List<Object> latest = new ArrayList<>(2 * groups.size());
    for (GroupView group : groups) {
      latest.add(group.template());
      latest.add(group.state().pricePerHour());
    }
    return latest.equals(basis) && byShape.size() < MOST_SHAPES ? this : new FairCosts(latest);
  }

  /** 0 if the pod fits no offer. */
  synchronized double of(PodShape shape, Supplier<List<Offer>> offers) {
    Double cost = byShape.get(shape);
    if (cost == null) {
      cost =
          offers.get().stream()
              .mapToDouble(
                  offer -> offer.cost() / offer.empty().capacityFor(shape, Integer.MAX_VALUE))
              .filter(Double::isFinite)
              .min()
              .orElse(0);
      byShape.put(shape, cost);
    }
    return cost;
  }
}
