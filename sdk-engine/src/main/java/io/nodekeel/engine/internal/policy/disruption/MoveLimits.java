package io.nodekeel.engine.internal.policy.disruption;

import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.explain.Wording;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.MoveHistory;
import io.nodekeel.engine.internal.placement.NodeSummary;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Keeps savings from turning into churn. A pod is moved only so often in a day, and each move is
 * checked afterwards: if its pods ended up on new nodes that cost as much as the old, it is not
 * made again.
 */
final class MoveLimits {

  private static final String TIMER = "moved-in-vain/";

  /** A cluster that has not come to rest by then says nothing about the move. */
  private static final Duration LONGEST_TRIAL = Duration.ofHours(1);

  /** Long enough for the nodes that have come to show in their groups. */
  private static final Duration AT_REST = Duration.ofMinutes(2);

  private static final Reason IN_VAIN =
      Reason.of(
          Reason.Code.COOLING_DOWN,
          "Its pods were moved for a saving that did not come about, since the scheduler placed them otherwise; they are not moved for one again.");

  /**
   * What is handed from pass to pass.
   *
   * @param since when the moves began that are yet to be checked
   * @param leaving the price of each node that they empty
   * @param inVain the node of each pod whose move saved nothing
   */
  private record Memory(
      Instant since, Map<String, Double> leaving, ImmutableMap<String, String> inVain) {}

  private final PlanState plan;
  private final MoveHistory history;
  private final Supplier<Instant> newestNode;

  /** Once this pass has drained a node, what its memory shows as leaving. */
  private final Map<String, Double> leaving = new LinkedHashMap<>();

  private Memory memory;

  MoveLimits(PlanState plan) {
    this.plan = plan;
    history = MoveHistory.of(plan.snapshot());
    newestNode =
        Suppliers.memoize(
            () ->
                plan.snapshot().nodes().stream()
                    .map(view -> view.node().createdAt())
                    .reduce(Instant.MIN, Comparators::max));
    memory =
        plan.recall(Memory.class)
            .orElseGet(
                () ->
                    new Memory(
                        plan.now(),
                        ImmutableMap.of(),
                        plan.mayHaveTimers(TIMER)
                            ? podsWhere(pod -> isRunning(TIMER + pod.id()))
                            : ImmutableMap.of()));
    if (!memory.leaving().isEmpty()) {
      check();
    }
    remember(
        new Memory(
            memory.since(),
            memory.leaving(),
            ImmutableMap.copyOf(
                Maps.filterEntries(
                    memory.inVain(), entry -> isAsItWas(entry.getValue(), entry.getKey())))));
    // Timers outlast a restart, which the policy's memory does not.
    memory.inVain().keySet().forEach(pod -> plan.output().timer(TIMER + pod));
  }

  private boolean isRunning(String timer) {
    return plan.since(timer).isBefore(plan.now());
  }

  /**
   * Draining the node would be another move once a pod has come to it or left it, or, after a day,
   * once the cluster has a node that it did not have then.
   */
  private boolean isAsItWas(String nodeName, String podId) {
    Instant judged = plan.since(TIMER + podId);
    return plan.fleet()
            .named(nodeName)
            .filter(bin -> !NodeSummary.unchangedSince(bin.view()).isAfter(judged))
            .isPresent()
        && (judged.plus(MoveHistory.SPAN).isAfter(plan.now()) || !newestNode.get().isAfter(judged));
  }

  /** Why the node's pods are not moved for a saving now, if they are not. */
  Optional<Reason> hold(Bin bin) {
    int most = plan.costs().options().movesPerDay();
    MoveHistory frequent = history.ofPodsMoved(most);
    if (bin.isIdle() || (frequent.moves().isEmpty() && memory.inVain().isEmpty() && most > 0)) {
      return Optional.empty();
    }
    List<Pod> pods = bin.podsToHouse();
    for (Pod pod : pods) {
      List<Instant> times = frequent.timesMoved(pod, plan.now());
      if (times.size() >= most) {
        times.stream()
            .findFirst()
            .ifPresent(first -> plan.output().revisitAt(first.plus(MoveHistory.SPAN)));
        return Optional.of(
            Reason.of(
                Reason.Code.COOLING_DOWN,
                "Pod "
                    + pod
                    + " has been moved "
                    + Wording.count(times.size(), "time")
                    + " within a day, which is all that scale-down.moves-per-day allows."));
      }
    }
    return !pods.isEmpty() && pods.stream().allMatch(pod -> memory.inVain().containsKey(pod.id()))
        ? Optional.of(IN_VAIN)
        : Optional.empty();
  }

  /** Notes a node that is drained for a saving. */
  void record(Bin bin) {
    if (leaving.isEmpty()) {
      leaving.putAll(memory.leaving());
      remember(
          new Memory(
              leaving.isEmpty() ? plan.now() : memory.since(),
              Collections.unmodifiableMap(leaving),
              memory.inVain()));
    }
    leaving.put(bin.name(), plan.costs().costOf(bin));
  }

  private void check() {
    boolean expired = !plan.now().isBefore(memory.since().plus(LONGEST_TRIAL));
    boolean done =
        Consolidation.isSettled(plan)
            && ConsolidationProgress.of(plan).queued().isEmpty()
            && memory.leaving().keySet().stream()
                .noneMatch(node -> plan.fleet().named(node).isPresent())
            && plan.hasLasted("moves-at-rest", AT_REST);
    if (!done && !expired) {
      return;
    }
    Map<String, String> inVain = new HashMap<>(memory.inVain());
    if (done
        && costOfNewRoom()
            >= memory.leaving().values().stream().mapToDouble(Double::doubleValue).sum()) {
      inVain.putAll(podsWhere(this::wasMoved));
    }
    memory = new Memory(plan.now(), ImmutableMap.of(), ImmutableMap.copyOf(inVain));
  }

  /** The moved pods' share of the nodes that have come since the moves began. */
  private double costOfNewRoom() {
    double cost = 0;
    for (Bin bin : plan.fleet().existing()) {
      if (bin.isManaged() && bin.view().node().createdAt().isAfter(memory.since())) {
        List<Pod> pods =
            bin.view().node().pods().stream()
                .filter(pod -> pod.mobility() != Pod.Mobility.NODE_BOUND)
                .toList();
        double moved = fairCost(pods.stream().filter(this::wasMoved));
        cost += moved == 0 ? 0 : plan.costs().costOf(bin) * (moved / fairCost(pods.stream()));
      }
    }
    return cost;
  }

  private double fairCost(Stream<Pod> pods) {
    return pods.mapToDouble(pod -> plan.costs().market().fairCost(pod.shape())).sum();
  }

  private boolean wasMoved(Pod pod) {
    return history.timesMoved(pod, plan.now()).stream()
        .anyMatch(time -> !time.isBefore(memory.since()));
  }

  private ImmutableMap<String, String> podsWhere(Predicate<Pod> condition) {
    ImmutableMap.Builder<String, String> found = ImmutableMap.builder();
    for (NodeView view : plan.snapshot().nodes()) {
      view.node().pods().stream()
          .filter(condition)
          .forEach(pod -> found.put(pod.id(), view.node().name()));
    }
    return found.buildKeepingLast();
  }

  private void remember(Memory next) {
    memory = next;
    plan.remember(Memory.class, next);
  }
}
