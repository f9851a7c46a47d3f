package io.nodekeel.engine.internal.guard;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.Refusal;
import io.nodekeel.engine.internal.placement.GrowthLimits;
import io.nodekeel.engine.internal.placement.NodeSummary;
import io.nodekeel.engine.internal.placement.RemovalLedger;
import io.nodekeel.engine.internal.placement.RemovalTerms;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Takes out of a plan whatever is unsafe: leaving the limits, removing a node that is held,
 * touching what is not ours, or deleting based on stale state. An action is refused whole and never
 * trimmed, since part of a purchase may be worth nothing.
 */
public final class Guard {
  private static final Reason UNEXPLAINED =
      Reason.of(Reason.Code.OTHER, "The policy gave no reason.");

  /** The plan that may be carried out, and what was taken out of it. */
  public record Review(ScalingPlan plan, ImmutableList<Refusal> refusals) {
    /** A copy that also lists the refusals of an earlier review, before its own. */
    public Review withEarlierRefusals(List<Refusal> earlier) {
      return new Review(
          plan, ImmutableList.<Refusal>builder().addAll(earlier).addAll(refusals).build());
    }
  }

  private final ClusterSnapshot snapshot;
  private final GrowthLimits growthLimits;
  private final RemovalLedger ledger;
  private final Set<String> resizedGroups = new HashSet<>();
  private final Set<String> grownGroups = new HashSet<>();
  private final Set<String> touchedNodes = new HashSet<>();
  private final Set<String> removedNodes = new HashSet<>();
  private final Map<String, NodeView> namedNodes = new HashMap<>();

  private Guard(ClusterSnapshot snapshot, List<Action> actions) {
    this.snapshot = snapshot;
    growthLimits = new GrowthLimits(snapshot);
    ledger = new RemovalLedger(snapshot);
    if (!actions.isEmpty()) {
      Set<String> subjects = actions.stream().map(Guard::subject).collect(toImmutableSet());
      snapshot.nodes().stream()
          .filter(view -> subjects.contains(view.node().name()))
          .forEach(view -> namedNodes.put(view.node().name(), view));
    }
  }

  public static Review review(ClusterSnapshot snapshot, ScalingPlan plan) {
    Guard guard = new Guard(snapshot, plan.actions());
    List<Action> approved = new ArrayList<>();
    ImmutableList.Builder<Refusal> refused = ImmutableList.builder();
    // Growth goes first, so that a removal may name growth that the plan lists after it.
    for (Action action :
        ImmutableList.sortedCopyOf(
            Comparator.comparing(each -> !(each instanceof Action.Grow)), plan.actions())) {
      guard
          .admit(action)
          .ifPresentOrElse(
              reason -> refused.add(new Refusal(action, reason)), () -> approved.add(action));
    }
    ImmutableList<Refusal> refusals = refused.build();
    boolean untouched = approved.equals(plan.actions()) && guard.explainsEverything(plan);
    return new Review(untouched ? plan : guard.amend(plan, approved, refusals), refusals);
  }

  /** The id of the group or node that the action is about. */
  public static String subject(Action action) {
    if (action instanceof Action.Grow grow) {
      return grow.groupId();
    } else if (action instanceof Action.Withdraw withdraw) {
      return withdraw.groupId();
    } else if (action instanceof Action.Close close) {
      return close.nodeName();
    }
    return action instanceof Action.Reopen reopen
        ? reopen.nodeName()
        : ((Action.Remove) action).nodeName();
  }

  /** Approves the action and counts it against the limits, or returns why it is refused. */
  private Optional<Reason> admit(Action action) {
    String subject = subject(action);
    if (action instanceof Action.Grow || action instanceof Action.Withdraw) {
      GroupView group = snapshot.groups().get(subject);
      if (group == null) {
        return refuse(Reason.Code.NOT_MANAGED, "There is no managed group " + subject + ".");
      }
      return once(
          resizedGroups,
          subject,
          () ->
              action instanceof Action.Grow grow
                  ? admitGrowth(grow, group)
                  : admitWithdrawal((Action.Withdraw) action, group));
    }
    NodeView view = namedNodes.get(subject);
    if (view == null) {
      return refuse(Reason.Code.INVALID_ACTION, "There is no node " + subject + ".");
    }
    GroupView group = view.groupId().map(snapshot.groups()::get).orElse(null);
    if (group == null) {
      return refuse(Reason.Code.NOT_MANAGED, "Node " + subject + " is in no managed group.");
    }
    return once(
        touchedNodes,
        subject,
        () ->
            action instanceof Action.Remove remove
                ? admitRemoval(remove, view, group)
                : admitTaintChange(action, view));
  }

  private Optional<Reason> admitGrowth(Action.Grow grow, GroupView group) {
    if (grow.count() < 1) {
      return refuse(Reason.Code.INVALID_ACTION, "A group cannot grow by " + grow.count() + ".");
    }
    Optional<Reason> obstacle = growthLimits.obstacle(group, grow.count());
    if (obstacle.isEmpty()) {
      growthLimits.spend(group, grow.count());
      ledger.recordLeaving(group, -grow.count());
      grownGroups.add(group.id());
    }
    return obstacle;
  }

  private Optional<Reason> admitWithdrawal(Action.Withdraw withdraw, GroupView group) {
    if (group.shrinkBlocked().isPresent()) {
      return group.shrinkBlocked();
    } else if (withdraw.count() < 1 || withdraw.count() > group.withdrawable()) {
      return refuse(
          Reason.Code.INVALID_ACTION,
          "Group "
              + group.id()
              + " can give back "
              + group.withdrawable()
              + " upcoming nodes, not "
              + withdraw.count()
              + ".");
    } else if (withdraw.count() > ledger.aboveMinimum(group)) {
      return Optional.of(RemovalLedger.atMinimum(group));
    }
    ledger.recordLeaving(group, withdraw.count());
    return Optional.empty();
  }

  private Optional<Reason> admitRemoval(Action.Remove remove, NodeView view, GroupView group) {
    if (!grownGroups.containsAll(remove.afterGrowthOf())) {
      return refuse(
          Reason.Code.INVALID_ACTION,
          "It was to go after growth of "
              + remove.afterGrowthOf()
              + ", which does not take place.");
    }
    RemovalTerms terms = RemovalTerms.of(view, remove.reason().code(), snapshot);
    Optional<Reason> hold =
        ledger.hold(view, group, terms).or(() -> ledger.budgets().hold(view, group, terms));
    if (hold.isEmpty()) {
      ledger.recordLeaving(view, group);
      ledger.budgets().record(view, group);
      removedNodes.add(remove.nodeName());
    }
    return hold;
  }

  private static Optional<Reason> admitTaintChange(Action action, NodeView view) {
    if (action instanceof Action.Close && view.phase() != NodeView.Phase.READY) {
      return refuse(Reason.Code.INVALID_ACTION, "Only a ready node can be closed.");
    } else if (action instanceof Action.Reopen
        && view.phase() != NodeView.Phase.CLOSED
        && !NodeSummary.isClosedButUsable(view)) {
      return refuse(
          Reason.Code.INVALID_ACTION, "Only a node that a policy has closed can be reopened.");
    }
    return Optional.empty();
  }

  private static Optional<Reason> once(
      Set<String> taken, String subject, Supplier<Optional<Reason>> admission) {
    if (taken.contains(subject)) {
      return refuse(
          Reason.Code.INVALID_ACTION, "The plan already has an action on " + subject + ".");
    }
    Optional<Reason> refusal = admission.get();
    if (refusal.isEmpty()) {
      taken.add(subject);
    }
    return refusal;
  }

  private boolean explainsEverything(ScalingPlan plan) {
    for (Node node : snapshot.cluster().nodes()) {
      if (!plan.keptNodes().containsKey(node.name()) && !removedNodes.contains(node.name())) {
        return false;
      }
    }
    return snapshot.cluster().pendingPods().stream()
        .allMatch(pod -> plan.waitingPods().containsKey(pod.id()));
  }

  /** The plan with only the approved actions, and with reasons that are true of it. */
  private ScalingPlan amend(ScalingPlan plan, List<Action> approved, List<Refusal> refusals) {
    ScalingPlan.Builder amended = plan.toBuilder().actions(approved);
    snapshot.cluster().pendingPods().stream()
        .filter(pod -> !plan.waitingPods().containsKey(pod.id()))
        .forEach(pod -> amended.waiting(pod.id(), UNEXPLAINED));
    snapshot.cluster().nodes().stream()
        .filter(
            node ->
                !plan.keptNodes().containsKey(node.name()) && !removedNodes.contains(node.name()))
        .forEach(node -> amended.keep(node.name(), UNEXPLAINED));
    Map<String, Reason> refusedGrowth = new HashMap<>();
    for (Refusal refusal : refusals) {
      String subject = subject(refusal.action());
      if (refusal.action() instanceof Action.Remove
          && namedNodes.containsKey(subject)
          && !removedNodes.contains(subject)) {
        amended.keep(subject, refusal.reason());
      } else if (refusal.action() instanceof Action.Grow && !grownGroups.contains(subject)) {
        refusedGrowth.put(subject, refusal.reason());
      }
    }
    List<Assignment> stillPossible = new ArrayList<>();
    for (Assignment assignment : plan.assignments()) {
      refusalOf(assignment, refusedGrowth)
          .ifPresentOrElse(
              reason -> amended.waiting(assignment.pod().id(), reason),
              () -> stillPossible.add(assignment));
    }
    return amended.assignments(stillPossible).build();
  }

  private Optional<Reason> refusalOf(Assignment assignment, Map<String, Reason> refusedGrowth) {
    if (assignment.target() instanceof Assignment.NewNode slot) {
      GroupView group = snapshot.groups().get(slot.groupId());
      if (group == null || slot.index() >= group.upcoming()) {
        return Optional.ofNullable(refusedGrowth.get(slot.groupId()));
      }
    }
    return Optional.empty();
  }

  private static Optional<Reason> refuse(Reason.Code code, String message) {
    return Optional.of(Reason.of(code, message));
  }
}
