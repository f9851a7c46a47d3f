package io.nodekeel.engine.internal.policy.disruption;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.config.DisruptionCause;
import io.nodekeel.engine.internal.config.LifecycleSettings;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.DisruptionBudgets;
import io.nodekeel.engine.internal.placement.EvictionScope;
import io.nodekeel.engine.internal.placement.FailedGrowth;
import io.nodekeel.engine.internal.policy.disruption.DueNode.Use;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Closes nodes that are due for replacement long before their turn, so that an evicted pod lands
 * only on a node that stays, and pods that may not be evicted run out. It gives their room back to
 * pending pods that would otherwise go without.
 */
public final class EarlyClosing {
  /**
   * A roll that pauses for less than this leaves its nodes closed, and its evicted pods waiting.
   */
  private static final Duration SHORT_PAUSE = Duration.ofMinutes(5);

  /** A pod that waits for one of these would not start on a reopened node. */
  private static final ImmutableSet<Reason.Code> NOT_FOR_ROOM =
      Sets.immutableEnumSet(
          Reason.Code.QUEUE_LIMIT,
          Reason.Code.QUEUE_INVALID,
          Reason.Code.GANG_INCOMPLETE,
          Reason.Code.POD_HINDERED,
          Reason.Code.BATCHING,
          Reason.Code.SCHEDULER_REFUSES);

  private static final Reason NEEDED =
      Reason.of(Reason.Code.PENDING_PODS, "Pending pods may need it before it is replaced.");
  private static final Reason STALLED =
      Reason.of(Reason.Code.RECOVERY, "Its group cannot replace it for now.");

  /** The nodes that the last plan reopened. This one plans with their room. */
  private record Reopened(ImmutableSet<String> names) {}

  private final PlanState plan;
  private final DueNodes due;
  private final List<DueNode> nodes;
  private final Set<DueNode> claimed = new HashSet<>();
  private final Set<PodShape> unplaced = new HashSet<>();

  public EarlyClosing(PlanState plan, DueNodes due) {
    this.plan = plan;
    this.due = due;
    nodes =
        due.all().stream()
            .filter(node -> node.bin.view().phase() != NodeView.Phase.REMOVING)
            .toList();
  }

  /** Decides who may use each node, before pending pods are placed. */
  public void setAside() {
    Set<String> reopened =
        plan.recall(Reopened.class).map(Reopened::names).orElse(ImmutableSet.of());
    Multiset<List<?>> turns = HashMultiset.create();
    for (DueNode node : nodes) {
      node.use = useOf(node, turns);
      if (node.use == Use.LAST_RESORT && reopened.contains(node.bin.name())) {
        node.use = Use.BEFORE_BUYING;
      }
      if (node.use == Use.LAST_RESORT || node.use == Use.NONE) {
        plan.fleet().setAside(node.bin);
      }
    }
  }

  /** Notes what waiting work needs, before any running pod is given a place. */
  public void notePendingPods() {
    if (nodes.isEmpty()) {
      return;
    }
    for (DueNode node : nodes) {
      if (node.use == Use.BEFORE_BUYING && node.bin.isClaimed()) {
        claimed.add(node);
      }
      if (node.use == Use.BEFORE_BUYING && !node.bin.isIdle()) {
        plan.fleet().setAside(node.bin);
      }
    }
    List<Pod> left = Closing.unplacedPods(plan);
    if (!left.isEmpty()) {
      Map<String, Reason> reasons = plan.output().build().waitingPods();
      left.stream()
          .filter(
              pod ->
                  Optional.ofNullable(reasons.get(pod.id()))
                      .filter(reason -> NOT_FOR_ROOM.contains(reason.code()))
                      .isEmpty())
          .forEach(pod -> unplaced.add(pod.shape()));
    }
  }

  /** Closes and reopens, once the plan's removals are known. */
  public void apply() {
    Set<String> rolling =
        nodes.stream()
            .filter(node -> plan.isRemoved(node.bin))
            .map(node -> node.bin.group().id())
            .collect(toImmutableSet());
    ImmutableSet.Builder<String> reopened = ImmutableSet.builder();
    for (DueNode node : nodes) {
      Bin bin = node.bin;
      if (plan.isRemoved(bin)) {
        continue;
      }
      if (!bin.isIdle()
          || node.use != Use.ORDINARY
          || node.need.cause() == DisruptionCause.REPAIR) {
        node.suspension
            .filter(any -> bin.view().phase() != NodeView.Phase.UNHEALTHY)
            .ifPresent(reason -> plan.output().keep(bin.name(), node.explain(reason)));
      }
      if (node.use == Use.ORDINARY) {
        continue;
      }
      boolean rolls = rolling.contains(bin.group().id());
      if (isNeeded(node, rolls)) {
        reopened.add(bin.name());
        reopen(bin, NEEDED);
      } else if (node.use != Use.BEFORE_BUYING || rolls) {
        if (bin.view().phase() == NodeView.Phase.READY) {
          plan.output().add(new Action.Close(bin.name(), node.need.reason()));
        }
      } else if (bin.isClosed() && plan.hasLasted("stalled/" + bin.group().id(), SHORT_PAUSE)) {
        reopen(bin, STALLED);
      }
    }
    plan.remember(Reopened.class, new Reopened(reopened.build()));
  }

  /** The nodes that no other step may close or reopen. */
  public Set<Bin> ownNodes() {
    return nodes.stream()
        .filter(node -> node.use != Use.ORDINARY)
        .map(node -> node.bin)
        .collect(toImmutableSet());
  }

  private Use useOf(DueNode node, Multiset<List<?>> turns) {
    GroupView group = node.bin.group();
    boolean held = node.terms.scope().hold(node.bin.view().node()).isPresent();

    // Under a stream of jobs no node would ever be free, unless the next few take none.
    BooleanSupplier isNext =
        () -> turns.add(List.of(group.id(), held), 1) < DisruptionBudgets.usualLimit(group);
    if (node.suspension.isPresent()) {
      boolean runsOut =
          node.suspension.get().code() == Reason.Code.DISRUPTION_SCHEDULE
              && (held || mayGoAsEmpty(node.bin));
      return runsOut && isNext.getAsBoolean() ? Use.LAST_RESORT : Use.ORDINARY;
    } else if (node.need.isImminent()
        || node.need.cause() == DisruptionCause.REPAIR
        || (rollsOldFirst(group) && !awaitsPendingReplica(node) && isNext.getAsBoolean())) {
      return Use.NONE;
    }
    boolean stalled =
        plan.purchases().limits().remaining(group) == 0 || FailedGrowth.of(group).at().isPresent();
    return stalled && group.upcoming() == 0 && !isBetweenNodes(group)
        ? Use.BEFORE_BUYING
        : Use.LAST_RESORT;
  }

  /** A group of fixed size counts also in the moments between a deletion and its replacement. */
  private boolean rollsOldFirst(GroupView group) {
    // Other groups have taken the room under the cluster's limits that the last old node left.
    if (group.size() < group.state().minSize()
        && plan.purchases().limits().remaining(group) == 0
        && group.upcoming() == 0
        && !isBetweenNodes(group)) {
      return false;
    }
    return ReplacementInGroup.mayGoFirst(group, plan)
        || (LifecycleSettings.of(group).replaceAtMaximum()
            && group.state().minSize() == group.state().maxSize()
            && FailedGrowth.of(group).at().isEmpty());
  }

  /**
   * Whether a pod disruption budget holds the node while no new one is coming. The replica that
   * would satisfy the budget may have no other place to start.
   */
  private boolean awaitsPendingReplica(DueNode node) {
    Map<String, Integer> allowed = plan.snapshot().cluster().disruptionBudgets();
    return node.terms.scope() == EvictionScope.ALL_OR_NONE
        && node.bin.group().upcoming() == 0
        && !isBetweenNodes(node.bin.group())
        && node.bin.podsToHouse().stream()
            .flatMap(pod -> pod.disruptionBudgets().stream())
            .anyMatch(budget -> allowed.getOrDefault(budget, 0) < 1);
  }

  /** Whether a node that has run empty while closed can be removed as unneeded. */
  private static boolean mayGoAsEmpty(Bin bin) {
    return bin.isClosed()
        && bin.isIdle()
        && bin.group().size() > bin.group().state().minSize()
        && DisruptionBudgets.freeze(bin.group(), DisruptionCause.EMPTY).isEmpty();
  }

  private boolean isBetweenNodes(GroupView group) {
    return due.isShrinking(group)
        || group
            .growthBlocked()
            .filter(blocker -> blocker.code() == Reason.Code.GROUP_UNAVAILABLE)
            .isPresent();
  }

  private boolean isNeeded(DueNode node, boolean rolls) {
    if (claimed.contains(node) || plan.reservation(node.bin).isPresent()) {
      return true;
    }
    GroupView group = node.bin.group();
    // A pod that was evicted to make way for a new node waits for that node, and so moves once.
    return node.use != Use.NONE
        && unplaced.stream().anyMatch(node.bin.roomNow()::accepts)
        && (!LifecycleSettings.of(group).replaceAtMaximum()
            || !(rolls || isBetweenNodes(group))
            || plan.hasLasted("crowded/" + group.id(), SHORT_PAUSE));
  }

  private void reopen(Bin bin, Reason reason) {
    if (bin.isClosed()) {
      plan.output().add(new Action.Reopen(bin.name(), reason));
    }
  }
}
