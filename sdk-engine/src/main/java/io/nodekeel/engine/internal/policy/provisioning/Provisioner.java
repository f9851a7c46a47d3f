package io.nodekeel.engine.internal.policy.provisioning;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.policy.plan.PlacementHints;
import io.nodekeel.engine.internal.policy.plan.PlanState;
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
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Supplier;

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

  private final Function<List<Pod>, List<Offer>> offers;
  private final Colocation colocation;

  /** For pods that need a node, where a group that has just failed them is the last resort. */
  public static Provisioner preferringUntriedGroups(PlanState plan) {
    return new Provisioner(
        plan, new UntriedGroupsFirst(plan.snapshot(), plan.costs().market())::offersFor);
  }

  /** For pods that are moved only to save money. */
  public static Provisioner byCostAlone(PlanState plan) {
    return new Provisioner(plan, pods -> plan.costs().market().offers());
  }

  /** For pods that get only the room that there is. */
  public static Provisioner withoutBuying(PlanState plan) {
    return new Provisioner(plan, pods -> List.of());
  }

  private Provisioner(PlanState plan, Function<List<Pod>, List<Offer>> offers) {
    this.plan = plan;
    this.offers = offers;
    colocation = new Colocation(plan, this);
    fleet = plan.fleet();
    closed = Suppliers.memoize(() -> ClosedNode.inOrderOfReopening(plan.fleet()));
    nominated = plan.nominated();
  }

  public Optional<Bin> nominationOf(Pod pod) {
    return Optional.ofNullable(nominated.get(pod.id())).map(PlacementHints.Resolved::bin);
  }

  /** Places and buys for as many of the pods as it can, and returns the others. */
  public List<Pod> place(List<Pod> pods, NodeScope scope) {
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
      if (scope.covers(nomination(pod).bin())) {
        fleet.place(pod, nomination(pod).bin());
      }
    }
    return known.isEmpty() ? pods : notPlacedSince(start, pods);
  }

  private PlacementHints.Resolved nomination(Pod pod) {
    return requireNonNull(nominated.get(pod.id()));
  }

  private void packTogether(List<Pod> pods, NodeScope scope) {
    int start = fleet.placements().size();
    byShape(pods)
        .forEach(alike -> fleet.placeAlike(alike, bin -> !bin.isClosed() && scope.covers(bin)));
    byShape(notPlacedSince(start, pods))
        .forEach(alike -> reopenFor(alike, scope, /* atAnyRisk= */ false));
    if (fleet.placements().size() - start < pods.size()
        && !closed.get().isEmpty()
        && !buyIf(notPlacedSince(start, pods), scope, this::givesSmallPodsSmallNodes)) {
      byShape(notPlacedSince(start, pods))
          .forEach(alike -> reopenFor(alike, scope, /* atAnyRisk= */ true));
    }
    buyIf(notPlacedSince(start, pods), scope, (packing, demand) -> true);
  }

  private boolean buyIf(List<Pod> pods, NodeScope scope, BiPredicate<Packing, Demand> acceptable) {
    if (pods.isEmpty()) {
      return true;
    }
    Demand demand = new Demand(pods);
    List<Offer> inScope = offersIn(scope, pods);
    Packing packing =
        Packer.pack(demand, inScope, plan.purchases().limits(), plan.purchases().wouldBuyFor(pods));
    if (!acceptable.test(packing, demand)) {
      return false;
    }
    plan.purchases()
        .buy(
            plan.costs().upsizing(plan.purchases().limits()).apply(packing, demand, inScope),
            demand);
    return true;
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
    for (ClosedNode node : closed.get()) {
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
    PodShape shape = alike.get(0).shape();
    Supplier<OffersUnderRules> ruled =
        Suppliers.memoize(
            () -> new OffersUnderRules(plan, offersIn(scope, alike), shape, alike.size()));
    for (int next = 0; next < alike.size(); next++) {
      Pod pod = alike.get(next);
      if (!fleet.placeTightest(pod, scope::covers)) {
        Offer offer = ruled.get().bestFor(alike.size() - next).orElse(null);
        if (offer == null) {
          return;
        }
        checkState(
            fleet.place(pod, plan.purchases().buy(offer)),
            "a pod does not fit the node bought for it");
      }
    }
  }

  public List<Offer> offersFor(List<Pod> pods) {
    return offers.apply(pods);
  }

  List<Offer> offersIn(NodeScope scope, List<Pod> pods) {
    return offersFor(pods).stream().filter(offer -> scope.covers(offer.group())).toList();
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
    if (all.size() == start) {
      return pods;
    }
    Set<Pod> placed = Sets.newIdentityHashSet();
    all.subList(start, all.size()).forEach(placement -> placed.add(placement.pod()));
    return pods.stream().filter(pod -> !placed.contains(pod)).toList();
  }
}
