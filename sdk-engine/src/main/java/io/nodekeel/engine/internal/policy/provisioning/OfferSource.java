package io.nodekeel.engine.internal.policy.provisioning;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.placement.GrowthLimits;
import io.nodekeel.engine.internal.purchase.Offer;
import java.util.List;
import java.util.Optional;

/** What may be bought for pods, and in which order. */
interface OfferSource {
  /** Offers, and how many nodes each one's group may get. */
  record Supply(List<Offer> offers, GrowthLimits limits) {}

  /** In the order of their tiers, which can change with each node that is bought. */
  List<Offer> offersFor(List<Pod> pods);

  /** The part of these offers that is used up first; empty if their order cannot change. */
  default Optional<Supply> promisedAmong(List<Offer> offers) {
    return Optional.empty();
  }
}
