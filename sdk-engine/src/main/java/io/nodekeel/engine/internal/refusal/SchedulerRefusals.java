package io.nodekeel.engine.internal.refusal;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.KnownRefusals;
import io.nodekeel.engine.internal.policy.DefaultPolicy;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.state.Journal;
import io.nodekeel.engine.internal.state.Row;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Checks the default policy's prediction that a pod fits a ready node against what the scheduler
 * does. A pod that stays pending gets one new node. If it is refused there too, it gets no more.
 */
public final class SchedulerRefusals implements Journal.Section {
  /** Keeps the journal small. An entry that is left out costs one more trial after a restart. */
  private static final int MOST_STORED = 1000;

  /** Within one equivalence group, the oldest comes first. */
  private final ListMultimap<EquivalenceGroup, StuckPods> stuckGroups =
      MultimapBuilder.linkedHashKeys().arrayListValues(1).build();

  private final RefusingNodes refusingNodes = new RefusingNodes();
  private final List<StuckPodsRow> stored = new ArrayList<>();
  private boolean announces = true;
  private ClusterState observed = ClusterState.EMPTY;
  private ClusterState amended = ClusterState.EMPTY;
  private KnownRefusals known = KnownRefusals.NONE;

  /** A copy for previews, which announces nothing and leaves this object unchanged. */
  public SchedulerRefusals copy() {
    SchedulerRefusals copy = new SchedulerRefusals();
    stuckGroups.forEach(
        (equivalenceGroup, stuck) -> copy.stuckGroups.put(equivalenceGroup, stuck.copy()));
    copy.stored.addAll(stored);
    copy.refusingNodes.addAll(refusingNodes);
    copy.announces = false;
    return copy;
  }

  /** The snapshot's cluster as the policy should see it; the same object while nothing changes. */
  @SuppressWarnings("ReferenceEquality") // A state that has not changed is the same object.
  public ClusterState amend(ClusterSnapshot snapshot, Pass pass) {
    boolean changed = snapshot.cluster() != observed || !stored.isEmpty();
    observed = snapshot.cluster();
    if (changed) {
      restore();
      followMembers();
    }
    changed |= refusingNodes.expire(pass);
    for (StuckPods stuck : stuckGroups.values()) {
      if (stuck.advance(snapshot, pass)) {
        changed = true;
        noteNewStage(stuck, snapshot, pass);
      }
    }
    if (changed) {
      List<StuckPods> refused = refused();
      amended = refused.isEmpty() ? observed : RefusedPods.rewrite(snapshot, refused);
      ImmutableSetMultimap.Builder<String, String> groups = ImmutableSetMultimap.builder();
      refused.forEach(
          stuck -> stuck.members.forEach(pod -> groups.putAll(pod.id(), stuck.refusedGroups)));
      known = new KnownRefusals(groups.build(), refusingNodes.shapesByNode());
    }
    return amended;
  }

  /** As of the last {@link #amend}. */
  public KnownRefusals known() {
    return known;
  }

  /**
   * Starts and stops the timers of the pods that the plan puts on ready nodes.
   *
   * @param backdate whether a timer starts at the time that the objects suggest, and not now,
   *     because there will be no later look
   */
  public void notePlan(ClusterSnapshot snapshot, ScalingPlan plan, boolean backdate, Pass pass) {
    // Another policy may ignore queues or gangs, and so expect a pod to start that rightly waits.
    PlannedFits fits =
        new PlannedFits(snapshot, DefaultPolicy.made(plan) ? plan : ScalingPlan.EMPTY);
    if (!fits.isEmpty()) {
      addStuckPods(fits);
    }
    for (StuckPods stuck : stuckGroups.values()) {
      List<Pod> fitting =
          stuck.members.stream().filter(pod -> fits.nodeOf(pod.id()).isPresent()).toList();
      stuck.plannedOn = fitting.stream().map(pod -> fits.nodeOf(pod.id()).orElseThrow()).toList();
      StuckPods.Fit fit = stuck.fit;
      if (fitting.isEmpty() && fit != null && stuck.lostItsTrialNode(fit, pass.now())) {
        pass.wakeAt(fit.since().plus(StuckPods.REFUSED_AFTER));
        continue;
      } else if (fitting.isEmpty()) {
        stuck.fit = null;
        continue;
      } else if (fit == null
          || fits.nodeOf(fit.podId()).isEmpty()
          || fit.since().isAfter(pass.now())) {
        Pod first = fitting.get(0);
        fit =
            new StuckPods.Fit(
                first.id(), fits.refusedSince(first).filter(any -> backdate).orElse(pass.now()));
      }
      stuck.fit = fit;
      pass.wakeAt(fit.since().plus(StuckPods.REFUSED_AFTER));
    }
    stuckGroups
        .values()
        .removeIf(stuck -> stuck.stage == StuckPods.Stage.WATCHED && stuck.fit == null);
  }

  /** The plan, with the refusal in the reason of each pod that has one. */
  public ScalingPlan explain(ScalingPlan plan) {
    List<StuckPods> refused = refused();
    if (refused.isEmpty()) {
      return plan;
    }
    ScalingPlan.Builder explained = plan.toBuilder();
    for (StuckPods stuck : refused) {
      for (int i = 0; i < stuck.members.size(); i++) {
        Pod pod = stuck.members.get(i);
        Reason planned = plan.waitingPods().get(pod.id());
        if (stuck.stage == StuckPods.Stage.GIVEN_UP) {
          explained.waiting(pod.id(), RefusalReasons.givenUp(pod));
        } else if (stuck.holdsBack(i)) {
          explained.waiting(pod.id(), RefusalReasons.heldBack(pod, stuck.members.get(0)));
        } else if (planned != null) {
          explained.waiting(pod.id(), RefusalReasons.onTrial(pod, planned));
        }
      }
    }
    return explained.build();
  }

  @Override
  public void save(Consumer<Row> rows) {
    refusingNodes.save(rows);
    stuckGroups.values().stream()
        .sorted(Comparator.comparing((StuckPods stuck) -> stuck.stage).reversed())
        .limit(MOST_STORED)
        .forEach(stuck -> rows.accept(StuckPodsRow.of(stuck)));
  }

  @Override
  public Runnable parse(Row row) {
    if (row.type().equals(RefusingNodes.ROW)) {
      return refusingNodes.parse(row);
    } else if (!row.type().equals(StuckPodsRow.ROW)) {
      return () -> {};
    }
    StuckPodsRow parsed = new StuckPodsRow(row);
    return () -> stored.add(parsed);
  }

  private void noteNewStage(StuckPods stuck, ClusterSnapshot snapshot, Pass pass) {
    if (stuck.equivalenceGroup instanceof EquivalenceGroup.OfShape ofShape) {
      refusingNodes.add(ofShape.shape(), snapshot.nodes(), pass.now());
    }
    if (announces && stuck.stage == StuckPods.Stage.GIVEN_UP) {
      Pod first = stuck.members.get(0);
      pass.announce(Decision.Kind.FAILURE, first.id(), 0, RefusalReasons.givenUp(first));
    }
  }

  private List<StuckPods> refused() {
    return stuckGroups.values().stream()
        .filter(stuck -> stuck.stage != StuckPods.Stage.WATCHED)
        .toList();
  }

  private void restore() {
    if (stored.isEmpty()) {
      return;
    }
    Map<String, Pod> pending = Maps.uniqueIndex(observed.pendingPods(), Pod::id);
    for (StuckPodsRow row : stored) {
      row.restore(pending, observed.nodes())
          .ifPresent(
              stuck -> {
                List<StuckPods> alike = stuckGroups.get(stuck.equivalenceGroup);
                alike.add(0, stuck);
                alike.sort(Comparator.comparing(each -> each.createdBy));
              });
    }
    stored.clear();
  }

  /**
   * Brings the members of each {@link StuckPods} up to date, and learns from those that the
   * scheduler has bound.
   */
  private void followMembers() {
    if (stuckGroups.isEmpty()) {
      return;
    }
    ListMultimap<StuckPods, Pod> members = MultimapBuilder.hashKeys().arrayListValues().build();
    Set<String> pending = new HashSet<>();
    for (Pod pod : observed.pendingPods()) {
      pending.add(pod.id());
      stuckPodsOf(pod).ifPresent(stuck -> members.put(stuck, pod));
    }
    Map<String, StuckPods> departed = new HashMap<>();
    for (StuckPods stuck : stuckGroups.values()) {
      if (stuck.stage != StuckPods.Stage.WATCHED) {
        stuck.members.stream()
            .filter(pod -> !pending.contains(pod.id()))
            .forEach(pod -> departed.put(pod.id(), stuck));
      }
      stuck.members = ImmutableList.sortedCopyOf(Evictions.SCHEDULING_ORDER, members.get(stuck));
    }
    for (Node node : departed.isEmpty() ? List.<Node>of() : observed.nodes()) {
      for (Pod pod : node.pods()) {
        StuckPods stuck = departed.get(pod.id());
        if (stuck != null && stuck.wasRefusedOn(node)) {
          // The pod now runs on a node that refused it, so the cause is gone.
          stuck.members = List.of();
          refusingNodes.forget(pod.shape());
        } else if (stuck != null) {
          stuck.noteSuccess();
        }
      }
    }
    stuckGroups.values().removeIf(stuck -> stuck.members.isEmpty());
  }

  /**
   * An equivalence group has at most one watched entry, so a stream of new pods shares trial nodes.
   */
  private void addStuckPods(PlannedFits fits) {
    ListMultimap<EquivalenceGroup, Pod> unwatched =
        MultimapBuilder.linkedHashKeys().arrayListValues().build();
    for (Pod pod : observed.pendingPods()) {
      if (stuckPodsOf(pod).isEmpty()) {
        unwatched.put(EquivalenceGroup.of(pod), pod);
      }
    }
    Multimaps.asMap(unwatched)
        .forEach(
            (equivalenceGroup, pods) -> {
              if (pods.stream().anyMatch(pod -> fits.nodeOf(pod.id()).isPresent())
                  && stuckGroups.get(equivalenceGroup).stream()
                      .noneMatch(stuck -> stuck.isStillWatched(fits))) {
                StuckPods stuck =
                    new StuckPods(
                        equivalenceGroup, Collections.max(Lists.transform(pods, Pod::createdAt)));
                stuck.members = ImmutableList.sortedCopyOf(Evictions.SCHEDULING_ORDER, pods);
                stuckGroups.put(equivalenceGroup, stuck);
              }
            });
  }

  private Optional<StuckPods> stuckPodsOf(Pod pod) {
    return stuckGroups.get(EquivalenceGroup.of(pod)).stream()
        .filter(stuck -> !pod.createdAt().isAfter(stuck.createdBy))
        .findFirst();
  }
}
