package io.nodekeel.engine.internal.policy.provisioning;

import static com.google.common.base.Preconditions.checkState;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.policy.cost.Bill;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.purchase.Offer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Chooses, one node at a time, what to buy for pods of one shape that are under neighbour rules.
 */
final class OffersUnderRules {
  private record Suitable(Offer offer, int capacity) {
    double costPerPod(int most) {
      return offer.cost() / Math.min(most, capacity);
    }
  }

  private record Priced(Suitable suitable, double costPerPod) {
    Offer offer() {
      return suitable.offer();
    }
  }

  private final PlanState plan;
  private final TieBreaker ties;
  private final Supplier<List<Offer>> offers;
  private final PodShape shape;
  private @Nullable List<Suitable> suitable;

  /** The cheapest offer for the last pod, if it is still among the suitable ones. */
  private @Nullable Suitable lastBest;

  OffersUnderRules(PlanState plan, TieBreaker ties, Supplier<List<Offer>> offers, PodShape shape) {
    this.plan = plan;
    this.ties = ties;
    this.offers = offers;
    this.shape = shape;
  }

  /**
   * Buys a node for the first of these pods and puts it there, unless there is none that it may go
   * on. The node costs the least for each of the pods that it can take.
   */
  boolean buyForFirstOf(List<Pod> pods) {
    List<Priced> options = cheapestFor(pods.size());
    if (options.isEmpty()) {
      return false;
    }
    List<Pod> first = pods.subList(0, 1);
    TieBreaker.Choice<Priced> choice =
        ties.betweenNodes(
            ties.concerns(first) ? options : options.subList(0, 1),
            option -> List.of(new PlannedNode(option.offer(), first)));
    lastBest = options.get(0).suitable();
    Bin bin = plan.purchases().buy(choice.option().offer());
    choice.why().ifPresent(why -> plan.purchases().note(bin, why));
    checkState(plan.fleet().place(pods.get(0), bin), "a pod does not fit the node bought for it");
    if (plan.purchases().limits().bought(bin.group()) == plan.hints().promised(bin.group())) {
      // The group now comes after the others.
      suitable = null;
      lastBest = null;
    }
    return true;
  }

  /** The best offer, and then those that cost about as much. */
  private List<Priced> cheapestFor(int pods) {
    int most = plan.fleet().mostOnOneNode(shape, pods);
    List<Priced> found = new ArrayList<>();
    double least = Double.POSITIVE_INFINITY;
    // While the last choice can be had again, no clearly dearer offer of its tier needs checking.
    Suitable rival = lastBest != null && isAvailable(lastBest.offer()) ? lastBest : null;
    for (Suitable each : suitable(pods)) {
      Offer offer = each.offer();
      if (!found.isEmpty() && offer.tier() > found.get(0).offer().tier()) {
        break;
      }
      double costPerPod = each.costPerPod(most);
      double bound =
          rival != null && rival.offer().tier() == offer.tier()
              ? Math.min(least, rival.costPerPod(most))
              : least;
      if (Double.isFinite(costPerPod)
          && (costPerPod < bound || Bill.areAboutEqual(costPerPod, bound))
          && isAvailable(offer)) {
        found.add(costPerPod < least ? 0 : found.size(), new Priced(each, costPerPod));
        least = Math.min(least, costPerPod);
      }
    }
    double cheapest = least;
    found.removeIf(each -> !Bill.areAboutEqual(each.costPerPod(), cheapest));
    return found;
  }

  private boolean isAvailable(Offer offer) {
    return plan.purchases().limits().remaining(offer.group()) > 0
        && plan.fleet().ruleAgainstNewNode(shape, offer.group(), offer.empty()).isEmpty();
  }

  private List<Suitable> suitable(int pods) {
    if (suitable == null) {
      suitable =
          offers.get().stream()
              .filter(offer -> offer.mayBeBoughtFor(shape))
              .map(offer -> new Suitable(offer, offer.empty().capacityFor(shape, pods)))
              .filter(each -> each.capacity() > 0)
              .toList();
    }
    return suitable;
  }
}
