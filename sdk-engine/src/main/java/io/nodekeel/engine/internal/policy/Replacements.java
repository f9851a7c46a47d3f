package io.nodekeel.engine.internal.policy;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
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
import io.nodekeel.engine.internal.placement.RemovalLedger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Buys cheaper nodes for the pods of wasteful ones, which are drained once the new ones are ready.
 */
final class Replacements {
  /** The search is the dearest part of a pass, and waste builds up slowly. */
  private static final Duration INTERVAL = Duration.ofMinutes(10);

  /** A pod this old tends to run on and repay its move. Nodes too must be, which bounds churn. */
  private static final Duration SETTLED_AGE = Duration.ofHours(1);

  /** The scheduler will not copy our packing, so a narrow gain often comes to nothing. */
  private static final double LEAST_SAVING = 0.15;

  private static final int MOST_NODES_AT_ONCE = 4;
  private static final int MOST_SEEDS = 6;

  /**
   * How far the search has come.
   *
   * @param fruitless nodes from which it found nothing, with the number of pods that each had then
   * @param replaced nodes that have a replacement but were beyond a budget. They are drained in
   *     turn, however well they are used
   */
  record Search(
      Instant nextAt, ImmutableMap<String, Integer> fruitless, ImmutableSet<String> replaced) {
    static final Search NONE = new Search(Instant.MIN, ImmutableMap.of(), ImmutableSet.of());
  }

  private record Candidate(Bin bin, List<Pod> pods, double cost, double waste) {
    String name() {
      return bin.name();
    }
  }

  private record Option(List<Candidate> old, double saving) {}

  private final Draft draft;
  private final RemovalLedger ledger;

  Replacements(Draft draft, RemovalLedger ledger) {
    this.draft = draft;
    this.ledger = ledger;
  }

  /** Adds at most one replacement to the plan. */
  Search plan() {
    Search last = draft.memory.search();
    Instant now = draft.context.now();
    if (!isCalm()) {
      return last;
    }
    if (last.nextAt().isAfter(now) && !last.nextAt().isAfter(now.plus(INTERVAL))) {
      draft.plan.revisitAt(last.nextAt());
      return last;
    }
    List<Candidate> candidates = candidates();
    Map<String, Integer> fruitless = new HashMap<>();
    Deque<Candidate> untried = new ArrayDeque<>();
    for (Candidate candidate : candidates) {
      if (Objects.equals(last.fruitless().get(candidate.name()), candidate.pods().size())) {
        fruitless.put(candidate.name(), candidate.pods().size());
      } else {
        untried.add(candidate);
      }
    }
    Optional<Option> found = Optional.empty();
    for (int tried = 0; tried < MOST_SEEDS && found.isEmpty() && !untried.isEmpty(); tried++) {
      Candidate seed = untried.remove();
      found = bestAround(seed, candidates);
      found.ifPresentOrElse(this::carryOut, () -> fruitless.put(seed.name(), seed.pods().size()));
    }
    if (!untried.isEmpty()) {
      draft.plan.revisitAt(now.plus(INTERVAL));
    }
    Stream<String> stillWaiting =
        last.replaced().stream()
            .filter(name -> draft.fleet.named(name).filter(bin -> !bin.isOpen()).isPresent());
    Stream<String> replaced =
        found.stream().flatMap(option -> option.old().stream()).map(Candidate::name);
    return new Search(
        now.plus(INTERVAL),
        ImmutableMap.copyOf(fruitless),
        Stream.concat(stillWaiting, replaced).collect(toImmutableSet()));
  }

  /** Pods that are moving, or a purchase in this pass, would blur the comparison. */
  private boolean isCalm() {
    return draft.snapshot.displacedPods().isEmpty()
        && draft.snapshot.groups().values().stream()
            .allMatch(group -> draft.allowance.bought(group) == 0 && group.upcoming() == 0);
  }

  /** The nodes that cost more than their pods should, the most wasteful first. */
  private List<Candidate> candidates() {
    List<Candidate> candidates = new ArrayList<>();
    for (Bin bin : draft.fleet.existing()) {
      if (bin.isOpen() && bin.isManaged() && !bin.isIdle() && !bin.isClaimed()) {
        double cost = draft.market.cost(bin.group(), bin.room().shape());
        List<Pod> pods = Evictions.podsToHouse(bin.view().node());
        double waste = cost;
        for (Pod pod : pods) {
          waste -= draft.market.fairCost(pod.shape());
        }
        if (waste >= cost * LEAST_SAVING && mayGo(bin) && hasSettled(bin, pods)) {
          candidates.add(new Candidate(bin, pods, cost, waste));
        }
      }
    }
    candidates.sort(Comparator.comparingDouble(Candidate::waste).reversed());
    return candidates;
  }

  private boolean mayGo(Bin bin) {
    return bin.group().state().capacityType() != CapacityType.RESERVED
        && !bin.group().state().has(GroupState.Trait.BEST_EFFORT_DELETION)
        && ledger.hold(bin.view(), bin.group()).isEmpty()
        && ledger.groupBudgetHold(bin.view().node(), bin.group()).isEmpty();
  }

  private boolean hasSettled(Bin bin, List<Pod> pods) {
    Instant due =
        bin.view()
            .node()
            .createdAt()
            .plus(Comparators.max(SETTLED_AGE, bin.group().options().unneededTime()));
    for (Pod pod : pods) {
      due = Comparators.max(due, pod.createdAt().plus(SETTLED_AGE));
    }
    if (due.isAfter(draft.context.now())) {
      draft.plan.revisitAt(due);
      return false;
    }
    return !pods.isEmpty();
  }

  /** Tries the node alone, and then with more and more of the others of its kind. */
  private Optional<Option> bestAround(Candidate seed, List<Candidate> candidates) {
    List<Candidate> old = Lists.newArrayList(seed);
    Iterator<Candidate> others =
        candidates.stream()
            .filter(other -> !other.equals(seed) && hasGpus(other) == hasGpus(seed))
            .iterator();
    Option best = null;
    while (true) {
      Optional<Bill> bill = draft.quote(() -> rehouse(old));
      double cost = old.stream().mapToDouble(Candidate::cost).sum();
      double saving = cost - bill.map(Bill::cost).orElse(cost);
      if (bill.isPresent()
          && isAcceptable(bill.get(), old)
          && saving >= cost * LEAST_SAVING
          && (best == null || saving > best.saving())) {
        best = new Option(List.copyOf(old), saving);
      }
      if (old.size() == MOST_NODES_AT_ONCE || !others.hasNext()) {
        return Optional.ofNullable(best);
      }
      old.add(others.next());
    }
  }

  /** It must buy in no group that the user likes less, and leave each its minimum. */
  private boolean isAcceptable(Bill bill, List<Candidate> old) {
    return !bill.isEmpty()
        && old.stream()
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
  private boolean rehouse(List<Candidate> old) {
    old.forEach(each -> draft.fleet.retire(each.bin()));
    List<Pod> homeless = new ArrayList<>();
    for (Pod pod :
        ImmutableList.sortedCopyOf(
            Evictions.SCHEDULING_ORDER, Iterables.concat(Lists.transform(old, Candidate::pods)))) {
      if (!draft.fleet.placeTightest(pod, Bin::exists)) {
        homeless.add(pod);
      }
    }
    return new Placer(draft).place(homeless, Scope.ANYWHERE).isEmpty();
  }

  /** Nodes beyond a budget stay for now; with the new nodes there, they become unneeded. */
  private void carryOut(Option option) {
    int start = draft.purchaseCount();
    checkState(rehouse(option.old()), "quoted pods do not fit");
    String names = option.old().stream().map(Candidate::name).collect(joining(", "));
    long percent =
        Math.round(
            100 * option.saving() / option.old().stream().mapToDouble(Candidate::cost).sum());
    Reason reason =
        Reason.of(
            Reason.Code.CONSOLIDATION,
            "New nodes run the pods of " + names + " for " + percent + "% less.");
    ImmutableSet<String> growing = draft.billSince(start).groupIds();
    for (GroupView group : draft.snapshot.groups().values()) {
      if (growing.contains(group.id())) {
        draft.plan.add(new Action.Grow(group.id(), draft.allowance.bought(group), reason));
      }
    }
    for (Candidate each : option.old()) {
      Bin bin = each.bin();
      if (mayGo(bin)) {
        ledger.recordLeaving(bin.view().node(), bin.group());
        ledger.recordDrain(bin.view().node(), bin.group());
        draft.plan.add(new Action.Remove(bin.name(), growing, reason));
      }
    }
  }

  private static boolean hasGpus(Candidate candidate) {
    return candidate.bin().room().shape().gpus() > 0;
  }
}
