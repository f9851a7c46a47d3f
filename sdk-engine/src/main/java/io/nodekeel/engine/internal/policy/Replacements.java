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
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.RemovalLedger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Moves the pods of settled nodes to cheaper room: on nodes that stay, or on new ones that are
 * ready first.
 */
final class Replacements {
  /** The search is the dearest part of a pass, and waste builds up slowly. */
  private static final Duration INTERVAL = Duration.ofMinutes(10);

  /** A pod this old tends to run on and repay its move. Nodes too must be, which bounds churn. */
  private static final Duration SETTLED_AGE = Duration.ofHours(1);

  /** The scheduler will not copy our packing, so a narrow gain often comes to nothing. */
  private static final double LEAST_SAVING = 0.05;

  /**
   * A node from which nothing was found rests for a quarter of its settled time, and at most this.
   */
  private static final Duration LONGEST_REST = Duration.ofHours(6);

  /**
   * Moving a pod is taken to cost as much as running it for this long, which the saving has to
   * repay.
   */
  private static final double COST_OF_MOVING_HOURS = 1;

  private static final int MOST_NODES_AT_ONCE = 4;

  /**
   * The search goes on for as long as it finds something, and ends after so many failures in a row.
   */
  private static final int MOST_FAILURES = 6;

  /**
   * How far the search has come.
   *
   * @param fruitless nodes from which it found nothing, with the time at which each is tried again
   * @param replaced nodes that have a replacement but were beyond a budget. They are drained in
   *     turn, however well they are used
   */
  record Search(
      Instant nextAt, ImmutableMap<String, Instant> fruitless, ImmutableSet<String> replaced) {
    static final Search NONE = new Search(Instant.MIN, ImmutableMap.of(), ImmutableSet.of());
  }

  private record Candidate(
      Bin bin, List<Pod> pods, double cost, double waste, double settledHours) {
    String name() {
      return bin.name();
    }
  }

  private record Option(List<Candidate> old, double saving) {}

  private final Draft draft;
  private final RemovalLedger ledger;
  private final Map<GroupView, Reason> growth = new LinkedHashMap<>();

  Replacements(Draft draft, RemovalLedger ledger) {
    this.draft = draft;
    this.ledger = ledger;
  }

  /** Adds replacements to the plan, if it is time to look for some. */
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
    Map<String, Instant> fruitless = new HashMap<>();
    List<Candidate> untried = new ArrayList<>();
    for (Candidate candidate : candidates) {
      Instant retryAt = last.fruitless().getOrDefault(candidate.name(), now);
      if (retryAt.isAfter(now) && retryAt.isBefore(now.plus(LONGEST_REST).plus(INTERVAL))) {
        fruitless.put(candidate.name(), retryAt);
      } else {
        untried.add(candidate);
      }
    }
    Set<String> replaced = new LinkedHashSet<>();
    int failures = 0;
    Iterator<Candidate> seeds = untried.iterator();
    while (seeds.hasNext() && failures < MOST_FAILURES) {
      Candidate seed = seeds.next();
      Optional<Option> found = isStillFree(seed) ? bestAround(seed, candidates) : Optional.empty();
      if (found.isPresent()) {
        carryOut(found.get());
        found.get().old().forEach(each -> replaced.add(each.name()));
        failures = 0;
      } else if (!replaced.contains(seed.name())) {
        failures++;
        fruitless.put(
            seed.name(),
            now.plus(
                Comparators.min(
                    LONGEST_REST, Duration.ofMinutes((long) (seed.settledHours() * 60 / 4)))));
      }
    }
    growth.forEach(
        (group, reason) ->
            draft.plan.add(new Action.Grow(group.id(), draft.allowance.bought(group), reason)));
    if (seeds.hasNext() || !replaced.isEmpty()) {
      draft.plan.revisitAt(now.plus(INTERVAL));
    }
    fruitless
        .values()
        .forEach(retryAt -> draft.plan.revisitAt(Comparators.max(retryAt, now.plus(INTERVAL))));

    last.replaced().stream()
        .filter(name -> draft.fleet.named(name).filter(bin -> !bin.isOpen()).isPresent())
        .forEach(replaced::add);
    return new Search(
        now.plus(INTERVAL), ImmutableMap.copyOf(fruitless), ImmutableSet.copyOf(replaced));
  }

  /** An earlier replacement may have taken the node, its room or its group's budget. */
  private boolean isStillFree(Candidate candidate) {
    return candidate.bin().isOpen() && !candidate.bin().isClaimed() && mayGo(candidate.bin());
  }

  /** Pods that are moving, or a purchase in this pass, would blur the comparison. */
  private boolean isCalm() {
    return draft.snapshot.displacedPods().isEmpty()
        && draft.snapshot.groups().values().stream()
            .allMatch(group -> draft.allowance.bought(group) == 0 && group.upcoming() == 0);
  }

  /** The nodes that could go, those first that cost the most beyond what their pods should. */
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
        if (mayGo(bin) && hasSettled(bin, pods)) {
          candidates.add(new Candidate(bin, pods, cost, waste, settledHours(bin, pods)));
        }
      }
    }
    candidates.sort(Comparator.comparingDouble(Candidate::waste).reversed());
    return candidates;
  }

  /** How long the node has been as it is, which is the best guess at how long it would stay so. */
  private double settledHours(Bin bin, List<Pod> pods) {
    Instant since =
        pods.stream().map(Pod::createdAt).reduce(bin.view().node().createdAt(), Comparators::max);
    return Duration.between(since, draft.context.now()).toMinutes() / 60.0;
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

  /**
   * The partners that come next in waste are often nodes like this one, whose pods may pair up. The
   * most wasteful of all have the most to give.
   */
  private Optional<Option> bestAround(Candidate seed, List<Candidate> candidates) {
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
  private Optional<Option> bestWith(Candidate seed, List<Candidate> candidates) {
    List<Candidate> old = Lists.newArrayList(seed);
    Iterator<Candidate> others =
        candidates.stream()
            .filter(
                other ->
                    !other.bin().equals(seed.bin())
                        && hasGpus(other) == hasGpus(seed)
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
      double cost = old.stream().mapToDouble(Candidate::cost).sum();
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

  private static boolean repaysTheMoves(double savingPerHour, List<Candidate> old) {
    double hours = old.stream().mapToDouble(Candidate::settledHours).min().orElse(0);
    return savingPerHour * hours
        >= COST_OF_MOVING_HOURS
            * old.stream().mapToDouble(each -> each.cost() - each.waste()).sum();
  }

  /** It must buy in no group that the user likes less, and leave each its minimum. */
  private boolean isAcceptable(Bill bill, List<Candidate> old) {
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

  /**
   * The scheduler will not copy our packing: it takes the pods in its own order, each to the
   * tightest node.
   */
  private boolean survivesTheScheduler(List<Candidate> old, Bill bill) {
    old.forEach(each -> draft.fleet.retire(each.bin()));
    bill.nodes().forEach(draft::buy);
    return old.stream()
        .flatMap(each -> each.pods().stream())
        .sorted(Evictions.SCHEDULING_ORDER)
        .allMatch(draft.fleet::placeAsScheduler);
  }

  /** Nodes beyond a budget stay for now; with the new nodes there, they become unneeded. */
  private void carryOut(Option option) {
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
    String names = option.old().stream().map(Candidate::name).collect(joining(", "));
    long percent =
        Math.round(
            100 * option.saving() / option.old().stream().mapToDouble(Candidate::cost).sum());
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
    for (Candidate each : option.old()) {
      Bin bin = each.bin();
      if (mayGo(bin)) {
        ledger.recordLeaving(bin.view().node(), bin.group());
        ledger.recordDrain(bin.view().node(), bin.group());
        draft.remove(bin, growing, reason);
      }
    }
  }

  private static boolean hasGpus(Candidate candidate) {
    return candidate.bin().room().shape().gpus() > 0;
  }
}
