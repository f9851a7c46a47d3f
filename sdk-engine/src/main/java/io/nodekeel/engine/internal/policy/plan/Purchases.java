package io.nodekeel.engine.internal.policy.plan;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.GrowthLimits;
import io.nodekeel.engine.internal.policy.cost.Bill;
import io.nodekeel.engine.internal.purchase.Demand;
import io.nodekeel.engine.internal.purchase.Offer;
import io.nodekeel.engine.internal.purchase.Packing;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** The nodes that this pass has added to the fleet. A rollback of the fleet takes them back. */
public final class Purchases {
  private final Fleet fleet;
  private final SplitRequests splitRequests;
  private final GrowthLimits limits;
  private final List<Offer> billed = new ArrayList<>();

  /** Pods that are newer than this still wait for others to follow. */
  private final Instant batchCutoff;

  private final Map<Bin, String> notes = new HashMap<>();
  private int quotesOpen;

  Purchases(ClusterSnapshot snapshot, Fleet fleet, Instant batchCutoff) {
    this.fleet = fleet;
    this.batchCutoff = batchCutoff;
    splitRequests = new SplitRequests(snapshot);
    limits = new GrowthLimits(snapshot, splitRequests);
  }

  public GrowthLimits limits() {
    return limits;
  }

  public SplitRequests splitRequests() {
    return splitRequests;
  }

  public Bin buy(GroupView group) {
    limits.spend(group, 1);
    fleet.onRollBack(() -> limits.spend(group, -1));
    return fleet.addNode(group);
  }

  /** Buys a node that shows on the {@link Bill} of a quote. */
  public Bin buy(Offer offer) {
    billed.add(offer);
    fleet.onRollBack(() -> billed.remove(billed.size() - 1));
    return buy(offer.group());
  }

  /** Buys the packing's nodes and puts the demand's pods on them, the first of each class first. */
  public void buy(List<Packing.Lot> lots, Demand demand) {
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

  /** Keeps a sentence on why this node was chosen and not another. */
  public void note(Bin bought, String sentence) {
    notes.put(bought, sentence);
  }

  public Optional<String> noteOn(Bin bought) {
    return notes.isEmpty() ? Optional.empty() : Optional.ofNullable(notes.get(bought));
  }

  /** What the attempt would buy; empty if it fails. Either way it is undone. */
  public Optional<Bill> quote(BooleanSupplier attempt) {
    int mark = fleet.mark();
    int start = billed.size();
    quotesOpen++;
    Optional<Bill> bill =
        attempt.getAsBoolean()
            ? Optional.of(new Bill(ImmutableList.copyOf(billed.subList(start, billed.size()))))
            : Optional.empty();
    quotesOpen--;
    fleet.rollBack(mark);
    return bill;
  }

  /**
   * Whether nodes chosen for these pods would really be ordered. If not, a quick search is enough.
   */
  public boolean wouldBuyFor(List<Pod> pods) {
    return quotesOpen == 0 && pods.stream().anyMatch(pod -> !pod.createdAt().isAfter(batchCutoff));
  }

  /** Whether this pass buys the node, which neither exists nor is on its way. */
  public boolean isBought(Bin bin) {
    return !bin.exists()
        && bin.target() instanceof Assignment.NewNode slot
        && slot.index() >= bin.group().upcoming();
  }
}
