package io.nodekeel.engine.internal.policy;

import com.google.common.collect.Lists;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.engine.internal.placement.Room;
import io.nodekeel.engine.internal.purchase.Demand;
import io.nodekeel.engine.internal.purchase.Market;
import io.nodekeel.engine.internal.purchase.Offer;
import io.nodekeel.engine.internal.purchase.Packing;
import java.util.List;

/**
 * Trades a node that is about to be bought for a roomier one, if likely arrivals would repay the
 * difference.
 */
final class Upgrades {
  /** The share of its spare room that a node is expected to sell. */
  private static final double TAKE_UP = 0.4;

  private Upgrades() {}

  /** The packing's lots. Only a single node is traded: a larger purchase has spare room anyway. */
  static List<Packing.Lot> apply(Packing packing, Demand demand, List<Offer> offers, Draft draft) {
    List<Pod> likely = draft.memory.recent().sample();
    if (!draft.keepsHeadroom
        || likely.isEmpty()
        || packing.lots().size() != 1
        || packing.lots().get(0).nodes() != 1) {
      return packing.lots();
    }
    Packing.Lot lot = packing.lots().get(0);
    List<PodShape> pods = lot.podClasses().stream().mapToObj(demand::shape).toList();
    Offer best = lot.offer();
    double least = netCost(best, pods, likely, draft.market);
    for (Offer offer : offers) {
      if (offer.tier() == lot.offer().tier()
          && (!offer.gpuPodsOnly() || pods.stream().anyMatch(pod -> pod.gpus().devices() > 0))
          && offer.cost() * (1 - TAKE_UP) < least
          && draft.growthLimits.remaining(offer.group()) > 0) {
        double cost = netCost(offer, pods, likely, draft.market);
        if (cost < least) {
          best = offer;
          least = cost;
        }
      }
    }
    return List.of(new Packing.Lot(best, 1, lot.podClasses()));
  }

  /** The node's cost less what its spare room should earn; infinite if the pods do not fit. */
  private static double netCost(Offer offer, List<PodShape> pods, List<Pod> likely, Market market) {
    Room room = offer.empty();
    for (PodShape pod : pods) {
      if (!room.accepts(pod)) {
        return Double.POSITIVE_INFINITY;
      }
      room = room.take(pod);
    }
    double earnings = 0;
    for (Pod pod : Lists.reverse(likely)) {
      if (room.accepts(pod.shape())) {
        room = room.take(pod.shape());
        earnings += market.fairCost(pod.shape());
      }
    }
    return offer.cost() - TAKE_UP * Math.min(earnings, offer.cost());
  }
}
