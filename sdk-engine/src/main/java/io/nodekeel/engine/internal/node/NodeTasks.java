package io.nodekeel.engine.internal.node;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.internal.config.DisruptionCause;
import io.nodekeel.engine.internal.config.EngineSettings;
import io.nodekeel.engine.internal.group.ManagedGroup;
import io.nodekeel.engine.internal.placement.EvictionSuccessors;
import io.nodekeel.engine.internal.placement.RemovalTerms;
import io.nodekeel.engine.internal.runtime.Calls;
import io.nodekeel.engine.internal.runtime.Pass;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** All work on nodes: at most one task for each. */
public final class NodeTasks {
  private static final Reason FINISHING =
      Reason.of(
          Reason.Code.RECOVERY,
          "An earlier autoscaler had drained it, and may have asked for its deletion.");
  private static final Reason RELEASING =
      Reason.of(
          Reason.Code.RECOVERY,
          "An earlier autoscaler left it half drained; it is planned afresh.");
  private static final Reason RESTORING =
      Reason.of(
          Reason.Code.RECOVERY,
          "It is not being removed, but load balancers were still told to avoid it.");

  private final NodeEnvironment environment;
  private final NodeIndex index;
  private final Set<TrackedNode> busy = new LinkedHashSet<>();
  private RemovalBatch batch = new RemovalBatch();

  public NodeTasks(Cluster cluster, Calls calls, NodeIndex index, Settings settings) {
    this.index = index;
    environment =
        new NodeEnvironment(
            cluster,
            calls,
            index,
            new DisplacedPods(),
            new MoveLog(),
            new NodeFaults(index),
            new CandidateTaints(cluster, calls, index),
            settings.get(EngineSettings.SETTLE_TIME),
            settings.get(EngineSettings.DRAIN_TIMEOUT),
            settings.get(EngineSettings.DETACH_TIMEOUT));
  }

  public MoveLog moveLog() {
    return environment.moves();
  }

  public void close(Action.Close action, Pass pass) {
    if (mustKeepItsTaint(action.nodeName(), pass)) {
      return;
    }
    begin(
        action.nodeName(),
        Decision.Kind.CLOSE,
        action.reason(),
        pass,
        node -> {
          TaintChange closing = TaintChange.planned(node, Optional.of(Taint.CLOSED), environment);
          batch.add(() -> closing.equals(node.task) && closing.awaitsFirstAttempt());
          return closing;
        });
  }

  public void reopen(Action.Reopen action, Pass pass) {
    boolean underWay =
        index
            .get(action.nodeName())
            .filter(node -> node.task instanceof TaintChange change && change.opens())
            .isPresent();
    if (!underWay && !mustKeepItsTaint(action.nodeName(), pass)) {
      begin(
          action.nodeName(),
          Decision.Kind.REOPEN,
          action.reason(),
          pass,
          node -> TaintChange.planned(node, Optional.empty(), environment));
    }
  }

  /** Starts a removal, which waits for what has been asked of {@code growing} so far. */
  public void remove(
      Action.Remove action, List<ManagedGroup> growing, ClusterSnapshot snapshot, Pass pass) {
    List<AwaitedGrowth> growth =
        growing.stream().map(group -> new AwaitedGrowth(group, index, pass.now())).toList();
    begin(
        action.nodeName(),
        Decision.Kind.REMOVE,
        action.reason(),
        pass,
        node ->
            new Removal(
                node,
                growth,
                batch,
                action.reason(),
                RemovalTerms.of(node.view(), action.reason().code(), snapshot),
                environment,
                pass.now()));
  }

  /**
   * Works out which nodes evicted pods should avoid. Call it once the plan's removals have begun.
   */
  public void steerEvictions(ScalingPlan plan, Pass pass) {
    List<Removal> evicting = removals().filter(Removal::evictsPods).toList();
    if (evicting.isEmpty() && !environment.displaced().hasRecentEvictions(pass)) {
      environment.candidateTaints().clear();
    } else {
      environment
          .candidateTaints()
          .follow(
              plan,
              evicting.stream()
                  .flatMap(removal -> removal.podsYetToMove().stream())
                  .map(Pod::shape)
                  .collect(toImmutableSet()));
    }
    environment.candidateTaints().advance(pass);
  }

  public void advance(Pass pass) {
    pass.addProblemSource(environment.faults());
    batch = new RemovalBatch();
    environment.candidateTaints().advance(pass);
    index.orphanedRemovals().stream()
        .filter(node -> node.task == null)
        .forEach(node -> recover(node, pass));
    index.strayExclusions().stream()
        .filter(node -> node.task == null)
        .forEach(
            stray ->
                begin(
                    stray.node().name(),
                    Decision.Kind.REOPEN,
                    RESTORING,
                    pass,
                    node -> new LoadBalancerRestore(node, environment)));
    for (Iterator<TrackedNode> nodes = busy.iterator(); nodes.hasNext(); ) {
      TrackedNode node = nodes.next();
      // A task gets one more turn after its node has gone, in which it learns that it succeeded.
      if (requireNonNull(node.task).advance(pass) || !index.contains(node)) {
        node.task = null;
        nodes.remove();
        index.markDirty(node);
      }
    }
  }

  /** The pods of the nodes that wait for their replacements. */
  public List<Pod> podsAwaitingReplacements() {
    return removals()
        .filter(Removal::awaitsGrowth)
        .flatMap(removal -> removal.podsYetToMove().stream())
        .toList();
  }

  /** Finds the successors of evicted pods, which {@link #displacedPods} then leaves out. */
  public EvictionSuccessors findSuccessors(List<Pod> pending, Pass pass) {
    return environment.displaced().findSuccessors(pending, index.views(), pass);
  }

  /** The pods that removals have evicted or will evict, less those that have been made again. */
  public ImmutableList<Pod> displacedPods(List<Pod> pending) {
    Map<String, Pod> displaced = new LinkedHashMap<>();
    environment.displaced().withoutSuccessor().forEach(pod -> displaced.put(pod.id(), pod));
    removals()
        .forEach(removal -> removal.podsYetToMove().forEach(pod -> displaced.put(pod.id(), pod)));
    if (!displaced.isEmpty()) {
      pending.forEach(pod -> displaced.remove(pod.id()));
    }
    return ImmutableList.copyOf(displaced.values());
  }

  private Stream<Removal> removals() {
    return busy.stream()
        .flatMap(
            node -> node.task instanceof Removal removal ? Stream.of(removal) : Stream.empty());
  }

  /**
   * Takes over a removal that an earlier autoscaler began. A drained node is deleted and not
   * reopened, since an earlier request to delete it may still take effect.
   */
  private void recover(TrackedNode left, Pass pass) {
    // A watch that lags may show pods on a node whose deletion has been asked for.
    // Pods that are only ending may not have counted when it was, if the node was not ready then.
    if (hasOnlyEndingPods(left.node()) || mayBeDeleting(left, pass)) {
      begin(
          left.node().name(),
          Decision.Kind.REMOVE,
          FINISHING,
          pass,
          node ->
              new Removal(
                      node,
                      List.of(),
                      batch,
                      FINISHING,
                      inheritedTerms(node),
                      environment,
                      pass.now())
                  .inherited(pass.now()));
    } else {
      begin(
          left.node().name(),
          Decision.Kind.RELEASE,
          RELEASING,
          pass,
          node -> TaintChange.release(node, node.node().excludedFromLoadBalancers(), environment));
    }
  }

  /** What the earlier plan allowed is not known, so no pod's hold is overridden. */
  private static RemovalTerms inheritedTerms(TrackedNode node) {
    boolean replaced = node.view().dueForReplacement().isPresent() || !node.node().ready();
    return new RemovalTerms(
        DisruptionCause.EMPTY,
        Optional.empty(),
        replaced ? node.member().orElseThrow().group().shortfallAtFixedSize() : 0);
  }

  /** Does nothing while a call on the node is in flight; the policy asks again after it. */
  private void begin(
      String nodeName,
      Decision.Kind kind,
      Reason reason,
      Pass pass,
      Function<TrackedNode, NodeTask> task) {
    TrackedNode node = index.get(nodeName).orElseThrow();
    if (node.task == null || !node.task.isCalling()) {
      node.task = task.apply(node);
      busy.add(node);
      index.markDirty(node);
      pass.announce(kind, nodeName, 1, reason);
      pass.wakeAt(pass.now());
    }
  }

  /** A watch that lags may not show the taint under which a predecessor asked for the deletion. */
  private boolean mustKeepItsTaint(String nodeName, Pass pass) {
    return mayBeDeleting(index.get(nodeName).orElseThrow(), pass);
  }

  private static boolean mayBeDeleting(TrackedNode node, Pass pass) {
    return node.member()
        .filter(member -> member.group().mayBeDeleting(node.node().providerId(), pass.now()))
        .isPresent();
  }

  private static boolean hasOnlyEndingPods(Node node) {
    return node.pods().stream()
        .allMatch(
            pod ->
                pod.mobility() == Pod.Mobility.NODE_BOUND
                    || pod.mobility() == Pod.Mobility.TERMINATING);
  }
}
