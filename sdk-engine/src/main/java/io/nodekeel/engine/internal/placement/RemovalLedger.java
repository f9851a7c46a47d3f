package io.nodekeel.engine.internal.placement;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.SetMultimap;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The removals of one plan, counted against group minimums and disruption budgets. The guard and
 * the built-in policies share it, so that they cannot disagree.
 */
public final class RemovalLedger {
  /** For a node whose removal has begun. */
  public static final Reason BEING_REMOVED =
      Reason.of(Reason.Code.BEING_REMOVED, "It is being drained and deleted.");

  private final ClusterSnapshot snapshot;
  private final Map<String, Integer> leaving = new HashMap<>();
  private final DisruptionBudgets budgets;
  private @Nullable Map<String, Integer> evictionsLeft;
  private @Nullable SetMultimap<String, String> working;

  public RemovalLedger(ClusterSnapshot snapshot) {
    this.snapshot = snapshot;
    budgets = new DisruptionBudgets(snapshot);
  }

  public DisruptionBudgets budgets() {
    return budgets;
  }

  /** What forbids the removal of a node of this group, given those recorded so far. */
  public Optional<Reason> hold(NodeView view, GroupView group, RemovalTerms terms) {
    if (view.phase() == NodeView.Phase.REMOVING) {
      return Optional.of(BEING_REMOVED);
    }
    if (view.phase() == NodeView.Phase.REPAIRING) {
      return Optional.of(Reason.of(Reason.Code.NODE_NOT_READY, "The cloud is repairing it."));
    }
    if (group.shrinkBlocked().isPresent()) {
      return group.shrinkBlocked();
    }
    EvictionScope scope = terms.scope();
    Optional<Reason> hold =
        NodeSummary.of(view).held() ? scope.hold(view.node()) : Optional.empty();
    if (hold.isPresent()) {
      return hold;
    }
    // Pods are moved off a machine that is about to go, even if its node cannot be deleted yet.
    if (terms.isImminent() && !scope.podsToEvict(view.node()).isEmpty()) {
      return Optional.empty();
    }
    if (aboveMinimum(group) + terms.belowMinimum() < 1) {
      return Optional.of(atMinimum(group));
    }
    if (view.removalFailedAt().isPresent()) {
      return Optional.of(
          Reason.of(
              Reason.Code.COOLING_DOWN,
              "Its removal failed at "
                  + view.removalFailedAt().get()
                  + "; another may start a few minutes after that."));
    }
    return scope == EvictionScope.ALL_OR_NONE && NodeSummary.of(view).budgeted()
        ? podBudgetHold(view.node())
        : Optional.empty();
  }

  /**
   * Present if the node works, and its group would reach its minimum without it only by counting
   * nodes that are starting, broken or cordoned.
   */
  public Optional<Reason> workingMinimumHold(NodeView view, GroupView group) {
    int minimum = group.state().minSize();
    if (minimum == 0 || !works(view) || working().get(group.id()).size() > minimum) {
      return Optional.empty();
    }
    return Optional.of(
        Reason.lazy(
            Reason.Code.GROUP_MINIMUM,
            () ->
                "Group "
                    + group.id()
                    + " would have fewer working nodes than its minimum of "
                    + minimum
                    + "."));
  }

  /** Whether removals have left the group fewer working nodes than its minimum. */
  public boolean lacksWorkingNodes(GroupView group) {
    return group.removing() > 0
        && group.state().minSize() > 0
        && working().get(group.id()).size() < group.state().minSize();
  }

  /** How many more nodes the group may lose. */
  public int aboveMinimum(GroupView group) {
    return group.size()
        - group.removing()
        - group.abandoned()
        - leaving.getOrDefault(group.id(), 0)
        - group.state().minSize();
  }

  public static Reason atMinimum(GroupView group) {
    return Reason.lazy(
        Reason.Code.GROUP_MINIMUM,
        () ->
            "Group "
                + group.id()
                + " would fall below its minimum of "
                + group.state().minSize()
                + "; lower the minimum.");
  }

  /** Counts nodes that leave the group without a drain; a negative count adds nodes. */
  public void recordLeaving(GroupView group, int count) {
    leaving.merge(group.id(), count, Integer::sum);
  }

  /** Counts a node as leaving its group, and its pods against their budgets. */
  public void recordLeaving(NodeView view, GroupView group) {
    Node node = view.node();
    recordLeaving(group, 1);
    if (NodeSummary.of(view).budgeted()) {
      debit(node);
    }
    if (group.state().minSize() > 0) {
      working().remove(group.id(), node.name());
    }
  }

  /**
   * One allowed eviction is enough for several pods: the drain takes them as the budget refills.
   */
  private Optional<Reason> podBudgetHold(Node node) {
    for (Pod pod : node.pods()) {
      if (pod.disruptionBudgets().isEmpty()) {
        continue;
      }
      for (String budget : budgetsOf(pod)) {
        if (evictionsLeft().getOrDefault(budget, 0) < 1) {
          return Optional.of(
              Reason.lazy(
                  Reason.Code.POD_DISRUPTION_BUDGET,
                  () ->
                      "Disruption budget "
                          + budget
                          + " allows no eviction of pod "
                          + pod
                          + " now; relax it or add replicas."));
        }
      }
    }
    return Optional.empty();
  }

  /** By group with a minimum, the nodes that work and stay. */
  private SetMultimap<String, String> working() {
    SetMultimap<String, String> nodes = working;
    if (nodes == null) {
      nodes = HashMultimap.create();
      for (NodeView view : snapshot.nodes()) {
        GroupView group = view.groupId().map(snapshot.groups()::get).orElse(null);
        if (group != null && group.state().minSize() > 0 && works(view)) {
          nodes.put(group.id(), view.node().name());
        }
      }
      working = nodes;
    }
    return nodes;
  }

  private static boolean works(NodeView view) {
    return view.phase() == NodeView.Phase.READY
        || (view.phase() == NodeView.Phase.CLOSED
            && view.node().ready()
            && !view.node().cordoned());
  }

  private Map<String, Integer> evictionsLeft() {
    Map<String, Integer> left = evictionsLeft;
    if (left == null) {
      left = new HashMap<>(snapshot.cluster().disruptionBudgets());
      evictionsLeft = left;
      snapshot.nodes().stream()
          .filter(view -> view.phase() == NodeView.Phase.REMOVING)
          .forEach(view -> debit(view.node()));
    }
    return left;
  }

  private void debit(Node node) {
    for (Pod pod : node.pods()) {
      for (String budget : budgetsOf(pod)) {
        evictionsLeft().merge(budget, -1, Integer::sum);
      }
    }
  }

  private static List<String> budgetsOf(Pod pod) {
    return pod.mobility() == Pod.Mobility.MOVABLE ? pod.disruptionBudgets() : ImmutableList.of();
  }
}
