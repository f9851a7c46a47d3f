package io.nodekeel.engine.internal.node;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.engine.internal.group.ManagedGroup;
import io.nodekeel.engine.internal.group.ManagedGroups;
import io.nodekeel.engine.internal.placement.NodeSummary;
import io.nodekeel.engine.internal.placement.ReplacementNeed;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One node across passes. Its view is made anew only when something in it changes. */
final class TrackedNode {
  /** A node whose removal failed is left alone for this long. */
  private static final Duration COOLDOWN_AFTER_FAILURE = Duration.ofMinutes(5);

  private final NodeReadiness readiness;
  private NodeSnapshot view;
  private Node node;
  private ManagedGroups.@Nullable Member member;
  private @Nullable Instant removalFailedAt;
  private Instant lastChange = Instant.MIN;
  private boolean young;
  private boolean unexpectedlyUnready;

  /** The work under way on the node, which the cluster may not show yet. */
  @Nullable NodeTask task;

  /** Whether a read past the watch has shown that no predecessor left it marked for removal. */
  volatile boolean readAsStaying;

  /** The last update of the index in which the cluster had this node. */
  long seenIn;

  /** Its place in the list of that update; -1 before the first. */
  int position = -1;

  TrackedNode(Node node) {
    this.node = node;
    readiness = new NodeReadiness(node);
    view =
        new NodeSnapshot(
            node,
            Optional.empty(),
            NodeView.Phase.UNAVAILABLE,
            Optional.empty(),
            NodeSummary.of(node),
            lastChange,
            ImmutableList.of());
  }

  Node node() {
    return node;
  }

  NodeView view() {
    return view;
  }

  /** Empty if the node is in no managed group, or its instance is gone. */
  Optional<ManagedGroups.Member> member() {
    return Optional.ofNullable(member);
  }

  /** The node's group, unless the cloud has accepted its deletion. */
  @Nullable ManagedGroup countedIn() {
    return member == null || member.instance().state() == Instance.State.DELETING
        ? null
        : member.group();
  }

  /** Whether it counts toward the circuit breaker. */
  boolean isUnexpectedlyUnready() {
    return unexpectedlyUnready;
  }

  /** Whether it was within its provision-timeout when last refreshed. */
  boolean isYoung() {
    return young;
  }

  void observe(Node latest) {
    node = latest;
  }

  void removalFailed(Instant time) {
    removalFailedAt = time;
  }

  /** Brings the view up to date, and says whether it will stay so until something else changes. */
  @SuppressWarnings("ReferenceEquality") // A node that has not changed is the same object.
  boolean refresh(
      ManagedGroups groups, LateRequirements lateRequirements, NeedTracker needTracker, Pass pass) {
    member = groups.memberOf(node.providerId()).orElse(null);
    if (removalFailedAt != null && pass.isDue(removalFailedAt.plus(COOLDOWN_AFTER_FAILURE))) {
      removalFailedAt = null;
    }
    NodeView.Phase phase = phase(lateRequirements, pass);
    young = member != null && NodeReadiness.isYoung(node, member.group(), pass);
    unexpectedlyUnready =
        phase == NodeView.Phase.UNHEALTHY
            && !node.ready()
            && !readiness.neverStarted()
            && instanceState() != Instance.State.STOPPED;
    String groupId = member == null ? null : member.group().id();
    ImmutableList<ReplacementNeed> needs = needTracker.assess(this, pass);
    if (node != view.node()
        || !needs.equals(view.needs())
        || phase != view.phase()
        || !Objects.equals(groupId, view.groupId().orElse(null))
        || !Objects.equals(removalFailedAt, view.removalFailedAt().orElse(null))) {
      lastChange = node.pods().size() != view.node().pods().size() ? pass.now() : lastChange;
      NodeSummary summary = node == view.node() ? view.summary() : NodeSummary.of(node);
      view =
          new NodeSnapshot(
              node,
              Optional.ofNullable(groupId),
              phase,
              Optional.ofNullable(removalFailedAt),
              summary,
              lastChange,
              needs);
    }
    return removalFailedAt == null
        && (member == null || !readiness.isProvisional(node, member.group(), pass));
  }

  private NodeView.Phase phase(LateRequirements lateRequirements, Pass pass) {
    Instance.State instance = instanceState();
    Optional<Taint> own = task == null ? NodeTask.ownTaint(node) : task.effectiveTaint(node);
    if (instance == Instance.State.DELETING
        || (own.isPresent() && own.get().equals(Taint.REMOVING))) {
      return NodeView.Phase.REMOVING;
    } else if (instance == Instance.State.REPAIRING) {
      return NodeView.Phase.REPAIRING;
    }
    NodeView.Phase open = phaseIfOpen(instance, lateRequirements, pass);
    return own.isPresent() && (open != NodeView.Phase.UNHEALTHY || member == null)
        ? NodeView.Phase.CLOSED
        : open;
  }

  private NodeView.Phase phaseIfOpen(
      Instance.State instance, LateRequirements lateRequirements, Pass pass) {
    if (instance == Instance.State.STOPPED) {
      return NodeView.Phase.UNHEALTHY;
    } else if (node.cordoned()) {
      return NodeView.Phase.UNAVAILABLE;
    } else if (member == null) {
      return node.ready() ? NodeView.Phase.READY : NodeView.Phase.UNHEALTHY;
    }
    return readiness.phase(node, member.group(), lateRequirements, pass);
  }

  private Instance.State instanceState() {
    if (member == null) {
      return Instance.State.RUNNING;
    }
    Instance.State state = member.instance().state();
    return member.instance().isPreempted()
            && state != Instance.State.DELETING
            && state != Instance.State.REPAIRING
        ? Instance.State.STOPPED
        : state;
  }
}
