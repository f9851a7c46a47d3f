package io.nodekeel.engine.internal.policy.disruption;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.config.DisruptionCause;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.DisruptionBudgets;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.RemovalTerms;
import io.nodekeel.engine.internal.placement.ReplacementNeed;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The nodes that are due for replacement in one pass, the most pressing first. */
public final class DueNodes {
  /**
   * More nodes than this, and than this share of their group, point to a cause that new nodes would
   * have too.
   */
  private static final int MOST_REPAIRS = 3;

  private static final double MOST_REPAIRS_SHARE = 0.2;

  /** A group that cannot shrink for another reason can again within moments. */
  private static final ImmutableSet<Reason.Code> LASTING_BLOCKS =
      Sets.immutableEnumSet(
          Reason.Code.PAUSED,
          Reason.Code.CLUSTER_UNHEALTHY,
          Reason.Code.SCALE_DOWN_DISABLED,
          Reason.Code.PROTECTED_POD);

  private final PlanState plan;
  private final EarlyRepairs earlyRepairs;
  private final List<DueNode> nodes = new ArrayList<>();
  private final Multiset<String> withConditions = HashMultiset.create();
  private final Set<String> shrinking = new HashSet<>();

  public DueNodes(PlanState plan) {
    this.plan = plan;
    List<Bin> due = new ArrayList<>();
    for (Bin bin : plan.fleet().irregular()) {
      if (!bin.isManaged()) {
        continue;
      }
      NodeView.Phase phase = bin.view().phase();
      List<ReplacementNeed> needs = ReplacementNeed.of(bin.view());
      if (phase == NodeView.Phase.REMOVING) {
        shrinking.add(bin.group().id());
      }
      if (!needs.isEmpty()
          && needs.stream().anyMatch(need -> need.cause() == DisruptionCause.REPAIR)) {
        withConditions.add(bin.group().id());
      }
      if (!needs.isEmpty()
          && phase != NodeView.Phase.REPAIRING
          && phase != NodeView.Phase.STARTING) {
        due.add(bin);
      }
    }
    earlyRepairs = EarlyRepairs.update(plan, due);
    due.forEach(bin -> choose(bin).ifPresent(nodes::add));
    nodes.sort(DueNode.ORDER);
  }

  /** Those that are being removed included. */
  List<DueNode> all() {
    return nodes;
  }

  /** Whether some node of the group is being drained or deleted. */
  boolean isShrinking(GroupView group) {
    return shrinking.contains(group.id());
  }

  /** The node under the most pressing of its needs that may be acted on, if there is one. */
  private Optional<DueNode> choose(Bin bin) {
    return ReplacementNeed.of(bin.view()).stream()
        .filter(ReplacementNeed::isDue)
        .map(
            need ->
                new DueNode(
                    bin,
                    need,
                    RemovalTerms.of(bin.view(), need.reason().code(), plan.snapshot()),
                    suspension(bin, need)))
        .reduce(
            (first, later) ->
                first.suspension.isPresent() && later.suspension.isEmpty() ? later : first);
  }

  private Optional<Reason> suspension(Bin bin, ReplacementNeed need) {
    GroupView group = bin.group();
    if (need.isImminent()) {
      return group
          .shrinkBlocked()
          .filter(
              blocker ->
                  blocker.code() == Reason.Code.PAUSED
                      || (blocker.code() == Reason.Code.SCALE_DOWN_DISABLED
                          && need.reason().code() != Reason.Code.NODE_PREEMPTED));
    } else if (bin.view().node().protection().isPresent()) {
      return Evictions.hold(bin.view().node());
    } else if (bin.view().node().cordoned() && DueNode.isRoutine(need)) {
      return Optional.of(
          Reason.of(
              Reason.Code.NODE_NOT_READY,
              "It is left to whoever cordoned it; uncordon it, or ask for its replacement."));
    }
    return group
        .shrinkBlocked()
        .filter(blocker -> LASTING_BLOCKS.contains(blocker.code()))
        .or(() -> need.cause() == DisruptionCause.REPAIR ? tooManyRepairs(group) : Optional.empty())
        .or(() -> earlyRepairs.hold(bin, need))
        .or(() -> DisruptionBudgets.freeze(group, need.cause()))
        .or(
            () ->
                DisruptionBudgets.usualLimit(group) > 0
                    ? Optional.empty()
                    : Optional.of(
                        Reason.of(
                            Reason.Code.GROUP_DISRUPTION_BUDGET,
                            "Group " + group.id() + " has a disruption-budget of 0.")));
  }

  private Optional<Reason> tooManyRepairs(GroupView group) {
    int count = withConditions.count(group.id());
    return count > MOST_REPAIRS && count > Math.ceil(MOST_REPAIRS_SHARE * group.size())
        ? Optional.of(
            Reason.of(
                Reason.Code.NODE_UNHEALTHY,
                "It is not replaced, since "
                    + count
                    + " of the "
                    + group.size()
                    + " nodes of group "
                    + group.id()
                    + " have such a condition; find the common cause, or ask for their replacement."))
        : Optional.empty();
  }
}
