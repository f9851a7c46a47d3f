package io.nodekeel.engine.internal.policy;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.RemovalLedger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Decides when to look for cheaper room for the pods of settled nodes, and from which nodes. */
final class Replacements {
  /** The search is the dearest part of a pass, and waste builds up slowly. */
  private static final Duration INTERVAL = Duration.ofMinutes(10);

  /** A pod this old tends to run on and repay its move. Nodes too must be, which bounds churn. */
  private static final Duration SETTLED_AGE = Duration.ofHours(1);

  /**
   * A node from which nothing was found rests for a quarter of its settled time, and at most this.
   */
  private static final Duration LONGEST_REST = Duration.ofHours(6);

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

  private final Draft draft;
  private final Trades trades;

  Replacements(Draft draft, RemovalLedger ledger) {
    this.draft = draft;
    trades = new Trades(draft, ledger);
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
    List<SettledNode> candidates = candidates();
    Map<String, Instant> fruitless = new HashMap<>();
    List<SettledNode> untried = new ArrayList<>();
    for (SettledNode candidate : candidates) {
      Instant retryAt = last.fruitless().getOrDefault(candidate.name(), now);
      if (retryAt.isAfter(now) && retryAt.isBefore(now.plus(LONGEST_REST).plus(INTERVAL))) {
        fruitless.put(candidate.name(), retryAt);
      } else {
        untried.add(candidate);
      }
    }
    Set<String> replaced = new LinkedHashSet<>();
    int failures = 0;
    Iterator<SettledNode> seeds = untried.iterator();
    while (seeds.hasNext() && failures < MOST_FAILURES) {
      SettledNode seed = seeds.next();
      Optional<Trades.Option> found =
          trades.isStillFree(seed) ? trades.bestAround(seed, candidates) : Optional.empty();
      if (found.isPresent()) {
        trades.carryOut(found.get());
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
    trades.recordGrowth();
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

  /** Pods that are moving, or a purchase in this pass, would blur the comparison. */
  private boolean isCalm() {
    return draft.snapshot.displacedPods().isEmpty()
        && draft.snapshot.groups().values().stream()
            .allMatch(group -> draft.allowance.bought(group) == 0 && group.upcoming() == 0);
  }

  /** The nodes that could go, those first that cost the most beyond what their pods should. */
  private List<SettledNode> candidates() {
    List<SettledNode> candidates = new ArrayList<>();
    for (Bin bin : draft.fleet.existing()) {
      if (bin.isOpen() && bin.isManaged() && !bin.isIdle() && !bin.isClaimed()) {
        double cost = draft.market.cost(bin.group(), bin.room().shape());
        List<Pod> pods = Evictions.podsToHouse(bin.view().node());
        double waste = cost;
        for (Pod pod : pods) {
          waste -= draft.market.fairCost(pod.shape());
        }
        if (trades.mayGo(bin) && hasSettled(bin, pods)) {
          candidates.add(new SettledNode(bin, pods, cost, waste, settledHours(bin, pods)));
        }
      }
    }
    candidates.sort(Comparator.comparingDouble(SettledNode::waste).reversed());
    return candidates;
  }

  /** How long the node has been as it is, which is the best guess at how long it would stay so. */
  private double settledHours(Bin bin, List<Pod> pods) {
    Instant since =
        pods.stream().map(Pod::createdAt).reduce(bin.view().node().createdAt(), Comparators::max);
    return Duration.between(since, draft.context.now()).toMinutes() / 60.0;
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
}
