package io.nodekeel.engine.internal.policy.provisioning;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSetMultimap;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.engine.internal.placement.FailedGrowth;
import io.nodekeel.engine.internal.placement.KnownRefusals;
import io.nodekeel.engine.internal.policy.cost.Market;
import io.nodekeel.engine.internal.purchase.Offer;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/**
 * Puts the groups that have already failed some pods behind those that have not been tried.
 * Otherwise two cheap groups without capacity would take turns for ever.
 */
final class UntriedGroupsFirst {
  private final ImmutableList<Offer> offers;
  private final List<Instant> failures;
  private final ImmutableSetMultimap<String, String> refusedGroups;

  UntriedGroupsFirst(ClusterSnapshot snapshot, Market market) {
    offers = market.offers();
    failures =
        snapshot.groups().values().stream()
            .flatMap(group -> FailedGrowth.of(group).at().stream())
            .distinct()
            .sorted()
            .toList();
    refusedGroups = KnownRefusals.of(snapshot).groupsByPod();
  }

  /** The market's offers, in the order of their tiers for these pods. */
  List<Offer> offersFor(List<Pod> pods) {
    if (failures.isEmpty() && refusedGroups.isEmpty()) {
      return offers;
    }
    int tiers = offers.stream().mapToInt(Offer::tier).max().orElse(0) + 1;
    return offers.stream()
        .map(offer -> offer.withTier(offer.tier() + tiers * rank(offer, pods)))
        .sorted(Comparator.comparingInt(Offer::tier))
        .toList();
  }

  /** 0 if the group has failed none of the pods, and otherwise the higher the later it did. */
  private int rank(Offer offer, List<Pod> pods) {
    if (pods.stream().anyMatch(pod -> refusedGroups.containsEntry(pod.id(), offer.group().id()))) {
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
