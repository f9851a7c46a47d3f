package io.nodekeel.engine.internal.policy.scaleup;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
import com.google.common.collect.Streams;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.explain.Wording;
import io.nodekeel.engine.internal.placement.DeliveryRecord;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.policy.cost.Market;
import io.nodekeel.engine.internal.policy.cost.SpotRules;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.purchase.Offer;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Says why nodes come from one group, where prices and priorities alone point to another. */
final class PurchaseNotes {
  /** A reason is read in one line of a log or an event. */
  private static final int MOST_NOTES = 4;

  private final PlanState plan;
  private final Market market;
  private final GroupView group;
  private final List<Fleet.Placed> placements;

  /** One pod of each shape. */
  private final Supplier<List<Pod>> samples;

  private PurchaseNotes(PlanState plan, List<Fleet.Placed> placements) {
    this.plan = plan;
    this.placements = placements;
    market = plan.costs().market();
    group = placements.get(0).bin().group();
    samples = Suppliers.memoize(() -> oneOfEachShape(pod -> true));
  }

  /** Adds the notes to the reason for buying the nodes, all of one group, that have these pods. */
  static Reason addTo(Reason reason, PlanState plan, List<Fleet.Placed> placements) {
    return Reason.of(
        reason.code(),
        Stream.concat(
                Stream.of(reason.message()),
                new PurchaseNotes(plan, placements).all().limit(MOST_NOTES))
            .collect(joining(" ")));
  }

  private Stream<String> all() {
    return Streams.concat(
        onSpot().stream(),
        doubt(group).stream(),
        market.offers().stream().flatMap(offer -> passedOver(offer).stream()).distinct(),
        placements.stream()
            .map(placed -> plan.purchases().noteOn(placed.bin()))
            .distinct()
            .flatMap(Optional::stream));
  }

  private Optional<String> onSpot() {
    SpotRules spot = plan.costs().spot();
    if (spot.groups().isEmpty()) {
      return Optional.empty();
    }
    List<Pod> lastResort =
        oneOfEachShape(pod -> spot.accessOf(pod) == SpotRules.Access.LAST_RESORT);
    if (SpotRules.isSpot(group)) {
      return lastResort.stream()
          .findFirst()
          .map(
              pod ->
                  "Pod "
                      + pod
                      + " cannot be evicted, and gets Spot only because no other group can give it a node.");
    }
    return market.offers().stream()
        .filter(offer -> SpotRules.isSpot(offer.group()))
        .flatMap(
            offer ->
                lastResort.stream()
                    .filter(pod -> comesFirst(offer, pod))
                    .map(
                        pod ->
                            "Pod "
                                + pod
                                + " cannot be evicted, so Spot group "
                                + offer.group().id()
                                + " is passed over; nodekeel.io/spot=true would allow it."))
        .findFirst();
  }

  private Optional<String> doubt(GroupView own) {
    int promised = plan.hints().promised(own);
    if (plan.purchases().limits().bought(own) > promised) {
      return Optional.of(
          "The cloud's advice promises "
              + nodes(promised)
              + " of this group, but no other can do better.");
    }
    return DeliveryRecord.of(own).losesMachines()
        ? Optional.of("This group keeps losing machines, but no other can do better.")
        : Optional.empty();
  }

  private Optional<String> passedOver(Offer offer) {
    GroupView other = offer.group();
    int promised = plan.hints().promised(other);
    boolean usedUp = plan.purchases().limits().bought(other) >= promised;
    if (other.id().equals(group.id())
        || !(usedUp || DeliveryRecord.of(other).losesMachines())
        || samples.get().stream().noneMatch(pod -> comesFirst(offer, pod))) {
      return Optional.empty();
    }
    return Optional.of(
        "Group "
            + other.id()
            + " is passed over, since "
            + (usedUp
                ? "the cloud's advice promises " + nodes(promised) + " of it."
                : "it keeps losing machines."));
  }

  /**
   * Whether the offer could be had for the pod, and has a higher priority or no higher cost for
   * each such pod.
   */
  private boolean comesFirst(Offer offer, Pod pod) {
    if (plan.purchases().limits().remaining(offer.group()) == 0
        || !offer.empty().accepts(pod.shape())) {
      return false;
    }
    Offer own =
        market.offers().stream()
            .filter(each -> each.group().id().equals(group.id()))
            .findFirst()
            .orElseThrow();
    return offer.tier() == own.tier()
        ? costPerPod(offer, pod) <= costPerPod(own, pod)
        : offer.tier() < own.tier();
  }

  private double costPerPod(Offer offer, Pod pod) {
    return offer.cost() / offer.empty().capacityFor(pod.shape(), placements.size());
  }

  private List<Pod> oneOfEachShape(Predicate<Pod> wanted) {
    Set<PodShape> seen = new HashSet<>();
    return placements.stream()
        .map(Fleet.Placed::pod)
        .filter(pod -> wanted.test(pod) && seen.add(pod.shape()))
        .toList();
  }

  private static String nodes(int promised) {
    return promised == 0 ? "no node" : "only " + Wording.count(promised, "node");
  }
}
