package io.nodekeel.examples.policy;

import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.PolicyContext;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Holds a group at {@code nodes} or more during a daily window, and leaves all else to another
 * policy. Open the window a boot time before the work comes.
 */
record ScaleAhead(ScalingPolicy usual, String groupId, int nodes, DailyWindow window)
    implements ScalingPolicy {
  @Override
  public ScalingPlan plan(ClusterSnapshot snapshot, PolicyContext context) {
    ScalingPlan usualPlan = usual.plan(snapshot, context);
    // Nothing in the cluster changes when the window opens or closes, so ask for a pass then.
    ScalingPlan.Builder plan = usualPlan.toBuilder().revisitAt(window.nextEdge(context.now()));
    GroupView group = snapshot.groups().get(groupId);
    if (group == null || !window.contains(context.now())) {
      return plan.build();
    }

    Reason reason = Reason.of(Reason.Code.WARM_SPARE, "The schedule keeps " + nodes + " nodes.");
    List<String> members =
        snapshot.nodes().stream()
            .filter(node -> node.groupId().equals(Optional.of(groupId)))
            .filter(node -> node.phase() != NodeView.Phase.UNHEALTHY)
            .map(node -> node.node().name())
            .toList();
    int floor = Math.min(nodes, group.state().maxSize());
    int surplus = group.size() - floor;
    List<Action> actions = new ArrayList<>();
    for (Action action : usualPlan.actions()) {
      if (action instanceof Action.Remove remove && members.contains(remove.nodeName())) {
        if (surplus <= 0) {
          plan.keep(remove.nodeName(), reason);
          continue;
        }
        surplus--;
      } else if (action instanceof Action.Withdraw back && back.groupId().equals(groupId)) {
        if (surplus < back.count()) {
          continue;
        }
        surplus -= back.count();
      }
      actions.add(action);
    }
    // A plan may grow a group only once. If the usual one does, a later pass adds the rest.
    boolean grows =
        actions.stream()
            .anyMatch(action -> action instanceof Action.Grow g && g.groupId().equals(groupId));
    if (surplus < 0 && !grows && group.growthBlocked().isEmpty()) {
      actions.add(new Action.Grow(groupId, -surplus, reason));
    }
    return plan.actions(actions).build();
  }
}
