package io.nodekeel.engine.internal.policy;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.RemovalLedger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Works out whether some nodes can be traded for cheaper room, and puts the trade in the plan. */
final class Trades {
  /** The scheduler will not copy our packing, so a narrow gain often comes to nothing. */
  private static final double LEAST_SAVING = 0.05;

  /**
   * Moving a pod is taken to cost as much as running it for this long, which the saving has to
   * repay.
   */
  private static final double COST_OF_MOVING_HOURS = 1;

  private static final int MOST_NODES_AT_ONCE = 4;

  record Option(List<SettledNode> old, double saving) {}

  private final Draft draft;
  private final RemovalLedger ledger;
  private final Supplier<Placer> placer;
  private final Map<GroupView, Reason> growth = new LinkedHashMap<>();

  Trades(Draft draft, RemovalLedger ledger) {
    this.draft = draft;
    this.ledger = ledger;
    placer = Suppliers.memoize(() -> Placer.byCostAlone(draft));
  }

  /** Call it once, after the last {@link #carryOut}. */
  void recordGrowth() {
    growth.forEach(
        (group, reason) ->
            draft.plan.add(new Action.Grow(group.id(), draft.allowance.bought(group), reason)));
  }

  /**
   * The partners that come next in waste are often nodes like this one, whose pods may pair up. The
   * most wasteful of all have the most to give.
   */
  Optional<Option> bestAround(SettledNode seed, List<SettledNode> candidates) {
    return IntStream.of(candidates.indexOf(seed), 0)
        .distinct()
        .mapToObj(from -> bestWith(seed, candidates.subList(from, candidates.size())))
        .flatMap(Optional::stream)
        .max(Comparator.comparingDouble(Option::saving));
  }

  /**
   * Tries the node alone, and then with more and more others of its kind that are not too young to
   * repay.
   */
  private Optional<Option> bestWith(SettledNode seed, List<SettledNode> candidates) {
    List<SettledNode> old = Lists.newArrayList(seed);
    Iterator<SettledNode> others =
        candidates.stream()
            .filter(
                other ->
                    !other.bin().equals(seed.bin())
                        && other.hasGpus() == seed.hasGpus()
                        && isStillFree(other)
                        && (other.settledHours() >= seed.settledHours()
                            || repaysTheMoves(other.waste(), List.of(other))))
            .iterator();
    Option best = null;
    while (true) {
      Optional<Bill> bill =
          draft
              .quote(() -> rehouse(old))
              .filter(
                  nodes ->
                      nodes.isEmpty()
                          || draft.quote(() -> survivesTheScheduler(old, nodes)).isPresent());
      double cost = old.stream().mapToDouble(SettledNode::cost).sum();
      double saving = cost - bill.map(Bill::cost).orElse(cost);
      if (bill.isPresent()
          && isAcceptable(bill.get(), old)
          && saving >= cost * LEAST_SAVING
          && repaysTheMoves(saving, old)
          && (best == null || saving > best.saving())) {
        best = new Option(List.copyOf(old), saving);
      }
      if (old.size() == MOST_NODES_AT_ONCE || !others.hasNext()) {
        return Optional.ofNullable(best);
      }
      old.add(others.next());
    }
  }

  /** Nodes beyond a budget stay for now; with the new nodes there, they become unneeded. */
  void carryOut(Option option) {
    int start = draft.fleet.placements().size();
    checkState(rehouse(option.old()), "quoted pods do not fit");
    List<Fleet.Placed> placements = draft.fleet.placements();
    Set<GroupView> awaited =
        placements.subList(start, placements.size()).stream()
            .map(Fleet.Placed::bin)
            .filter(bin -> !bin.exists())
            .map(Bin::group)
            .collect(toImmutableSet());
    ImmutableSet<String> growing = awaited.stream().map(GroupView::id).collect(toImmutableSet());
    String names = option.old().stream().map(SettledNode::name).collect(joining(", "));
    long percent =
        Math.round(
            100 * option.saving() / option.old().stream().mapToDouble(SettledNode::cost).sum());
    Reason reason =
        Reason.of(
            Reason.Code.CONSOLIDATION,
            (awaited.isEmpty() ? "Other" : "New")
                + " nodes run the pods of "
                + names
                + " for "
                + percent
                + "% less.");
    awaited.forEach(group -> growth.putIfAbsent(group, reason));
    for (SettledNode each : option.old()) {
      Bin bin = each.bin();
      if (mayGo(bin)) {
        ledger.recordLeaving(bin.view().node(), bin.group());
        ledger.recordDrain(bin.view().node(), bin.group());
        draft.remove(bin, growing, reason);
      }
    }
  }

  /** An earlier replacement may have taken the node, its room or its group's budget. */
  boolean isStillFree(SettledNode candidate) {
    return candidate.bin().isOpen() && !candidate.bin().isClaimed() && mayGo(candidate.bin());
  }

  boolean mayGo(Bin bin) {
    return bin.group().state().capacityType() != CapacityType.RESERVED
        && !bin.group().state().has(GroupState.Trait.BEST_EFFORT_DELETION)
        && ledger.hold(bin.view(), bin.group()).isEmpty()
        && ledger.workingMinimumHold(bin.view(), bin.group()).isEmpty()
        && ledger.groupBudgetHold(bin.view().node(), bin.group()).isEmpty();
  }

  private static boolean repaysTheMoves(double savingPerHour, List<SettledNode> old) {
    double hours = old.stream().mapToDouble(SettledNode::settledHours).min().orElse(0);
    return savingPerHour * hours
        >= COST_OF_MOVING_HOURS
            * old.stream().mapToDouble(each -> each.cost() - each.waste()).sum();
  }

  /** It must buy in no group that the user likes less, and leave each its minimum. */
  private boolean isAcceptable(Bill bill, List<SettledNode> old) {
    return old.stream()
        .map(each -> each.bin().group())
        .allMatch(
            group ->
                bill.worstTier() <= draft.market.tier(group)
                    && old.stream()
                            .filter(each -> each.bin().group().id().equals(group.id()))
                            .count()
                        <= ledger.aboveMinimum(group));
  }

  /**
   * Sets the nodes aside, puts what fits on those that stay, buys for the rest, and says whether
   * all found room.
   */
  private boolean rehouse(List<SettledNode> old) {
    old.forEach(each -> draft.fleet.retire(each.bin()));
    List<Pod> homeless = new ArrayList<>();
    for (Pod pod :
        ImmutableList.sortedCopyOf(
            Evictions.SCHEDULING_ORDER,
            Iterables.concat(Lists.transform(old, SettledNode::pods)))) {
      if (!draft.fleet.placeTightest(pod, Bin::exists)) {
        homeless.add(pod);
      }
    }
    return placer.get().place(homeless, Scope.ANYWHERE).isEmpty();
  }

  /**
   * The scheduler will not copy our packing: it takes the pods in its own order, each to the
   * tightest node.
   */
  private boolean survivesTheScheduler(List<SettledNode> old, Bill bill) {
    old.forEach(each -> draft.fleet.retire(each.bin()));
    bill.nodes().forEach(draft::buy);
    return old.stream()
        .flatMap(each -> each.pods().stream())
        .sorted(Evictions.SCHEDULING_ORDER)
        .allMatch(draft.fleet::placeAsScheduler);
  }
}
