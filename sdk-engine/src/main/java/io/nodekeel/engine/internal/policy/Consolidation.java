package io.nodekeel.engine.internal.policy;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Evictions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Replaces nodes that have been unchanged for a while by cheaper room. It decides when to search,
 * and from which nodes.
 */
final class Consolidation implements DisruptionMethod {
  /** The search is the dearest part of a pass, and waste builds up slowly. */
  private static final Duration INTERVAL = Duration.ofMinutes(10);

  /** A pod this old tends to run on and repay its move. Nodes too must be, which bounds churn. */
  private static final Duration SETTLED_AGE = Duration.ofHours(1);

  /**
   * A node from which nothing was found is skipped for a quarter of its settled time, and at most
   * this.
   */
  private static final Duration LONGEST_RETRY_DELAY = Duration.ofHours(6);

  /**
   * The search goes on for as long as it finds something, and ends after so many failures in a row.
   */
  private static final int MOST_FAILURES = 6;

  record Replace(Bin node, Rehousing rehousing, Reason reason) implements Command {}

  private final Draft draft;
  private final Instant now;
  private final ConsolidationProgress last;
  private final Map<String, Instant> retryAt = new LinkedHashMap<>();
  private final Map<String, Reason> queued = new LinkedHashMap<>();
  private final Set<String> removed = new LinkedHashSet<>();

  Consolidation(Draft draft) {
    this.draft = draft;
    now = draft.context.now();
    last = draft.consolidation;
  }

  @Override
  public void propose(Disruptor disruptor) {
    if (last.queued().isEmpty() && isSettled(draft) && isDue()) {
      draft.consolidation = search(disruptor);
    }
  }

  /** Pods that are moving, or nodes on their way, would blur the comparison. */
  static boolean isSettled(Draft draft) {
    return draft.snapshot.displacedPods().isEmpty()
        && draft.snapshot.groups().values().stream()
            .allMatch(group -> draft.growthLimits.bought(group) == 0 && group.upcoming() == 0);
  }

  private boolean isDue() {
    boolean budgetIsFree =
        !last.ahead().isEmpty()
            && last.ahead().stream()
                .flatMap(name -> draft.fleet.named(name).stream())
                .allMatch(Bin::isIdle);
    // A time beyond the interval means that the clock has gone back.
    if (budgetIsFree
        || !last.nextSearchAt().isAfter(now)
        || last.nextSearchAt().isAfter(now.plus(INTERVAL))) {
      return true;
    }
    draft.plan.revisitAt(last.nextSearchAt());
    return false;
  }

  private ConsolidationProgress search(Disruptor disruptor) {
    ReplacementFinder finder = new ReplacementFinder(draft, disruptor);
    List<SettledNode> candidates = candidates(finder, disruptor);
    Iterator<SettledNode> untried = withoutRecentFailures(candidates).iterator();
    boolean heldByBudget = false;
    for (int failures = 0; untried.hasNext() && failures < MOST_FAILURES; ) {
      SettledNode first = untried.next();
      if (removed.contains(first.name()) || queued.containsKey(first.name())) {
        continue;
      }
      if (disruptor.budgetHold(first.bin()).isPresent()) {
        heldByBudget = true;
      } else if (finder.mayReplace(first.bin())
          && finder
              .bestAround(first, candidates)
              .filter(found -> begin(found, disruptor))
              .isPresent()) {
        failures = 0;
      } else {
        failures++;
        retryAt.put(
            first.name(),
            now.plus(
                Comparators.min(
                    LONGEST_RETRY_DELAY,
                    Duration.ofMinutes((long) (first.settledHours() * 60 / 4)))));
      }
    }
    Instant next = now.plus(INTERVAL);
    if (untried.hasNext() || !removed.isEmpty()) {
      draft.plan.revisitAt(next);
    }
    retryAt.values().forEach(time -> draft.plan.revisitAt(Comparators.max(time, next)));
    ImmutableSet<String> ahead =
        heldByBudget || !queued.isEmpty() ? ImmutableSet.copyOf(removed) : ImmutableSet.of();

    return new ConsolidationProgress(
        next, ImmutableMap.copyOf(retryAt), ImmutableMap.copyOf(queued), ahead);
  }

  /** Removes the nodes whose turn has come, queues the others, and says whether any goes. */
  private boolean begin(ReplacementFinder.Replacement replacement, Disruptor disruptor) {
    int before = removed.size();
    for (SettledNode old : replacement.old()) {
      boolean stays =
          disruptor
              .remove(new Replace(old.bin(), replacement.rehousing(), replacement.reason()))
              .isPresent();
      if (stays && removed.size() == before) {
        return false;
      }
      if (stays) {
        queued.put(old.name(), replacement.reason());
      } else {
        removed.add(old.name());
      }
    }
    return true;
  }

  private List<SettledNode> withoutRecentFailures(List<SettledNode> candidates) {
    List<SettledNode> untried = new ArrayList<>();
    for (SettledNode candidate : candidates) {
      Instant time = last.retryAt().getOrDefault(candidate.name(), now);
      if (time.isAfter(now) && time.isBefore(now.plus(LONGEST_RETRY_DELAY).plus(INTERVAL))) {
        retryAt.put(candidate.name(), time);
      } else {
        untried.add(candidate);
      }
    }
    return untried;
  }

  /** The nodes that could go, those first that cost the most beyond what their pods should. */
  private List<SettledNode> candidates(ReplacementFinder finder, Disruptor disruptor) {
    List<SettledNode> candidates = new ArrayList<>();
    for (Bin bin : draft.fleet.existing()) {
      if (bin.isManaged()
          && !bin.isIdle()
          && finder.mayReplace(bin)
          && disruptor.budgetHold(bin).isEmpty()) {
        List<Pod> pods = Evictions.podsToHouse(bin.view().node());
        if (hasSettled(bin, pods)) {
          double cost = draft.market.cost(bin.group(), bin.room().shape());
          double waste = cost;
          for (Pod pod : pods) {
            waste -= draft.market.fairCost(pod.shape());
          }
          candidates.add(new SettledNode(bin, cost, waste, settledHours(bin, pods)));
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
