package io.nodekeel.engine.internal.policy.provisioning;

import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.purchase.Offer;
import java.util.List;
import java.util.Optional;

/**
 * Chooses, one node at a time, what to buy for pods of one shape that are under neighbour rules.
 */
final class OffersUnderRules {
  private record Suitable(Offer offer, int capacity) {}

  private final PlanState plan;
  private final PodShape shape;
  private final List<Suitable> suitable;

  OffersUnderRules(PlanState plan, List<Offer> offers, PodShape shape, int pods) {
    this.plan = plan;
    this.shape = shape;
    suitable =
        offers.stream()
            .filter(offer -> !offer.gpuPodsOnly() || shape.gpus().devices() > 0)
            .map(offer -> new Suitable(offer, offer.empty().capacityFor(shape, pods)))
            .filter(each -> each.capacity() > 0)
            .toList();
  }

  /**
   * The node that the next of these pods may go on and that costs the least for each it can take.
   */
  Optional<Offer> bestFor(int pods) {
    int most = plan.fleet().mostOnOneNode(shape, pods);
    Offer best = null;
    double least = Double.POSITIVE_INFINITY;
    for (Suitable each : suitable) {
      Offer offer = each.offer();
      if (best != null && offer.tier() > best.tier()) {
        break;
      }
      double costPerPod = offer.cost() / Math.min(most, each.capacity());
      if (costPerPod < least
          && plan.purchases().limits().remaining(offer.group()) > 0
          && plan.fleet().ruleAgainstNewNode(shape, offer.group(), offer.empty()).isEmpty()) {
        best = offer;
        least = costPerPod;
      }
    }
    return Optional.ofNullable(best);
  }
}
