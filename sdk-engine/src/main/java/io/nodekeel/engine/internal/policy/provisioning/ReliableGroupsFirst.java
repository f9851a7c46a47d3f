package io.nodekeel.engine.internal.policy.provisioning;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSetMultimap;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.engine.internal.placement.DeliveryRecord;
import io.nodekeel.engine.internal.placement.FailedGrowth;
import io.nodekeel.engine.internal.placement.GrowthLimits;
import io.nodekeel.engine.internal.placement.KnownRefusals;
import io.nodekeel.engine.internal.policy.cost.CapacityHints;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.purchase.Offer;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Puts groups behind the others, whatever their prices, when there is cause to doubt them. From the
 * least doubt to the most: the group keeps losing machines; the cloud's advice promises no more of
 * its nodes; it has already failed these pods. Without the last, two cheap groups without capacity
 * would take turns for ever. No group is left out, so no pod waits for it.
 */
final class ReliableGroupsFirst implements OfferSource {
  // Each doubt outweighs all lesser ones together.
  private static final int LOSES_MACHINES = 1;
  private static final int BEYOND_HINT = 2;
  private static final int HAS_FAILED = 4;

  private final ImmutableList<Offer> offers;
  private final int tiers;
  private final CapacityHints hints;
  private final GrowthLimits limits;
  private final List<Instant> failures;
  private final ImmutableSetMultimap<String, String> refusedGroups;
  private final boolean hasDoubts;

  ReliableGroupsFirst(PlanState plan) {
    ClusterSnapshot snapshot = plan.snapshot();
    offers = plan.costs().market().offers();
    tiers = offers.isEmpty() ? 1 : offers.get(offers.size() - 1).tier() + 1;
    hints = plan.hints();
    limits = plan.purchases().limits();
    failures =
        snapshot.groups().values().stream()
            .flatMap(group -> FailedGrowth.of(group).at().stream())
            .distinct()
            .sorted()
            .toList();
    refusedGroups = KnownRefusals.of(snapshot).groupsByPod();
    hasDoubts =
        !failures.isEmpty()
            || !refusedGroups.isEmpty()
            || !hints.isEmpty()
            || offers.stream().anyMatch(offer -> DeliveryRecord.of(offer.group()).losesMachines());
  }

  @Override
  public List<Offer> offersFor(List<Pod> pods) {
    if (!hasDoubts) {
      return offers;
    }
    return offers.stream()
        .map(offer -> offer.withTier(offer.tier() + tiers * doubt(offer, pods)))
        .sorted(Comparator.comparingInt(Offer::tier))
        .toList();
  }

  @Override
  public Optional<Supply> promisedAmong(List<Offer> ranked) {
    if (hints.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new Supply(
            ranked.stream().filter(offer -> offer.tier() < tiers * BEYOND_HINT).toList(),
            limits.narrowedTo((group, bought) -> Math.max(0, hints.promised(group) - bought))));
  }

  private int doubt(Offer offer, List<Pod> pods) {
    GroupView group = offer.group();
    return (DeliveryRecord.of(group).losesMachines() ? LOSES_MACHINES : 0)
        + (limits.bought(group) >= hints.promised(group) ? BEYOND_HINT : 0)
        + HAS_FAILED * failureRank(offer, pods);
  }

  /** 0 if the group has failed none of the pods, and otherwise the higher the later it did. */
  private int failureRank(Offer offer, List<Pod> pods) {
    if (!refusedGroups.isEmpty()
        && pods.stream()
            .anyMatch(pod -> refusedGroups.containsEntry(pod.id(), offer.group().id()))) {
      return failures.size() + 1;
    }
    return FailedGrowth.of(offer.group())
        .at()
        .filter(
            at ->
                pods.stream()
                    .anyMatch(
                        pod -> !pod.createdAt().isAfter(at) && offer.empty().accepts(pod.shape())))
        .map(at -> failures.indexOf(at) + 1)
        .orElse(0);
  }
}
