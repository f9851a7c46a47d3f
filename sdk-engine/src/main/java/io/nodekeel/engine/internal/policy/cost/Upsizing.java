package io.nodekeel.engine.internal.policy.cost;

import com.google.common.collect.Lists;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.engine.internal.placement.GrowthLimits;
import io.nodekeel.engine.internal.placement.Room;
import io.nodekeel.engine.internal.purchase.Demand;
import io.nodekeel.engine.internal.purchase.Offer;
import io.nodekeel.engine.internal.purchase.Packing;
import java.util.List;

/**
 * Chooses a roomier node than the pending pods need, if likely arrivals would repay the difference.
 */
public final class Upsizing {
  /** The share of its spare room that a node is expected to fill. */
  private static final double TAKE_UP = 0.4;

  private final Market market;
  private final GrowthLimits limits;
  private final List<Pod> likely;

  Upsizing(Market market, GrowthLimits limits, List<Pod> likely) {
    this.market = market;
    this.limits = limits;
    this.likely = likely;
  }

  /** The packing's lots. Only a single node is changed: a larger purchase has spare room anyway. */
  public List<Packing.Lot> apply(Packing packing, Demand demand, List<Offer> offers) {
    if (likely.isEmpty() || packing.lots().size() != 1 || packing.lots().get(0).nodes() != 1) {
      return packing.lots();
    }
    Packing.Lot lot = packing.lots().get(0);
    List<PodShape> pods = lot.podClasses().stream().mapToObj(demand::shape).toList();
    Offer best = lot.offer();
    double least = netCost(best, pods);
    for (Offer offer : offers) {
      if (offer.tier() == lot.offer().tier()
          && pods.stream().anyMatch(offer::mayBeBoughtFor)
          && offer.cost() * (1 - TAKE_UP) < least
          && limits.remaining(offer.group()) > 0) {
        double cost = netCost(offer, pods);
        if (cost < least) {
          best = offer;
          least = cost;
        }
      }
    }
    return List.of(new Packing.Lot(best, 1, lot.podClasses()));
  }

  /** The node's cost less what its spare room should earn; infinite if the pods do not fit. */
  private double netCost(Offer offer, List<PodShape> pods) {
    Room room = offer.empty();
    for (PodShape pod : pods) {
      if (!room.accepts(pod)) {
        return Double.POSITIVE_INFINITY;
      }
      room = room.take(pod);
    }
    double earnings = 0;
    for (Pod pod : Lists.reverse(likely)) {
      if (room.accepts(pod.shape()) && SpotRules.isWelcome(offer.group(), pod)) {
        room = room.take(pod.shape());
        earnings += market.fairCost(pod.shape());
      }
    }
    return offer.cost() - TAKE_UP * Math.min(earnings, offer.cost());
  }
}
