package io.nodekeel.engine.internal;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Headroom;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Brake;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.internal.config.EngineSettings;
import io.nodekeel.engine.internal.config.LimitSettings;
import io.nodekeel.engine.internal.group.ClusterBlockers;
import io.nodekeel.engine.internal.group.ManagedGroup;
import io.nodekeel.engine.internal.group.ManagedGroups;
import io.nodekeel.engine.internal.node.NodeIndex;
import io.nodekeel.engine.internal.node.NodeTasks;
import io.nodekeel.engine.internal.placement.EvictionSuccessors;
import io.nodekeel.engine.internal.placement.GrowthLimits;
import io.nodekeel.engine.internal.placement.KnownRefusals;
import io.nodekeel.engine.internal.placement.SpendingLimits;
import io.nodekeel.engine.internal.refusal.SchedulerRefusals;
import io.nodekeel.engine.internal.runtime.Calls;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.state.Journal;
import io.nodekeel.engine.internal.state.Timers;
import io.nodekeel.engine.internal.steering.Steering;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** What a pass does, in order. Not thread-safe: the {@link Engine} runs one at a time. */
final class Reconciler {
  private static final Reason NOT_SYNCED =
      Reason.of(Reason.Code.CLUSTER_ERROR, "The cluster has not been read completely yet.");

  private final Cluster cluster;
  private final Headroom limits;
  private final LimitSettings spendingLimits;
  private final ClusterBlockers clusterBlockers;
  private final DecisionPublisher publisher;
  private final ManagedGroups groups;
  private final NodeIndex nodes;
  private final NodeTasks tasks;
  private final Steering steering;
  private final Journal journal;
  private final PolicySession session;
  private final SchedulerRefusals refusals = new SchedulerRefusals();

  Reconciler(
      Engine.Parts parts,
      Calls cloudCalls,
      Calls clusterCalls,
      PolicyRunner policy,
      DecisionPublisher publisher) {
    this.publisher = publisher;
    cluster = parts.fence().around(parts.cluster());
    clusterBlockers = new ClusterBlockers(parts.settings());
    limits = EngineSettings.limits(parts.settings());
    spendingLimits = LimitSettings.of(parts.settings());
    groups =
        new ManagedGroups(
            parts.fence().around(parts.timedProvider()),
            parts.settings(),
            cloudCalls,
            cluster,
            clusterBlockers,
            parts.host());
    nodes = new NodeIndex(groups);
    tasks = new NodeTasks(cluster, clusterCalls, nodes, parts.settings());
    steering = new Steering(cluster, clusterCalls, parts.settings());
    Timers timers = new Timers();
    journal =
        new Journal(
            parts.host().stateStore(),
            cloudCalls,
            List.of(timers, groups, nodes.journalSection(), tasks.moveLog(), refusals));
    session = new PolicySession(policy, timers, refusals);
  }

  void setBrake(Brake brake) {
    clusterBlockers.setBrake(brake);
  }

  /** Picks up finished calls and starts the reads that are due. */
  void observe(Pass pass) {
    journal.load(pass);
    groups.observe(pass);
  }

  /** Whether planning should wait for the journal or a group that is still being read. */
  boolean isAwaiting(Pass pass) {
    return journal.isAwaited() || groups.isAwaited(pass.now());
  }

  /** Plans, and changes nothing. */
  Result preview(Pass pass) {
    return withCluster(state -> session.preview(snapshot(state, pass), pass));
  }

  /** Plans and reports as if it acted. Timers run, but only in memory. */
  Result dryRun(Pass pass, boolean mayDefer) {
    return withCluster(
        state -> {
          Snapshot snapshot = snapshot(state, pass).amendedBy(refusals, pass);
          return session
              .stillValid(snapshot, mayDefer, pass)
              .orElseGet(() -> planAndPropose(snapshot, pass));
        });
  }

  /**
   * Carries on with what is under way, plans, and begins the plan's actions.
   *
   * @param mayDefer whether planning may wait a few seconds if no pod is pending
   */
  Result act(Pass pass, boolean mayDefer) {
    return withCluster(
        state -> {
          updateNodesAndGroups(state, pass);
          sendChanges(pass);
          tasks.advance(pass);
          Snapshot snapshot = snapshot(state, pass).amendedBy(refusals, pass);

          Result result =
              session
                  .stillValid(snapshot, mayDefer, pass)
                  .orElseGet(() -> planAndBegin(snapshot, pass));

          steering.follow(snapshot, result.plan(), pass);
          journal.save(pass);
          return result;
        });
  }

  /** Writes the journal one last time, for the next leader. */
  void flushJournal(Pass pass) {
    journal.flush(pass);
  }

  private Result withCluster(Function<ClusterState, Result> work) {
    Optional<ClusterState> state = cluster.observe();
    Optional<Reason> notReady = state.isEmpty() ? Optional.of(NOT_SYNCED) : groups.undiscovered();
    return notReady.isPresent()
        ? Result.skipped(Snapshot.EMPTY, notReady.get())
        : work.apply(state.orElseThrow());
  }

  private Result planAndPropose(Snapshot snapshot, Pass pass) {
    Result result = session.plan(snapshot, pass.now());
    session.commit(result, pass);
    if (result.skipped().isEmpty()) {
      publisher.publishProposals(result.plan(), pass);
      publisher.publishChanges(result, pass);
    }
    return result;
  }

  private Result planAndBegin(Snapshot snapshot, Pass pass) {
    Result result = session.plan(snapshot, pass.now());
    session.commit(result, pass);
    journal.touch();
    if (result.skipped().isEmpty()) {
      result.plan().actions().forEach(action -> begin(action, snapshot, pass));
      publisher.publishChanges(result, pass);
    }
    tasks.steerEvictions(result.plan(), pass);
    if (!result.plan().actions().isEmpty()) {
      groups.updateUpcomingNodes(nodes, pass);
      sendChanges(pass);
      tasks.advance(pass);
    }
    return result;
  }

  /** Growth may be sent long after it was planned, so the limits are worked out again for it. */
  private void sendChanges(Pass pass) {
    groups.act(
        nodes,
        () -> {
          Map<String, GroupView> views =
              limits.equals(Headroom.UNLIMITED) && spendingLimits.isEmpty()
                  ? Map.of()
                  : groups.views(nodes, pass);
          return new GrowthLimits(
              Snapshot.headroom(limits, nodes.views(), views, nodes), spendingLeft(views, pass));
        },
        pass);
  }

  private SpendingLimits spendingLeft(Map<String, GroupView> views, Pass pass) {
    return spendingLimits.isEmpty()
        ? SpendingLimits.NONE
        : SpendingLimits.left(
            spendingLimits,
            nodes.views(),
            views,
            groups.unread(pass.now()).keySet(),
            group -> Snapshot.ordered(group, nodes));
  }

  private void begin(Action action, Snapshot snapshot, Pass pass) {
    if (action instanceof Action.Grow grow) {
      group(grow.groupId()).grow(grow.count(), grow.atomic());
      pass.announce(Decision.Kind.GROW, grow.groupId(), grow.count(), grow.reason());
      pass.wakeAt(pass.now());
    } else if (action instanceof Action.Withdraw withdraw) {
      group(withdraw.groupId()).withdraw(withdraw.count(), withdraw.reason(), pass.now());
      pass.wakeAt(pass.now());
    } else if (action instanceof Action.Close close) {
      tasks.close(close, pass);
    } else if (action instanceof Action.Reopen reopen) {
      tasks.reopen(reopen, pass);
    } else if (action instanceof Action.Remove remove) {
      tasks.remove(
          remove, remove.afterGrowthOf().stream().map(this::group).toList(), snapshot, pass);
    }
  }

  private ManagedGroup group(String id) {
    return groups.get(id).orElseThrow();
  }

  private void updateNodesAndGroups(ClusterState state, Pass pass) {
    groups.setDaemons(state.daemons());
    List<Pod> awaitingNodes = new ArrayList<>(tasks.podsAwaitingReplacements());
    state.capacityRequests().forEach(request -> awaitingNodes.addAll(request.pods()));
    nodes.update(state, awaitingNodes, pass);
    clusterBlockers.updateBreaker(nodes.unreadyCount(), state.nodes().size(), pass);
    groups.updateUpcomingNodes(nodes, pass);
    // A node may have corrected its group's template, which changes the readiness of the others.
    if (nodes.followTemplates(pass)) {
      groups.updateUpcomingNodes(nodes, pass);
    }
  }

  private Snapshot snapshot(ClusterState state, Pass pass) {
    updateNodesAndGroups(state, pass);
    ImmutableMap<String, GroupView> views = groups.views(nodes, pass);
    EvictionSuccessors successors = tasks.findSuccessors(state.pendingPods(), pass);
    return new Snapshot(
        state,
        nodes.views(),
        views,
        groups.unread(pass.now()),
        tasks.displacedPods(state.pendingPods()),
        successors,
        tasks.moveLog().history(),
        Snapshot.headroom(limits, nodes.views(), views, nodes),
        spendingLeft(views, pass),
        KnownRefusals.NONE);
  }
}
