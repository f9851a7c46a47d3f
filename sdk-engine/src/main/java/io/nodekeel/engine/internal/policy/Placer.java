package io.nodekeel.engine.internal.policy;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Suppliers;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.purchase.Demand;
import io.nodekeel.engine.internal.purchase.Offer;
import io.nodekeel.engine.internal.purchase.Packer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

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

  private final Draft draft;
  private final Fleet fleet;
  private final Map<String, Bin> nominated;

  Placer(Draft draft) {
    this.draft = draft;
    fleet = draft.fleet;
    nominated = draft.memory.nominations().resolve(draft.snapshot.cluster().pendingPods(), fleet);
  }

  Optional<Bin> nominationOf(Pod pod) {
    return Optional.ofNullable(nominated.get(pod.id()));
  }

  /** Places and buys for as many of the pods as it can, and returns the others. */
  List<Pod> place(List<Pod> pods, Scope scope) {
    List<Pod> left = useNominations(pods, scope);
    // Pods under neighbour rules are pickier, so they go first and the others fill their nodes.
    left = placeUnderRules(left, scope);
    int start = fleet.placements().size();
    packTogether(left.stream().filter(pod -> !fleet.isUnderRules(pod.shape())).toList(), scope);
    return placeUnderRules(notPlacedSince(start, left), scope);
  }

  /** The groups within the scope. */
  List<GroupView> groupsIn(Scope scope) {
    return draft.snapshot.groups().values().stream().filter(scope::covers).toList();
  }

  private List<Pod> useNominations(List<Pod> pods, Scope scope) {
    List<Pod> left = new ArrayList<>();
    for (Pod pod : pods) {
      Bin bin = nominated.get(pod.id());
      if (bin == null || !scope.covers(bin) || !fleet.place(pod, bin)) {
        left.add(pod);
      }
    }
    return left;
  }

  private void packTogether(List<Pod> pods, Scope scope) {
    int start = fleet.placements().size();
    byShape(pods).forEach(alike -> fleet.placeAlike(alike, scope::covers));
    Demand demand = new Demand(notPlacedSince(start, pods));
    if (demand.classes() > 0) {
      draft.buy(Packer.pack(demand, offersIn(scope), draft.allowance), demand);
    }
  }

  /**
   * Goes pod by pod, since each changes where the next may go, and may be what another waits for.
   */
  private List<Pod> placeUnderRules(List<Pod> pods, Scope scope) {
    List<Pod> left = pods;
    while (true) {
      int start = fleet.placements().size();
      for (List<Pod> alike :
          byShape(left.stream().filter(pod -> fleet.isUnderRules(pod.shape())).toList())) {
        placeOneByOne(alike, scope);
      }
      if (fleet.placements().size() == start) {
        return left;
      }
      left = notPlacedSince(start, left);
    }
  }

  private void placeOneByOne(List<Pod> alike, Scope scope) {
    PodShape shape = alike.get(0).shape();
    Supplier<RuledOffers> offers =
        Suppliers.memoize(() -> new RuledOffers(draft, offersIn(scope), shape, alike.size()));
    for (int next = 0; next < alike.size(); next++) {
      Pod pod = alike.get(next);
      if (!fleet.placeTightest(pod, scope::covers)) {
        Offer offer = offers.get().bestFor(alike.size() - next).orElse(null);
        if (offer == null) {
          return;
        }
        checkState(fleet.place(pod, draft.buy(offer)), "a pod does not fit the node bought for it");
      }
    }
  }

  private List<Offer> offersIn(Scope scope) {
    return draft.market.offers().stream().filter(offer -> scope.covers(offer.group())).toList();
  }

  private static List<List<Pod>> byShape(List<Pod> pods) {
    Map<PodShape, List<Pod>> byShape = new LinkedHashMap<>();
    pods.forEach(pod -> byShape.computeIfAbsent(pod.shape(), shape -> new ArrayList<>()).add(pod));
    return byShape.entrySet().stream()
        .sorted(Map.Entry.comparingByKey(LARGEST_FIRST))
        .map(Map.Entry::getValue)
        .toList();
  }

  private List<Pod> notPlacedSince(int start, List<Pod> pods) {
    List<Fleet.Placed> all = fleet.placements();
    Set<Pod> placed = Sets.newIdentityHashSet();
    all.subList(start, all.size()).forEach(placement -> placed.add(placement.pod()));
    return pods.stream().filter(pod -> !placed.contains(pod)).toList();
  }
}
