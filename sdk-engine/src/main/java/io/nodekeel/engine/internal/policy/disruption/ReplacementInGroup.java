package io.nodekeel.engine.internal.policy.disruption;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.engine.internal.config.LifecycleSettings;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.EmptyRoom;
import io.nodekeel.engine.internal.placement.EvictionScope;
import io.nodekeel.engine.internal.placement.FailedGrowth;
import io.nodekeel.engine.internal.placement.RemovalTerms;
import io.nodekeel.engine.internal.placement.ReplacementNeed;
import io.nodekeel.engine.internal.policy.cost.SpotRules;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.provisioning.NodeScope;
import io.nodekeel.engine.internal.policy.provisioning.Provisioner;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Room for the pods of a node that is replaced by one of its own group. Staying in the group means
 * that a stockout keeps the old nodes, and does not move their work to dearer ones.
 *
 * @param oldFirst whether the node goes before its group can buy another, so that pods without room
 *     wait
 */
record ReplacementInGroup(PlanState plan, EvictionScope scope, boolean oldFirst)
    implements Rehousing {

  /**
   * Whether the user lets the group delete first, it has to, and it can be expected to grow back.
   */
  static boolean mayGoFirst(GroupView group, PlanState plan) {
    return LifecycleSettings.of(group).replaceAtMaximum()
        && RemovalTerms.isAtMaximum(group, plan.snapshot())
        && group.size() <= group.state().maxSize()
        && group.growthBlocked().isEmpty()
        && FailedGrowth.of(group).at().isEmpty();
  }

  /** A pod of the node that a new node of its group would not take. */
  static Optional<Pod> unsuitedPod(Bin node, EvictionScope scope, PlanState plan) {
    return scope.podsToHouse(node.view().node()).stream()
        .filter(pod -> !plan.costs().market().suits(node.group(), pod.shape()))
        .findFirst();
  }

  @Override
  public Optional<Pod> vacate(Bin node) {
    plan.fleet().retire(node);
    if (!node.view().node().ready()) {
      return Optional.empty();
    }
    SpotRules spot = plan.costs().spot();
    List<Pod> unsuited = new ArrayList<>();
    for (Pod pod : scope.podsToHouse(node.view().node())) {
      SpotRules.Access access = spot.accessOf(pod);
      // Past the deadline, a pod whose constraints are not understood is left to the scheduler.
      if (pod.shape().unevaluatedConstraint().isPresent()
          || plan.fleet()
              .placeTightest(
                  pod,
                  to -> stays(to) && (access != SpotRules.Access.NONE || !SpotRules.isSpot(to)))) {
        continue;
      }
      if (!plan.costs().market().suits(node.group(), pod.shape())
          || isRuledOut(pod, node.group())
          || (access == SpotRules.Access.NONE && SpotRules.isSpot(node))) {
        unsuited.add(pod);
      } else if (!oldFirst && !buyFor(pod, node.group())) {
        return Optional.of(pod);
      }
    }
    // The group's new nodes may be unlike its old ones.
    return unsuited.isEmpty()
        ? Optional.empty()
        : Provisioner.preferringUntriedGroups(plan).place(unsuited, NodeScope.ANYWHERE).stream()
            .findFirst();
  }

  /** Its spread, say, may by now keep the pod out of the zone that it runs in. */
  private boolean isRuledOut(Pod pod, GroupView group) {
    return plan.fleet()
        .ruleAgainstNewNode(pod.shape(), group, EmptyRoom.of(group).orElseThrow())
        .isPresent();
  }

  private static boolean stays(Bin bin) {
    return !bin.exists() || ReplacementNeed.mostPressing(bin.view()).isEmpty();
  }

  private boolean buyFor(Pod pod, GroupView group) {
    return plan.purchases().limits().remaining(group) > 0
        && plan.fleet().place(pod, plan.purchases().buy(group));
  }
}
