package io.nodekeel.engine.internal.policy.provisioning;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.DeliveryRecord;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.policy.cost.SpotRules;
import io.nodekeel.engine.internal.policy.plan.PlacementHints;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.purchase.Demand;
import io.nodekeel.engine.internal.purchase.Offer;
import io.nodekeel.engine.internal.purchase.Packing;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Finds nodes for a set of pods: first among those that exist or are on their way, then new ones.
 */
public final class Provisioner {
  /** Large pods go first, while there is still a choice of room. */
  private static final Comparator<PodShape> LARGEST_FIRST =
      Comparator.<PodShape>comparingLong(
              shape -> (long) shape.gpus().devices() * shape.gpus().shareOf(0))
          .thenComparingLong(shape -> shape.requests().cpuMillis())
          .thenComparingLong(shape -> shape.requests().memoryBytes())
          .reversed();

  private final PlanState plan;
  private final Fleet fleet;
  private final Supplier<List<ClosedNode>> closed;
  private final Map<String, PlacementHints.Resolved> nominated;

  private final SpotRules spot;
  private final OfferSource offers;
  private final TieBreaker ties;
  private final BulkPurchase bulk;
  private final Colocation colocation;
  private final Map<PodShape, Boolean> suitsSpot = new HashMap<>();

  /** For pods that need a node, where a group that is in doubt is the last resort. */
  public static Provisioner preferringUntriedGroups(PlanState plan) {
    return new Provisioner(plan, new ReliableGroupsFirst(plan));
  }

  /**
   * For pods that are moved only to save money. They run meanwhile, so the cloud's advice does not
   * matter, and none is moved to a group that keeps losing machines.
   */
  public static Provisioner byCostAlone(PlanState plan) {
    List<Offer> steady =
        plan.costs().market().offers().stream()
            .filter(offer -> !DeliveryRecord.of(offer.group()).losesMachines())
            .toList();
    return new Provisioner(plan, pods -> steady);
  }

  /** For pods that get only the room that there is. */
  public static Provisioner withoutBuying(PlanState plan) {
    return new Provisioner(plan, pods -> List.of());
  }

  private Provisioner(PlanState plan, OfferSource offers) {
    this.plan = plan;
    this.offers = offers;
    spot = plan.costs().spot();
    ties = new TieBreaker(plan);
    bulk = new BulkPurchase(plan, offers, ties);
    colocation = new Colocation(plan, this);
    fleet = plan.fleet();
    closed = Suppliers.memoize(() -> ClosedNode.inOrderOfReopening(plan.fleet()));
    nominated = plan.nominated();
  }

  public TieBreaker ties() {
    return ties;
  }

  public Optional<Bin> nominationOf(Pod pod) {
    return Optional.ofNullable(nominated.get(pod.id())).map(PlacementHints.Resolved::bin);
  }

  /** Places and buys for as many of the pods as it can, and returns the others. */
  public List<Pod> place(List<Pod> pods, NodeScope scope) {
    if (pods.isEmpty()) {
      return pods;
    }
    List<Pod> left = useNominations(pods, scope);
    int nominations = fleet.placements().size();
    colocation.place(left, scope);
    left = notPlacedSince(nominations, left);
    // Pods under neighbour rules are pickier, so they go first and the others fill their nodes.
    left = placeUnderRules(left, scope);
    int start = fleet.placements().size();
    packTogether(left.stream().filter(pod -> !fleet.isUnderRules(pod.shape())).toList(), scope);
    return placeUnderRules(notPlacedSince(start, left), scope);
  }

  /** Whether no node has room for the pod and none could be bought, wherever it may go. */
  public boolean isHopeless(Pod pod) {
    for (Offer offer : offers.offersFor(List.of(pod))) {
      if (offer.empty().accepts(pod.shape())
          && plan.purchases().limits().remaining(offer.group()) > 0) {
        return false;
      }
    }
    return Iterables.isEmpty(fleet.accepting(pod.shape()));
  }

  /** The groups within the scope. */
  public List<GroupView> groupsIn(NodeScope scope) {
    return plan.snapshot().groups().values().stream().filter(scope::covers).toList();
  }

  private List<Pod> useNominations(List<Pod> pods, NodeScope scope) {
    int start = fleet.placements().size();
    List<Pod> known = new ArrayList<>(pods);
    known.removeIf(pod -> !nominated.containsKey(pod.id()));
    // In another order, GPU shares would fall on other devices, and a tight packing would not fit.
    known.sort(Comparator.comparingInt(pod -> nomination(pod).rank()));
    for (Pod pod : known) {
      Bin bin = nomination(pod).bin();
      if (scope.covers(bin)
          && !(SpotRules.isSpot(bin) && spot.accessOf(pod) == SpotRules.Access.NONE)) {
        fleet.place(pod, bin);
      }
    }
    return known.isEmpty() ? pods : notPlacedSince(start, pods);
  }

  private PlacementHints.Resolved nomination(Pod pod) {
    return requireNonNull(nominated.get(pod.id()));
  }

  /**
   * Pods that are kept off Spot go first, and the others may fill the room that their nodes leave.
   */
  private void packTogether(List<Pod> pods, NodeScope scope) {
    if (spot.groups().isEmpty()
        || pods.stream().allMatch(pod -> spot.accessOf(pod) == SpotRules.Access.ALLOWED)) {
      pack(pods, scope, pod -> scope::covers);
      return;
    }
    int start = fleet.placements().size();
    pack(
        pods.stream()
            .filter(pod -> spot.accessOf(pod) != SpotRules.Access.ALLOWED || !suitsSpot(pod))
            .toList(),
        scope.offSpot(),
        pod -> usableBy(pod, scope));
    pack(
        notPlacedSince(start, pods).stream()
            .filter(pod -> spot.accessOf(pod) != SpotRules.Access.NONE)
            .toList(),
        scope,
        pod -> scope::covers);
  }

  private boolean suitsSpot(Pod pod) {
    return suitsSpot.computeIfAbsent(
        pod.shape(),
        shape ->
            spot.groups().stream().anyMatch(group -> plan.costs().market().suits(group, shape)));
  }

  /** The nodes on which the pod is planned before anything is bought for it. */
  Predicate<Bin> usableBy(Pod pod, NodeScope scope) {
    SpotRules.Access access = spot.accessOf(pod);
    return access == SpotRules.Access.ALLOWED
        ? scope::covers
        : bin -> scope.covers(bin) && spot.permits(access, bin);
  }

  /** Uses the open nodes that each pod may, and then reopens and buys within the scope. */
  private void pack(List<Pod> pods, NodeScope scope, Function<Pod, Predicate<Bin>> usable) {
    int start = fleet.placements().size();
    for (List<Pod> alike : byShape(pods)) {
      Predicate<Bin> allowed = usable.apply(alike.get(0));
      fleet.placeAlike(alike, bin -> !bin.isClosed() && allowed.test(bin));
    }
    byShape(notPlacedSince(start, pods))
        .forEach(alike -> reopenFor(alike, scope, /* atAnyRisk= */ false));
    if (fleet.placements().size() - start < pods.size()
        && !closed.get().isEmpty()
        && !bulk.buyIf(notPlacedSince(start, pods), scope, this::givesSmallPodsSmallNodes)) {
      byShape(notPlacedSince(start, pods))
          .forEach(alike -> reopenFor(alike, scope, /* atAnyRisk= */ true));
    }
    bulk.buy(notPlacedSince(start, pods), scope);
  }

  /**
   * Buying is better than reopening a closed node only if no new node could be pinned in its turn.
   */
  private boolean givesSmallPodsSmallNodes(Packing packing, Demand demand) {
    return packing.isComplete()
        && packing.lots().stream()
            .noneMatch(
                lot ->
                    lot.podClasses().stream()
                        .allMatch(
                            podClass ->
                                plan.costs()
                                    .pinningRisk()
                                    .couldPin(demand.pods(podClass).get(0), lot.offer().group())));
  }

  private void reopenFor(List<Pod> alike, NodeScope scope, boolean atAnyRisk) {
    int placed = 0;
    // Nodes that such pods could not pin come first. They were closed only because they waited to
    // go.
    List<ClosedNode> inOrder = new ArrayList<>(closed.get());
    inOrder.sort(
        Comparator.comparing(
            node -> plan.costs().pinningRisk().couldPin(alike.get(0), node.bin().group())));
    for (ClosedNode node : inOrder) {
      while (placed < alike.size()
          && scope.covers(node.bin())
          && (atAnyRisk
              || !plan.costs()
                  .pinningRisk()
                  .couldProlong(alike.get(placed), node.bin().group(), node.heldSince()))
          && fleet.place(alike.get(placed), node.bin())) {
        placed++;
      }
    }
  }

  /**
   * Goes pod by pod, since each changes where the next may go, and may be what another waits for.
   */
  List<Pod> placeUnderRules(List<Pod> pods, NodeScope scope) {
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

  private void placeOneByOne(List<Pod> alike, NodeScope scope) {
    SpotRules.Access access = spot.accessOf(alike.get(0));
    Predicate<Bin> usable = usableBy(alike.get(0), scope);
    OffersUnderRules first =
        offersUnderRules(alike, access == SpotRules.Access.ALLOWED ? scope : scope.offSpot());
    OffersUnderRules lastResort = offersUnderRules(alike, scope);
    // Under anti-affinity alone a node that has refused one of these pods refuses the rest too.
    boolean refusalsLast =
        access != SpotRules.Access.LAST_RESORT
            && alike.get(0).shape().neighborRules().stream()
                .allMatch(NeighborRule.Apart.class::isInstance);
    int binsBefore = fleet.bins().size();
    for (int next = 0; next < alike.size(); next++) {
      Pod pod = alike.get(next);
      List<Pod> rest = alike.subList(next, alike.size());
      boolean onlyNewest = refusalsLast && fleet.bins().size() > binsBefore;
      boolean placed =
          (onlyNewest
                  ? fleet.place(pod, fleet.bins().get(fleet.bins().size() - 1))
                  : fleet.placeTightest(pod, usable))
              || first.buyForFirstOf(rest)
              || (access == SpotRules.Access.LAST_RESORT
                  && (fleet.placeTightest(pod, scope::covers) || lastResort.buyForFirstOf(rest)));
      if (!placed) {
        return;
      }
    }
  }

  private OffersUnderRules offersUnderRules(List<Pod> alike, NodeScope scope) {
    return new OffersUnderRules(plan, ties, () -> offersIn(scope, alike), alike.get(0).shape());
  }

  public List<Offer> offersFor(List<Pod> pods) {
    return offers.offersFor(pods);
  }

  List<Offer> offersIn(NodeScope scope, List<Pod> pods) {
    return bulk.offersIn(scope, pods);
  }

  /** The pods of each list also agree on what they may have of Spot. */
  private List<List<Pod>> byShape(List<Pod> pods) {
    Map<PodShape, List<Pod>> byShape = new LinkedHashMap<>();
    pods.forEach(pod -> byShape.computeIfAbsent(pod.shape(), shape -> new ArrayList<>()).add(pod));
    return byShape.entrySet().stream()
        .sorted(Map.Entry.comparingByKey(LARGEST_FIRST))
        .map(Map.Entry::getValue)
        .flatMap(alike -> spot.groups().isEmpty() ? Stream.of(alike) : byAccess(alike).stream())
        .toList();
  }

  /** Those with the least choice come first. */
  private Collection<List<Pod>> byAccess(List<Pod> pods) {
    Map<SpotRules.Access, List<Pod>> byAccess = new TreeMap<>(Comparator.reverseOrder());
    pods.forEach(
        pod -> byAccess.computeIfAbsent(spot.accessOf(pod), access -> new ArrayList<>()).add(pod));
    return byAccess.values();
  }

  private List<Pod> notPlacedSince(int start, List<Pod> pods) {
    return notPlacedSince(fleet, start, pods);
  }

  /** No other pods may have been placed since. */
  static List<Pod> notPlacedSince(Fleet fleet, int start, List<Pod> pods) {
    List<Fleet.Placed> all = fleet.placements();
    if (all.size() == start) {
      return pods;
    } else if (all.size() - start == pods.size()) {
      return List.of();
    }
    Set<Pod> placed = Sets.newIdentityHashSet();
    all.subList(start, all.size()).forEach(placement -> placed.add(placement.pod()));
    return pods.stream().filter(pod -> !placed.contains(pod)).toList();
  }
}
