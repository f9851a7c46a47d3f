package io.nodekeel.engine.internal.placement;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Ints;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.config.DisruptionCause;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The removals of one plan, and those under way, counted against their groups' budgets. */
public final class DisruptionBudgets {
  private final Multiset<String> removals = HashMultiset.create();
  private final Multiset<String> drains = HashMultiset.create();

  private final Supplier<Multiset<String>> broken;
  private final Supplier<Multiset<String>> standingBy;

  DisruptionBudgets(ClusterSnapshot snapshot) {
    broken =
        countOf(
            snapshot,
            view ->
                view.phase() == NodeView.Phase.UNHEALTHY
                    || view.phase() == NodeView.Phase.REPAIRING);
    standingBy =
        countOf(
            snapshot,
            view ->
                view.phase() == NodeView.Phase.READY
                    && NodeSummary.of(view).drained()
                    && view.dueForReplacement().isEmpty());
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
    int size = terms.need().isPresent() ? sizeInUse(group) : settledSize(group);
    int listed =
        ActiveBudgets.of(group)
            .tightest(terms.cause(), size)
            .map(entry -> entry.rule().nodes().of(size))
            .orElse(Integer.MAX_VALUE);
    boolean replacesWorkingNode =
        terms.need().isPresent() && view.phase() != NodeView.Phase.UNHEALTHY;
    int limit =
        replacesWorkingNode ? Math.min(listed, group.options().disruptionBudget(size)) : listed;
    int going = group.removing() + removals.count(group.id());
    // Counting the nodes that do not work stops a roll to an image on which none would.
    int down =
        !replacesWorkingNode
            ? 0
            : (terms.cause() == DisruptionCause.REPAIR ? 0 : broken.get().count(group.id()))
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

  /** After a restart, replacements that have arrived can be told only by being empty. */
  private int sizeInUse(GroupView group) {
    int inUse =
        group.size() - group.removing() - group.upcoming() - standingBy.get().count(group.id());
    return Ints.max(1, inUse, Math.min(group.size(), group.state().minSize()));
  }

  private static Supplier<Multiset<String>> countOf(
      ClusterSnapshot snapshot, Predicate<NodeView> counts) {
    return Suppliers.memoize(
        () ->
            snapshot.nodes().stream()
                .filter(counts)
                .flatMap(view -> view.groupId().stream())
                .collect(ImmutableMultiset.toImmutableMultiset()));
  }
}
