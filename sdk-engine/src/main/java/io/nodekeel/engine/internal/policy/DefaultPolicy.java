package io.nodekeel.engine.internal.policy;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.PolicyContext;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.engine.internal.policy.cost.CostOptions;
import io.nodekeel.engine.internal.policy.demand.CapacityRequests;
import io.nodekeel.engine.internal.policy.demand.GroupMinimums;
import io.nodekeel.engine.internal.policy.demand.PodlessDemand;
import io.nodekeel.engine.internal.policy.demand.ScheduledCapacity;
import io.nodekeel.engine.internal.policy.demand.SpareNodes;
import io.nodekeel.engine.internal.policy.disruption.Closing;
import io.nodekeel.engine.internal.policy.disruption.Consolidation;
import io.nodekeel.engine.internal.policy.disruption.DisruptionMethod;
import io.nodekeel.engine.internal.policy.disruption.Disruptor;
import io.nodekeel.engine.internal.policy.disruption.DueNodes;
import io.nodekeel.engine.internal.policy.disruption.EarlyClosing;
import io.nodekeel.engine.internal.policy.disruption.Interruptions;
import io.nodekeel.engine.internal.policy.disruption.QueuedReplacements;
import io.nodekeel.engine.internal.policy.disruption.Rotation;
import io.nodekeel.engine.internal.policy.disruption.SurplusGrowth;
import io.nodekeel.engine.internal.policy.disruption.UnhealthyNodes;
import io.nodekeel.engine.internal.policy.disruption.UnneededNodes;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.plan.PlanStep;
import io.nodekeel.engine.internal.policy.plan.PolicyMemory;
import io.nodekeel.engine.internal.policy.plan.ReplacementGrowth;
import io.nodekeel.engine.internal.policy.scaleup.PendingPods;
import io.nodekeel.engine.internal.policy.scaleup.RoomForDisplacedPods;
import io.nodekeel.engine.internal.policy.scaleup.TerminatingPods;
import java.time.Duration;
import java.util.List;

/**
 * Buys the cheapest nodes on which pending work can start, and gives back those that it can do
 * without.
 *
 * @param batchDelay how long pods wait for others before nodes are chosen
 * @param wellUsed the utilization from which a node is not drained merely because its pods fit
 *     elsewhere
 * @param replaces whether nodes are replaced by cheaper room
 * @param closes whether large nodes are closed to small pods that cannot be moved
 */
public record DefaultPolicy(
    Duration batchDelay, double wellUsed, boolean replaces, boolean closes, CostOptions costOptions)
    implements ScalingPolicy {

  /** Whether this policy made the plan, though another may have adjusted it. */
  public static boolean made(ScalingPlan plan) {
    return plan.memory(PolicyMemory.class).isPresent();
  }

  /**
   * The plan without the nodes that this policy bought for removals which the plan no longer has.
   */
  public static ScalingPlan withoutUnneededReplacements(ScalingPlan plan) {
    return PolicyMemory.of(plan, ReplacementGrowth.class)
        .map(growth -> growth.trim(plan))
        .orElse(plan);
  }

  @Override
  public ScalingPlan plan(ClusterSnapshot snapshot, PolicyContext context) {
    PlanState plan = new PlanState(snapshot, context, batchDelay, costOptions);
    steps(plan).forEach(PlanStep::run);
    return plan.finish();
  }

  /** An earlier step has the first claim on room and on the limits. */
  private List<PlanStep> steps(PlanState plan) {
    TerminatingPods terminating = new TerminatingPods(plan);
    DueNodes due = new DueNodes(plan);
    EarlyClosing earlyClosing = new EarlyClosing(plan, due);
    Interruptions interruptions = new Interruptions(plan, due);
    Disruptor disruptor = new Disruptor(plan, disruptionMethods(plan, due, interruptions));
    return List.of(
        earlyClosing::setAside,
        new PodlessDemand(plan, List.of(GroupMinimums.AFTER_DELETING_FIRST)),
        terminating::countRoomAsFree,
        new PendingPods(plan, batchDelay),
        new PodlessDemand(plan, List.of(CapacityRequests.JOBS)),
        terminating::stopCounting,
        earlyClosing::notePendingPods,
        new RoomForDisplacedPods(plan),
        interruptions::provide,
        new PodlessDemand(
            plan,
            List.of(
                new GroupMinimums(),
                new ScheduledCapacity(plan.now(), plan.output()::revisitAt),
                new SpareNodes(),
                CapacityRequests.BUFFERS)),
        () -> plan.padding().settle(plan),
        disruptor,
        earlyClosing::apply,
        new Closing(plan, closes, earlyClosing::ownNodes, disruptor::isLeaving));
  }

  /** An earlier method has the first claim on the disruption budgets. */
  private List<DisruptionMethod> disruptionMethods(
      PlanState plan, DueNodes due, Interruptions interruptions) {
    ImmutableList.Builder<DisruptionMethod> methods = ImmutableList.builder();
    methods.add(
        interruptions,
        new UnhealthyNodes(plan),
        new Rotation(plan, due),
        new SurplusGrowth(plan),
        new QueuedReplacements(plan),
        new UnneededNodes(plan, wellUsed));
    if (replaces) {
      methods.add(new Consolidation(plan));
    }
    return methods.build();
  }
}
