package io.nodekeel.simulator.internal.faults.check;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Decision;
import io.nodekeel.simulator.internal.faults.world.BudgetEntry;
import io.nodekeel.simulator.internal.faults.world.Lifecycle;
import io.nodekeel.simulator.internal.faults.world.ModelNode;
import io.nodekeel.simulator.internal.faults.world.ReplacementCauses.Cause;
import io.nodekeel.simulator.internal.faults.world.Scenario;
import io.nodekeel.simulator.internal.faults.world.World;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Promise 2's budgets and schedules, which gate the start of a removal. The announced reason says
 * which apply, and is itself checked against the truth.
 */
final class BudgetChecks {
  private static final ImmutableMap<Reason.Code, Cause> CAUSES =
      ImmutableMap.of(
          Reason.Code.NODE_DRIFTED, Cause.DRIFT,
          Reason.Code.NODE_EXPIRED, Cause.EXPIRY,
          Reason.Code.REPLACEMENT_REQUESTED, Cause.REQUEST,
          Reason.Code.NODE_CONDITION, Cause.REPAIR,
          Reason.Code.INTERRUPTION_NOTICE, Cause.NOTICE,
          Reason.Code.NODE_PREEMPTED, Cause.NOTICE);

  /** From this long before a notice's deadline, no budget applies. */
  private static final Duration IMMINENT = Scenario.PROVISION_TIMEOUT.multipliedBy(2);

  private final World world;
  private final Lifecycle lifecycle;
  private final DueTimes dueTimes;
  private final CheckResults results;

  BudgetChecks(World world, DueTimes dueTimes, CheckResults results) {
    this.world = world;
    this.dueTimes = dueTimes;
    this.results = results;
    lifecycle = world.scenario().lifecycle();
  }

  /** Whether the decision is about a node that is due for replacement. */
  static boolean isReplacement(Decision decision) {
    return CAUSES.containsKey(decision.reason().code());
  }

  void growthAnnounced(Decision growth) {
    Cause cause = CAUSES.get(growth.reason().code());
    if (cause != null && cause != Cause.NOTICE) {
      checkWindow(cause.toString(), growth);
    }
  }

  void removalAnnounced(Decision removal, ReplicaKnowledge by) {
    // A removal that is taken over from an earlier process has begun already.
    if (removal.reason().code() != Reason.Code.RECOVERY) {
      world.cluster().nodeNamed(removal.subject()).ifPresent(node -> check(node, removal, by));
    }
    by.removalBegun(removal.subject());
  }

  private void check(ModelNode node, Decision removal, ReplicaKnowledge by) {
    Reason.Code code = removal.reason().code();
    Cause cause = CAUSES.get(code);
    if (cause != null) {
      results.require(
          Check.DUE_FOR_REPLACEMENT, dueTimes.mayBeDue(node, cause), "%s was, for %s", node, cause);
    }
    if (code == Reason.Code.NODE_PREEMPTED
        || (cause == Cause.NOTICE && isImminent(node, removal))) {
      return;
    }
    boolean drains = hasPods(node, by);
    String reason =
        cause != null
            ? cause.toString()
            : code == Reason.Code.NODE_UNHEALTHY
                ? Cause.REPAIR.toString()
                : drains ? "consolidation" : "empty";
    checkWindow(reason, removal);
    List<ModelNode> going =
        by.removals().stream()
            .filter(name -> !name.equals(node.name()))
            .flatMap(name -> world.cluster().nodeNamed(name).stream())
            .filter(
                other ->
                    world.cloud().snapshot(node.pool()).instances().containsKey(other.providerId()))
            .toList();
    entries(reason, removal)
        .filter(entry -> entry.nodes() > 0)
        .forEach(entry -> checkCount(node, going, entry.nodes()));
    if (cause != null && isHealthy(node, by)) {
      checkCount(node, going, lifecycle.atOnce());
    } else if (drains) {
      checkCount(
          node, going.stream().filter(other -> hasPods(other, by)).toList(), lifecycle.atOnce());
    }
  }

  private void checkCount(ModelNode node, List<ModelNode> going, int allowed) {
    results.require(
        Check.DISRUPTION_BUDGET,
        going.size() < allowed,
        "%s joined %s under a budget of %s",
        node,
        going,
        allowed);
  }

  private void checkWindow(String reason, Decision decision) {
    if (!lifecycle.budgets().isEmpty()) {
      results.require(
          Check.WINDOW,
          entries(reason, decision).allMatch(entry -> entry.nodes() > 0),
          "at %s came: %s",
          decision.time(),
          decision);
    }
  }

  /** Schedules go by the host's clock, which is that of the decision. */
  private Stream<BudgetEntry> entries(String reason, Decision decision) {
    return lifecycle.budgets().stream()
        .filter(entry -> entry.applies(reason, decision.time().atZone(lifecycle.zone())));
  }

  private boolean isImminent(ModelNode node, Decision decision) {
    Instant now = Comparators.max(decision.time(), world.context().now());
    return world
        .causes()
        .noticeDeadline(node.providerId())
        .filter(deadline -> !deadline.minus(IMMINENT).isAfter(now))
        .isPresent();
  }

  private static boolean isHealthy(ModelNode node, ReplicaKnowledge by) {
    return node.works()
        && shown(node, by)
            .filter(seen -> seen.ready() && seen.shape().gpus() == node.pool().gpus())
            .isPresent();
  }

  private static boolean hasPods(ModelNode node, ReplicaKnowledge by) {
    return shown(node, by).stream()
        .anyMatch(
            seen ->
                seen.pods().stream()
                    .anyMatch(
                        pod ->
                            pod.mobility() != Pod.Mobility.NODE_BOUND
                                && (seen.ready() || pod.mobility() != Pod.Mobility.TERMINATING)));
  }

  private static Optional<Node> shown(ModelNode node, ReplicaKnowledge by) {
    return by.view().nodes().stream().filter(seen -> seen.name().equals(node.name())).findFirst();
  }
}
