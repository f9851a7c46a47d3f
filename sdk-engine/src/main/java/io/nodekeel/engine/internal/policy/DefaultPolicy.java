package io.nodekeel.engine.internal.policy;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.PolicyContext;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.DeletionCandidates;
import java.time.Duration;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Buys the cheapest nodes on which pending work can start, and gives back those that it can do
 * without. Both halves work on one fleet, so room that is counted on for one is not taken by the
 * other. Nodes that stay are replaced when their pods would run on cheaper ones.
 *
 * @param batchDelay how long pods wait for others before nodes are chosen
 * @param wellUsed the utilization from which a node is not drained merely because its pods fit
 *     elsewhere
 * @param replaces whether nodes are replaced by cheaper room
 * @param closes whether large nodes are closed to small pods that cannot be moved
 * @param keepsHeadroom whether room is bought and kept for pods like those that came lately
 */
public record DefaultPolicy(
    Duration batchDelay, double wellUsed, boolean replaces, boolean closes, boolean keepsHeadroom)
    implements ScalingPolicy {
  /** Whether this policy made the plan, though another may have adjusted it. */
  public static boolean made(ScalingPlan plan) {
    return plan.memory().filter(Memory.class::isInstance).isPresent();
  }

  /**
   * The plan without the nodes that this policy bought for removals which the plan no longer has.
   */
  public static ScalingPlan withoutUnneededReplacements(ScalingPlan plan) {
    return plan.memory()
        .filter(Memory.class::isInstance)
        .map(memory -> ((Memory) memory).replacementGrowth().trim(plan))
        .orElse(plan);
  }

  @Override
  public ScalingPlan plan(ClusterSnapshot snapshot, PolicyContext context) {
    Draft draft = new Draft(snapshot, context, batchDelay, keepsHeadroom);
    ScaleUp scaleUp = new ScaleUp(draft);
    scaleUp.planPendingPods();
    Closures closures = new Closures(draft, closes);
    Purchases purchases = new Purchases(draft, scaleUp.gangMembers());
    Nominations nominations = purchases.recordPods(batchDelay);
    Predicate<Bin> usable = bin -> bin.exists() || !draft.isBought(bin);
    for (Pod pod : snapshot.displacedPods()) {
      if (!draft.fleet.placeTightest(
          pod,
          usable.and(bin -> !(bin.exists() && DeletionCandidates.isMarked(bin.view().node()))))) {
        draft.fleet.placeTightest(pod, usable);
      }
    }
    Set<Bin> spares = purchases.addStandingNodes();
    Disruptor disruptor = new Disruptor(draft, purchases);
    new UnhealthyNodes(draft).propose(disruptor);
    new SurplusGrowth(draft).propose(disruptor);
    new QueuedReplacements(draft).propose(disruptor);
    new UnneededNodes(draft, spares, wellUsed, new Patience(draft, closures)).propose(disruptor);
    Consolidation consolidation = new Consolidation(draft);
    if (replaces) {
      consolidation.propose(disruptor);
    }
    closures.plan(spares);
    draft.recent.expiry().ifPresent(draft.plan::revisitAt);
    return draft
        .plan
        .memory(
            new Memory(nominations, draft.consolidation, draft.recent, purchases.recordGrowth()))
        .build();
  }
}
