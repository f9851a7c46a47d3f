package io.nodekeel.engine.internal.node;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.internal.placement.DeletionCandidates;
import io.nodekeel.engine.internal.placement.NodeSummary;
import io.nodekeel.engine.internal.runtime.Call;
import io.nodekeel.engine.internal.runtime.Calls;
import io.nodekeel.engine.internal.runtime.Pass;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Steers evicted pods away from the nodes that go next, with a PreferNoSchedule taint, for as long
 * as some removal evicts pods. A scheduler that prefers empty nodes would otherwise move a pod from
 * each node to the next. This is best effort: a failure delays no drain.
 */
final class CandidateTaints {
  /** Leaves room for the calls that removals make. */
  private static final int MOST_CALLS = 8;

  /** A node is left alone for this long after a call, so that the watch can show the result. */
  private static final Duration PAUSE = Duration.ofSeconds(30);

  private record Attempt(boolean marks, Instant startedAt) {}

  private final Cluster cluster;
  private final Calls calls;
  private final NodeIndex index;
  private final Map<TrackedNode, Call<Boolean>> running = new LinkedHashMap<>();
  private final Map<TrackedNode, Attempt> lastAttempts = new HashMap<>();

  /** The nodes that should have the taint. */
  private Set<TrackedNode> wanted = Set.of();

  private boolean inPlace = true;

  CandidateTaints(Cluster cluster, Calls calls, NodeIndex index) {
    this.cluster = cluster;
    this.calls = calls;
    this.index = index;
  }

  /**
   * Chooses the plan's candidates that have the taint already, or that one of the moving pods fits.
   */
  void follow(ScalingPlan plan, Collection<PodShape> moving) {
    Set<TrackedNode> chosen = new LinkedHashSet<>();
    plan.keptNodes()
        .forEach(
            (name, reason) -> {
              if (DeletionCandidates.isCandidate(reason)) {
                index
                    .get(name)
                    .filter(
                        node ->
                            DeletionCandidates.isMarked(node.node())
                                || wanted.contains(node)
                                || moving.stream()
                                    .anyMatch(NodeSummary.of(node.view()).room()::accepts))
                    .ifPresent(chosen::add);
              }
            });
    wanted = chosen;
  }

  /** Notes that no pod is moving any more. */
  void clear() {
    wanted = Set.of();
  }

  void advance(Pass pass) {
    List.copyOf(running.keySet()).forEach(node -> collect(node, pass));
    lastAttempts
        .values()
        .removeIf(
            attempt ->
                attempt.startedAt().isAfter(pass.now())
                    || pass.isDue(attempt.startedAt().plus(PAUSE)));
    inPlace = true;
    for (TrackedNode node : wanted) {
      if (!DeletionCandidates.isMarked(node.node())
          && node.view().phase() == NodeView.Phase.READY) {
        inPlace &= !change(node, true, pass);
      }
    }
    for (TrackedNode node : index.markedCandidates()) {
      if (!wanted.contains(node)) {
        change(node, false, pass);
      }
    }
  }

  /** Whether every taint that is wanted has been set, or tried. */
  boolean areInPlace() {
    return inPlace;
  }

  /** While this is so, no other change may be made to the node's taint, which has the same key. */
  boolean isCalling(TrackedNode node) {
    return running.containsKey(node);
  }

  /** Starts the change if it can, and says whether it is still outstanding. */
  private boolean change(TrackedNode node, boolean marks, Pass pass) {
    Attempt last = lastAttempts.get(node);
    if (node.task != null
        || node.member().isEmpty()
        || !index.contains(node)
        || (last != null && last.marks() == marks && !isCalling(node))) {
      return false;
    }
    if (!isCalling(node) && running.size() < MOST_CALLS) {
      Node observed = node.node();
      running.put(
          node,
          calls.start(
              pass.now(),
              () -> "changing the taint of node " + observed,
              () -> write(observed, marks)));
      lastAttempts.put(node, new Attempt(marks, pass.now()));
      pass.wakeAt(pass.now().plus(PAUSE));
      return !collect(node, pass);
    }
    return true;
  }

  private boolean collect(TrackedNode node, Pass pass) {
    return requireNonNull(running.get(node)).poll(pass) && running.remove(node) != null;
  }

  /** The node is read first, since the watch may not show that another process has closed it. */
  private boolean write(Node observed, boolean marks) throws IOException {
    Optional<Node> current =
        cluster.readNode(observed.providerId()).filter(node -> NodeTask.ownTaint(node).isEmpty());
    if (current.isPresent() && DeletionCandidates.isMarked(current.get()) != marks) {
      if (marks) {
        cluster.taint(observed.name(), DeletionCandidates.TAINT);
      } else {
        cluster.untaint(observed.name(), Taint.OWN_KEY);
      }
    }
    return true;
  }
}
