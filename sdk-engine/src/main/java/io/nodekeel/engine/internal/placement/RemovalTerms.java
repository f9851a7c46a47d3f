package io.nodekeel.engine.internal.placement;

import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.config.DisruptionCause;
import io.nodekeel.engine.internal.config.GroupSettings;
import java.util.Optional;

/**
 * The rules for one removal. They follow from what the engine knows of the node, so a policy gains
 * nothing by giving a reason that is not true.
 *
 * @param need the need that the removal answers, if any
 * @param belowMinimum by how many nodes the group may fall short of its minimum
 */
public record RemovalTerms(
    DisruptionCause cause, Optional<ReplacementNeed> need, int belowMinimum) {
  private static final RemovalTerms EMPTY =
      new RemovalTerms(DisruptionCause.EMPTY, Optional.empty(), 0);
  private static final RemovalTerms CONSOLIDATION =
      new RemovalTerms(DisruptionCause.CONSOLIDATION, Optional.empty(), 0);

  /** For a node that goes because it is not needed. */
  public static RemovalTerms ordinary(NodeView view) {
    return NodeSummary.of(view).drained() ? EMPTY : CONSOLIDATION;
  }

  /** For a removal whose reason has this code. */
  public static RemovalTerms of(NodeView view, Reason.Code code, ClusterSnapshot snapshot) {
    Optional<ReplacementNeed> need =
        ReplacementNeed.of(view).stream()
            .filter(each -> each.isDue() && each.reason().code() == code)
            .findFirst();
    if (need.isEmpty()
        && !(code == Reason.Code.NODE_UNHEALTHY && view.phase() == NodeView.Phase.UNHEALTHY)) {
      return ordinary(view);
    }
    GroupView group = view.groupId().map(snapshot.groups()::get).orElseThrow();
    return new RemovalTerms(
        need.map(ReplacementNeed::cause).orElse(DisruptionCause.REPAIR),
        need,
        isAtMaximum(group, snapshot)
            ? ((GroupSettings) group.options()).shortfall(group.state().minSize())
            : 0);
  }

  /** Whether its own maximum or a limit of the cluster leaves the group no further node. */
  public static boolean isAtMaximum(GroupView group, ClusterSnapshot snapshot) {
    return group.size() >= group.state().maxSize()
        || SpendingLimits.of(snapshot).isReached(group.id())
        || GrowthLimits.billedShape(group)
            .filter(shape -> snapshot.headroom().nodesOf(shape) == 0)
            .isPresent();
  }

  public boolean isImminent() {
    return need.isPresent() && need.get().isImminent();
  }

  public EvictionScope scope() {
    return switch (need.map(ReplacementNeed::stage).orElse(ReplacementNeed.Stage.DUE)) {
      case IMMINENT -> EvictionScope.UNPROTECTED;
      case OVERDUE -> EvictionScope.FORCED;
      case ANNOUNCED, DUE -> EvictionScope.ALL_OR_NONE;
    };
  }
}
