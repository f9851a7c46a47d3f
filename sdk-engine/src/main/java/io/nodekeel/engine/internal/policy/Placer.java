package io.nodekeel.engine.internal.policy;

import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.purchase.Demand;
import io.nodekeel.engine.internal.purchase.Offer;
import io.nodekeel.engine.internal.purchase.Packer;
import io.nodekeel.engine.internal.purchase.Packing;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds nodes for a set of pods: first among those that exist or are on their way, then new ones.
 */
final class Placer {
  /** Large pods go first, while there is still a choice of room. */
  private static final Comparator<PodShape> LARGEST_FIRST =
      Comparator.<PodShape>comparingLong(
              shape -> (long) shape.gpus().devices() * shape.gpus().shareOf(0))
          .thenComparingLong(shape -> shape.requests().cpuMillis())
          .thenComparingLong(shape -> shape.requests().memoryBytes())
          .reversed();

  /** New nodes for the pods that found no room, not yet bought. */
  record Quote(Demand demand, Packing packing) {}

  private final Draft draft;
  private final Map<String, Bin> nominated;

  Placer(Draft draft) {
    this.draft = draft;
    nominated =
        draft.memory.nominations().resolve(draft.snapshot.cluster().pendingPods(), draft.fleet);
  }

  Optional<Bin> nominationOf(Pod pod) {
    return Optional.ofNullable(nominated.get(pod.id()));
  }

  /** Puts what it can on the fleet as it is, and prices new nodes for the rest. */
  Quote quote(List<Pod> pods, Scope scope) {
    Demand demand = new Demand(useExistingRoom(pods, scope));
    List<Offer> offers =
        demand.classes() == 0
            ? List.of()
            : draft.market.offers().stream().filter(offer -> scope.covers(offer.group())).toList();
    return new Quote(demand, Packer.pack(demand, offers, draft.allowance));
  }

  /** Places and buys for as many of the pods as it can, and returns the others. */
  List<Pod> place(List<Pod> pods, Scope scope) {
    int start = draft.fleet.placements().size();
    Quote quote = quote(pods, scope);
    draft.buy(quote.packing(), quote.demand());
    return notPlacedSince(start, pods);
  }

  /** The groups within the scope. */
  List<GroupView> groupsIn(Scope scope) {
    return draft.snapshot.groups().values().stream().filter(scope::covers).toList();
  }

  private List<Pod> useExistingRoom(List<Pod> pods, Scope scope) {
    int start = draft.fleet.placements().size();
    Map<PodShape, List<Pod>> byShape = new LinkedHashMap<>();
    for (Pod pod : pods) {
      Bin bin = nominated.get(pod.id());
      if (bin == null || !scope.covers(bin) || !draft.fleet.place(pod, bin)) {
        byShape.computeIfAbsent(pod.shape(), shape -> new ArrayList<>()).add(pod);
      }
    }
    byShape.entrySet().stream()
        .sorted(Map.Entry.comparingByKey(LARGEST_FIRST))
        .forEach(alike -> draft.fleet.placeAlike(alike.getValue(), scope::covers));
    return notPlacedSince(start, pods);
  }

  private List<Pod> notPlacedSince(int start, List<Pod> pods) {
    List<Fleet.Placed> all = draft.fleet.placements();
    Set<Pod> placed = Sets.newIdentityHashSet();
    all.subList(start, all.size()).forEach(placement -> placed.add(placement.pod()));
    return pods.stream().filter(pod -> !placed.contains(pod)).toList();
  }
}
