package io.nodekeel.engine.internal.placement;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.config.DisruptionCause;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The removals of one plan, and those under way, counted against their groups' budgets. */
public final class DisruptionBudgets {
  private final Multiset<String> removals = HashMultiset.create();
  private final Multiset<String> drains = HashMultiset.create();
  private final ClusterSnapshot snapshot;
  private @Nullable Multiset<String> broken;

  DisruptionBudgets(ClusterSnapshot snapshot) {
    this.snapshot = snapshot;
  }

  /** How many of the group's nodes may be replaced at once while no schedule restricts that. */
  public static int usualLimit(GroupView group) {
    return group.options().disruptionBudget(settledSize(group));
  }

  /** Present if an entry of {@code disruption-budgets} allows no removal at all for this cause. */
  public static Optional<Reason> freeze(GroupView group, DisruptionCause cause) {
    int size = settledSize(group);
    return ActiveBudgets.of(group)
        .tightest(cause, size)
        .filter(entry -> entry.rule().nodes().of(size) == 0)
        .map(
            entry ->
                Reason.lazy(
                    entry.until().isPresent()
                        ? Reason.Code.DISRUPTION_SCHEDULE
                        : Reason.Code.GROUP_DISRUPTION_BUDGET,
                    () ->
                        "The disruption-budgets of group "
                            + group.id()
                            + " allow no removal for reason "
                            + cause
                            + entry.until().map(time -> " before " + time).orElse("")
                            + "."));
  }

  /** Present if the removal has to wait for others in its group, or for a schedule. */
  public Optional<Reason> hold(NodeView view, GroupView group, RemovalTerms terms) {
    return terms.isImminent()
        ? Optional.empty()
        : freeze(group, terms.cause())
            .or(() -> removalHold(view, group, terms))
            .or(() -> drainHold(view, group));
  }

  public void record(NodeView view, GroupView group) {
    removals.add(group.id());
    if (!NodeSummary.of(view).drained()) {
      drains.add(group.id());
    }
  }

  private Optional<Reason> drainHold(NodeView view, GroupView group) {
    int budget = group.options().disruptionBudget(group.size());
    if (NodeSummary.of(view).drained() || group.draining() + drains.count(group.id()) < budget) {
      return Optional.empty();
    }
    return Optional.of(
        Reason.lazy(
            Reason.Code.GROUP_DISRUPTION_BUDGET,
            () ->
                "Group "
                    + group.id()
                    + " may drain "
                    + budget
                    + " at a time; wait, or raise its disruption-budget."));
  }

  private Optional<Reason> removalHold(NodeView view, GroupView group, RemovalTerms terms) {
    int size = settledSize(group);
    int listed =
        ActiveBudgets.of(group)
            .tightest(terms.cause(), size)
            .map(entry -> entry.rule().nodes().of(size))
            .orElse(Integer.MAX_VALUE);
    boolean replacesWorkingNode =
        terms.need().isPresent() && view.phase() != NodeView.Phase.UNHEALTHY;
    int limit = replacesWorkingNode ? Math.min(listed, usualLimit(group)) : listed;
    int going = group.removing() + removals.count(group.id());
    // Counting the nodes that do not work stops a roll to an image on which none would.
    int down =
        !replacesWorkingNode
            ? 0
            : (terms.cause() == DisruptionCause.REPAIR ? 0 : broken().count(group.id()))
                + (terms.belowMinimum() > 0 ? group.upcoming() + group.abandoned() : 0);
    if (going + down < limit) {
      return Optional.empty();
    }
    return Optional.of(
        Reason.lazy(
            Reason.Code.GROUP_DISRUPTION_BUDGET,
            () ->
                "Group "
                    + group.id()
                    + " may disrupt "
                    + limit
                    + " at a time for reason "
                    + terms.cause()
                    + (down == 0 ? "" : ", less " + down + " not ready")
                    + "; wait, or raise its "
                    + (limit == listed ? "disruption-budgets." : "disruption-budget.")));
  }

  /** A node and its replacement count as one, or a share would grow as a roll goes on. */
  private static int settledSize(GroupView group) {
    return Math.max(1, group.size() - Math.max(group.removing(), group.upcoming()));
  }

  private Multiset<String> broken() {
    if (broken == null) {
      broken =
          snapshot.nodes().stream()
              .filter(
                  view ->
                      view.phase() == NodeView.Phase.UNHEALTHY
                          || view.phase() == NodeView.Phase.REPAIRING)
              .flatMap(view -> view.groupId().stream())
              .collect(Collectors.toCollection(HashMultiset::create));
    }
    return broken;
  }
}
