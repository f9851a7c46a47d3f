package io.nodekeel.engine.internal.policy.disruption;

import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.config.LifecycleSettings;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.RemovalTerms;
import io.nodekeel.engine.internal.placement.ReplacementNeed;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import java.util.Optional;

/**
 * Replaces the nodes that are due and not about to be taken: outdated, expired, asked for, with a
 * bad condition or under a notice. The new node comes first wherever the group can grow.
 */
public final class Rotation implements DisruptionMethod {
  private static final Reason SPARE_ON_ITS_WAY =
      Reason.of(
          Reason.Code.NODE_ON_ITS_WAY,
          "It goes once the nodes that are to stand ready in its place have arrived.");

  private final PlanState plan;
  private final DueNodes due;

  public Rotation(PlanState plan, DueNodes due) {
    this.plan = plan;
    this.due = due;
  }

  @Override
  public void propose(Disruptor disruptor) {
    // No pod is moved onto a node that it would soon have to leave again.
    due.all().stream()
        .filter(node -> node.use != DueNode.Use.ORDINARY)
        .forEach(node -> plan.fleet().setAside(node.bin));
    for (DueNode node : due.all()) {
      if (node.suspension.isEmpty()
          && !node.need.isImminent()
          && node.bin.view().phase() != NodeView.Phase.REMOVING
          && !mayRecover(node)
          && !disruptor.isLeaving(node.bin)) {
        replace(node, disruptor)
            .filter(stays -> !mayGoAsEmpty(node.bin, stays, disruptor))
            .ifPresent(stays -> disruptor.keep(node.bin, node.explain(stays)));
      }
    }
  }

  /**
   * An idle node that needs no successor does not wait for a roll that broken nodes have halted.
   */
  private boolean mayGoAsEmpty(Bin bin, Reason stays, Disruptor disruptor) {
    return stays.code() == Reason.Code.GROUP_DISRUPTION_BUDGET
        && bin.isIdle()
        && !isAskedFor(bin)
        && disruptor.hold(bin).isEmpty();
  }

  private boolean isAskedFor(Bin bin) {
    return plan.reservation(bin).isPresent() || plan.retention(bin).isPresent();
  }

  /**
   * Being old is no reason to cut short the {@code unhealthy-time} of a node that has just failed.
   */
  private static boolean mayRecover(DueNode node) {
    return node.bin.view().phase() == NodeView.Phase.UNHEALTHY
        && DueNode.isRoutine(node.need)
        && node.need.stage() == ReplacementNeed.Stage.DUE;
  }

  private Optional<Reason> replace(DueNode node, Disruptor disruptor) {
    Bin bin = node.bin;
    GroupView group = bin.group();
    Optional<Reason> hold =
        node.terms.scope().hold(bin.view().node()).or(() -> disruptor.budgetHold(bin, node.terms));
    if (hold.isPresent()) {
      return hold;
    }
    boolean oldFirst =
        ReplacementInGroup.mayGoFirst(group, plan)
            && group.upcoming() == 0
            && !due.isShrinking(group);
    boolean asked = isAskedFor(bin);
    boolean missed = asked || disruptor.makesUpMinimum(bin);
    if (bin.isIdle()
        && !missed
        && plan.fleet().newNodes(group.id()).stream()
            .anyMatch(coming -> plan.reservation(coming).isPresent())) {
      return Optional.of(SPARE_ON_ITS_WAY);
    }
    Optional<Reason> cannotGrow =
        plan.purchases().limits().obstacle(group, 1).map(obstacle -> withRemedy(obstacle, group));
    if (asked && !oldFirst && cannotGrow.isPresent()) {
      return cannotGrow;
    }
    return disruptor
        .remove(
            new Replace(
                bin,
                node.terms,
                new ReplacementInGroup(plan, node.terms.scope(), oldFirst),
                node.need.reason(),
                missed && !oldFirst,
                oldFirst))
        .map(
            stays ->
                stays.code() == Reason.Code.GROUP_MINIMUM
                        || stays.code() == Reason.Code.NO_ROOM_ELSEWHERE
                    ? cannotGrow.orElse(stays)
                    : stays);
  }

  private static Reason withRemedy(Reason obstacle, GroupView group) {
    boolean atMaximum =
        obstacle.code() == Reason.Code.GROUP_MAXIMUM
            || obstacle.code() == Reason.Code.CLUSTER_LIMIT;
    return atMaximum && !LifecycleSettings.of(group).replaceAtMaximum()
        ? Reason.of(
            obstacle.code(),
            obstacle.message() + " Or set replace-at-maximum, so that the old node goes first.")
        : obstacle;
  }

  private record Replace(
      Bin node,
      RemovalTerms terms,
      Rehousing rehousing,
      Reason reason,
      boolean needsSuccessor,
      boolean waivesWorkingMinimum)
      implements Command {
    @Override
    public boolean replacesAtMinimum() {
      return true;
    }
  }
}
