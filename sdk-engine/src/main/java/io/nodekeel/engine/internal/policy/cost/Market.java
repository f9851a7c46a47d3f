package io.nodekeel.engine.internal.policy.cost;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.engine.internal.placement.EmptyRoom;
import io.nodekeel.engine.internal.placement.Room;
import io.nodekeel.engine.internal.purchase.Offer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the snapshot's groups cost, and in which order they are used. */
public final class Market {
  // A GPU weighs as much as 50 CPUs or 333 GiB, which is about how clouds price them. Buying the
  // least weight is wasting the least.
  private static final double WEIGHT_PER_CPU_MILLI = 0.02 / 1000;
  private static final double WEIGHT_PER_BYTE = 0.003 / (1L << 30);

  /** Keeps free nodes comparable by size. */
  static final double LEAST_COST_PER_WEIGHT = 1e-6;

  private final ClusterSnapshot snapshot;

  /** Turns weight into the currency of the groups that have a price. */
  private final double pricePerWeight;

  private final FairCosts fairCosts;
  private final Map<SpotRules.Need, Double> soloCosts = new HashMap<>();
  private @Nullable ImmutableList<Offer> offers;

  Market(ClusterSnapshot snapshot, FairCosts earlier) {
    this.snapshot = snapshot;
    double prices = 0;
    double weights = 0;
    for (GroupView group : snapshot.groups().values()) {
      if (group.template().isPresent() && group.state().pricePerHour().orElse(0) > 0) {
        prices += group.state().pricePerHour().orElse(0);
        weights += weight(group.template().get());
      }
    }
    pricePerWeight = weights == 0 ? 1 : prices / weights;
    fairCosts = earlier.forGroups(snapshot.groups().values());
  }

  /** The cost per hour of a node of this group and shape; always above 0. */
  public double cost(GroupView group, NodeShape shape) {
    double estimate = weight(shape) * pricePerWeight;
    return Math.max(
        group.state().pricePerHour().orElse(estimate), estimate * LEAST_COST_PER_WEIGHT);
  }

  /**
   * Reserved capacity, then the user's priorities from high to low; smaller nodes first in each.
   */
  public ImmutableList<Offer> offers() {
    if (offers == null) {
      offers = listOffers();
    }
    return offers;
  }

  /** The tier in which the group's nodes are bought; the last if none can be. */
  public int tier(GroupView group) {
    return offers().stream()
        .filter(offer -> offer.group().id().equals(group.id()))
        .mapToInt(Offer::tier)
        .min()
        .orElse(Integer.MAX_VALUE);
  }

  /** What one such pod costs on the best node that is full of its like; 0 if it fits none. */
  public double fairCost(PodShape shape) {
    return fairCosts.of(shape, this::offers);
  }

  FairCosts fairCosts() {
    return fairCosts;
  }

  /**
   * The cost of the cheapest node that can be had and takes such a pod; infinite if there is none.
   */
  public double soloCost(Pod pod) {
    return soloCosts.computeIfAbsent(
        new SpotRules.Need(pod.shape(), !SpotRules.welcomesSpot(pod)),
        key ->
            offers().stream()
                .filter(
                    offer ->
                        offer.empty().accepts(key.shape())
                            && !(key.offSpot() && SpotRules.isSpot(offer.group()))
                            && offer.group().growthBlocked().isEmpty()
                            && offer.group().size() < offer.group().state().maxSize())
                .mapToDouble(Offer::cost)
                .min()
                .orElse(Double.POSITIVE_INFINITY));
  }

  /** Whether an empty node of the group would take such a pod. */
  public boolean suits(GroupView group, PodShape shape) {
    Room empty = EmptyRoom.of(group).orElse(null);
    return empty != null && empty.accepts(shape);
  }

  private ImmutableList<Offer> listOffers() {
    List<GroupView> groups =
        snapshot.groups().values().stream().filter(group -> group.template().isPresent()).toList();
    List<Integer> priorities =
        groups.stream()
            .map(group -> group.options().priority())
            .distinct()
            .sorted(Comparator.reverseOrder())
            .toList();
    List<Offer> found = new ArrayList<>();
    for (GroupView group : groups) {
      NodeShape shape = group.template().orElseThrow();
      Room empty = EmptyRoom.of(group).orElseThrow();
      int rank = priorities.indexOf(group.options().priority());
      boolean reserved = group.state().capacityType() == CapacityType.RESERVED;
      if (reserved) {
        found.add(new Offer(group, empty, cost(group, shape), rank, shape.gpus() > 0));
      }
      // Pods without GPUs get a reserved GPU node only as a last resort: it is paid for, but
      // would be missed by the jobs that it was reserved for.
      int tier = reserved ? 2 * priorities.size() : priorities.size() + rank;
      found.add(new Offer(group, empty, cost(group, shape), tier, false));
    }
    found.sort(Comparator.comparingInt(Offer::tier).thenComparingDouble(Offer::cost));
    return ImmutableList.copyOf(found);
  }

  private static double weight(NodeShape shape) {
    Resources size = shape.allocatable();
    return Math.max(
        1e-3,
        shape.gpus()
            + size.cpuMillis() * WEIGHT_PER_CPU_MILLI
            + size.memoryBytes() * WEIGHT_PER_BYTE);
  }
}
