package io.nodekeel.engine.internal.policy.provisioning;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.purchase.Demand;
import io.nodekeel.engine.internal.purchase.Offer;
import io.nodekeel.engine.internal.purchase.Packer;
import io.nodekeel.engine.internal.purchase.Packing;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;

/** Buys the cheapest nodes for pods that are under no neighbour rule, and puts the pods on them. */
final class BulkPurchase {
  private final PlanState plan;
  private final OfferSource source;
  private final TieBreaker ties;

  BulkPurchase(PlanState plan, OfferSource source, TieBreaker ties) {
    this.plan = plan;
    this.source = source;
    this.ties = ties;
  }

  /**
   * Buys for as many of the pods as it can: what the cloud's advice promises, and then the rest.
   */
  void buy(List<Pod> pods, NodeScope scope) {
    if (pods.isEmpty()) {
      return;
    }
    int start = plan.fleet().placements().size();
    List<Offer> offers = offersIn(scope, pods);
    Optional<OfferSource.Supply> promised = source.promisedAmong(offers);
    buyIf(pods, promised.orElseGet(() -> all(offers)), (packing, demand) -> true);
    if (promised.isPresent()) {
      List<Pod> left = Provisioner.notPlacedSince(plan.fleet(), start, pods);
      buyIf(left, all(offersIn(scope, left)), (packing, demand) -> true);
    }
  }

  /** Buys what the cloud's advice promises if that is acceptable, and otherwise nothing. */
  boolean buyIf(List<Pod> pods, NodeScope scope, BiPredicate<Packing, Demand> acceptable) {
    List<Offer> offers = offersIn(scope, pods);
    return buyIf(pods, source.promisedAmong(offers).orElseGet(() -> all(offers)), acceptable);
  }

  private boolean buyIf(
      List<Pod> pods, OfferSource.Supply supply, BiPredicate<Packing, Demand> acceptable) {
    if (pods.isEmpty()) {
      return true;
    }
    Demand demand = new Demand(pods);
    Packing packing =
        Packer.pack(demand, supply.offers(), supply.limits(), plan.purchases().wouldBuyFor(pods));
    plan.fleet().effort().add(packing.effort());
    if (!acceptable.test(packing, demand)) {
      return false;
    }

    List<Packing.Lot> lots =
        plan.costs().upsizing(supply.limits()).apply(packing, demand, supply.offers());
    if (ties.concerns(pods)) {
      new Substitution(plan, ties, supply, demand, lots).buy();
    } else {
      plan.purchases().buy(lots, demand);
    }
    return true;
  }

  List<Offer> offersIn(NodeScope scope, List<Pod> pods) {
    return source.offersFor(pods).stream().filter(offer -> scope.covers(offer.group())).toList();
  }

  private OfferSource.Supply all(List<Offer> offers) {
    return new OfferSource.Supply(offers, plan.purchases().limits());
  }
}
