package io.nodekeel.engine.internal.policy.disruption;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.ImmutableTable;
import com.google.common.collect.Table;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.config.DisruptionCause;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.ReplacementNeed;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The nodes that were lately removed for a condition that they had from the start. If that keeps
 * happening, the group makes such nodes, and replacing them would go on for ever.
 *
 * @param removals when each was first seen leaving, by group and node
 */
record EarlyRepairs(ImmutableTable<String, String, Instant> removals) {
  private static final Duration EARLY = Duration.ofHours(1);
  private static final Duration WINDOW = Duration.ofHours(6);
  private static final int MOST = 3;

  /** Those of earlier passes that still count, and those that are under way. */
  static EarlyRepairs update(PlanState plan, List<Bin> due) {
    Table<String, String, Instant> removals = HashBasedTable.create();
    plan.recall(EarlyRepairs.class).ifPresent(last -> removals.putAll(last.removals));
    removals.values().removeIf(time -> !time.plus(WINDOW).isAfter(plan.now()));
    for (Bin bin : due) {
      if (bin.view().phase() == NodeView.Phase.REMOVING
          && ReplacementNeed.of(bin.view()).stream()
              .anyMatch(need -> need.isDue() && isEarly(bin, need))) {
        removals.row(bin.group().id()).putIfAbsent(bin.name(), plan.now());
      }
    }
    removals.values().forEach(time -> plan.output().revisitAt(time.plus(WINDOW)));
    EarlyRepairs updated = new EarlyRepairs(ImmutableTable.copyOf(removals));
    plan.remember(EarlyRepairs.class, updated);
    return updated;
  }

  /** Why the node is not repaired, if it would be one more of too many. */
  Optional<Reason> hold(Bin bin, ReplacementNeed need) {
    Set<String> nodes = removals.row(bin.group().id()).keySet();
    return isEarly(bin, need) && nodes.size() >= MOST && !nodes.contains(bin.name())
        ? Optional.of(
            Reason.of(
                Reason.Code.NODE_UNHEALTHY,
                "It is not replaced, since "
                    + nodes.size()
                    + " new nodes of group "
                    + bin.group().id()
                    + " lately had such a condition too; find the common cause, or ask for its replacement."))
        : Optional.empty();
  }

  private static boolean isEarly(Bin bin, ReplacementNeed need) {
    return need.cause() == DisruptionCause.REPAIR
        && need.dueAt().isBefore(bin.view().node().createdAt().plus(EARLY));
  }
}
