package io.nodekeel.engine.internal.policy.disruption;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.policy.cost.ConsolidationValue;
import io.nodekeel.engine.internal.policy.cost.SettledNode;
import io.nodekeel.engine.internal.policy.plan.PlanState;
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
import java.util.function.BooleanSupplier;

/**
 * Replaces nodes that have been unchanged for a while by cheaper room. It decides when to search,
 * and from which nodes.
 */
public final class Consolidation implements DisruptionMethod {
  /** The search takes the most CPU of all in a pass, and waste builds up slowly. */
  private static final Duration INTERVAL = Duration.ofMinutes(10);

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

  private final PlanState plan;
  private final Instant now;

  private final Map<String, Instant> retryAt = new LinkedHashMap<>();
  private final Map<String, Reason> queued = new LinkedHashMap<>();
  private final Set<String> removed = new LinkedHashSet<>();

  public Consolidation(PlanState plan) {
    this.plan = plan;
    now = plan.now();
  }

  @Override
  public void propose(Disruptor disruptor) {
    ConsolidationProgress last = ConsolidationProgress.of(plan);
    if (last.queued().isEmpty() && isSettled(plan) && isDue(last)) {
      plan.remember(ConsolidationProgress.class, search(disruptor, last));
    }
  }

  /**
   * Whether no pod is moving and no node is on its way. Until then it is not known what room is
   * free.
   */
  static boolean isSettled(PlanState plan) {
    return plan.snapshot().displacedPods().isEmpty()
        && plan.snapshot().groups().values().stream()
            .allMatch(
                group -> plan.purchases().limits().bought(group) == 0 && group.upcoming() == 0);
  }

  private boolean isDue(ConsolidationProgress last) {
    boolean budgetIsFree =
        !last.ahead().isEmpty()
            && last.ahead().stream()
                .flatMap(name -> plan.fleet().named(name).stream())
                .allMatch(Bin::isIdle);
    // A time beyond the interval means that the clock has gone back.
    if (budgetIsFree
        || !last.nextSearchAt().isAfter(now)
        || last.nextSearchAt().isAfter(now.plus(INTERVAL))) {
      return true;
    }
    plan.output().revisitAt(last.nextSearchAt());
    return false;
  }

  private ConsolidationProgress search(Disruptor disruptor, ConsolidationProgress last) {
    ReplacementFinder finder = new ReplacementFinder(plan, disruptor);
    List<SettledNode> candidates = candidates(disruptor);
    Iterator<SettledNode> untried = withoutRecentFailures(candidates, last).iterator();
    boolean heldByBudget = false;
    BooleanSupplier mayGoOn = plan.effortForSavings();
    for (int failures = 0;
        untried.hasNext() && failures < MOST_FAILURES && mayGoOn.getAsBoolean(); ) {
      SettledNode first = untried.next();
      if (removed.contains(first.name())
          || queued.containsKey(first.name())
          || !finder.mayReplace(first.bin())) {
        continue;
      }
      if (disruptor.budgetHold(first.bin()).isPresent()) {
        heldByBudget = true;
      } else if (finder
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
      plan.output().revisitAt(next);
    }
    retryAt.values().forEach(time -> plan.output().revisitAt(Comparators.max(time, next)));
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

  private List<SettledNode> withoutRecentFailures(
      List<SettledNode> candidates, ConsolidationProgress last) {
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

  /**
   * The most wasteful first. What else may hold a node is asked only when the search comes to it.
   */
  private List<SettledNode> candidates(Disruptor disruptor) {
    List<SettledNode> candidates = new ArrayList<>();
    for (Bin bin : plan.fleet().existing()) {
      if (bin.isManaged()
          && !bin.isIdle()
          && !bin.summary().held()
          && bin.isOpen()
          && disruptor.budgetHold(bin).isEmpty()) {
        List<Pod> pods = bin.podsToHouse();
        SettledNode node = ConsolidationValue.appraise(bin, pods, plan.costs(), now);
        if (!pods.isEmpty() && hasSettled(node)) {
          candidates.add(node);
        }
      }
    }
    candidates.sort(Comparator.comparingDouble(SettledNode::waste).reversed());
    return candidates;
  }

  private boolean hasSettled(SettledNode node) {
    Instant due = ConsolidationValue.settlesAt(node);
    if (due.isAfter(plan.now())) {
      plan.output().revisitAt(due);
      return false;
    }
    return true;
  }
}
