package io.nodekeel.engine.internal.policy;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.PolicyContext;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.GrowthLimits;
import io.nodekeel.engine.internal.purchase.Demand;
import io.nodekeel.engine.internal.purchase.Market;
import io.nodekeel.engine.internal.purchase.Offer;
import io.nodekeel.engine.internal.purchase.Packing;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** The working state of one pass of the default policy. */
final class Draft {
  final ClusterSnapshot snapshot;
  final PolicyContext context;
  final Memory memory;
  final boolean keepsHeadroom;
  final Fleet fleet;
  final RecentDemand recent;
  private final Set<Bin> removed = new HashSet<>();
  final Market market;
  final SplitRequests splitRequests;
  final GrowthLimits growthLimits;
  final ScalingPlan.Builder plan = ScalingPlan.builder();
  private final List<Offer> purchases = new ArrayList<>();
  private final Duration batchDelay;
  private int quotesOpen;
  ConsolidationProgress consolidation;

  Draft(
      ClusterSnapshot snapshot, PolicyContext context, Duration batchDelay, boolean keepsHeadroom) {
    this.batchDelay = batchDelay;
    this.keepsHeadroom = keepsHeadroom;
    this.snapshot = snapshot;
    this.context = context;
    memory = context.memory(Memory.class).orElse(Memory.NONE);
    consolidation = memory.search();
    fleet = new Fleet(snapshot);
    fleet.countOnClosedNodes();
    recent = memory.recent().updated(snapshot, context.now());
    market = new Market(snapshot);
    splitRequests = new SplitRequests(snapshot);
    growthLimits = new GrowthLimits(snapshot.headroom(), splitRequests);
  }

  Bin buy(GroupView group) {
    growthLimits.spend(group, 1);
    fleet.onRollBack(() -> growthLimits.spend(group, -1));
    return fleet.addNode(group);
  }

  /** Buys a node that shows on the {@link Bill}. */
  Bin buy(Offer offer) {
    purchases.add(offer);
    fleet.onRollBack(() -> purchases.remove(purchases.size() - 1));
    return buy(offer.group());
  }

  /** Buys the packing's nodes and puts the demand's pods on them, the first of each class first. */
  void buy(List<Packing.Lot> lots, Demand demand) {
    int[] next = new int[demand.classes()];
    for (Packing.Lot lot : lots) {
      for (int i = 0; i < lot.nodes(); i++) {
        Bin bin = buy(lot.offer());
        lot.podClasses()
            .forEach(
                podClass ->
                    checkState(
                        fleet.place(demand.pods(podClass).get(next[podClass]++), bin),
                        "a packed pod does not fit"));
      }
    }
  }

  void remove(Bin bin, ImmutableSet<String> afterGrowthOf, Reason reason) {
    removed.add(bin);
    plan.add(new Action.Remove(bin.name(), afterGrowthOf, reason));
  }

  boolean isRemoved(Bin bin) {
    return !removed.isEmpty() && removed.contains(bin);
  }

  int purchaseCount() {
    return purchases.size();
  }

  Bill billSince(int purchaseCount) {
    return new Bill(ImmutableList.copyOf(purchases.subList(purchaseCount, purchases.size())));
  }

  /** What the attempt would buy; empty if it fails. Either way it is undone. */
  Optional<Bill> quote(BooleanSupplier attempt) {
    int mark = fleet.mark();
    int start = purchaseCount();
    quotesOpen++;
    Optional<Bill> bill = attempt.getAsBoolean() ? Optional.of(billSince(start)) : Optional.empty();
    quotesOpen--;
    fleet.rollBack(mark);
    return bill;
  }

  /**
   * Whether nodes that are chosen for the pods now are for real: not in a quote, nor while more
   * pods may follow.
   */
  boolean wouldBuyFor(List<Pod> pods) {
    Instant due = context.now().minus(batchDelay);
    return quotesOpen == 0 && pods.stream().anyMatch(pod -> !pod.createdAt().isAfter(due));
  }

  /** Whether this pass buys the node, which neither exists nor is on its way. */
  boolean isBought(Bin bin) {
    return !bin.exists()
        && bin.target() instanceof Assignment.NewNode slot
        && slot.index() >= bin.group().upcoming();
  }

  /** Keeps the timer running, and says whether it has run for {@code length}. */
  boolean hasLasted(String timer, Duration length) {
    plan.timer(timer);
    Instant due = context.since(timer).plus(length);
    if (due.isAfter(context.now())) {
      plan.revisitAt(due);
      return false;
    }
    return true;
  }
}
