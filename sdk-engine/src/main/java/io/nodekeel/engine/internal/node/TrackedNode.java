package io.nodekeel.engine.internal.node;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.engine.internal.config.TaintKinds;
import io.nodekeel.engine.internal.group.ManagedGroup;
import io.nodekeel.engine.internal.group.ManagedGroups;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.Measures;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One node across passes. Its view is made anew only when something in it changes. */
final class TrackedNode {
  /** A node whose removal failed is left alone for this long. */
  private static final Duration REST_AFTER_FAILURE = Duration.ofMinutes(5);

  /** Labels from device discovery and the like may come this long after a node has registered. */
  private static final Duration LABELS_COME_WITHIN = Duration.ofMinutes(2);

  private static final String MIG_PREFIX = "nvidia.com/mig-";

  private final List<Taint> firstTaints;
  private NodeSnapshot view;
  private Node node;
  private ManagedGroups.@Nullable Member member;
  private @Nullable Instant removalFailedAt;
  private boolean hasBeenReady;
  private boolean seenStarting;
  private boolean lost;
  private int mostGpus;

  /** The work under way on the node, which the cluster may not show yet. */
  @Nullable NodeTask task;

  /** The last update of the index in which the cluster had this node. */
  long seenIn;

  /** Its place in the list of that update; -1 before the first. */
  int position = -1;

  TrackedNode(Node node) {
    this.node = node;
    firstTaints = node.shape().taints();
    view =
        new NodeSnapshot(
            node,
            Optional.empty(),
            NodeView.Phase.UNAVAILABLE,
            Optional.empty(),
            Measures.of(node));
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
  boolean isLost() {
    return lost;
  }

  void observe(Node latest) {
    node = latest;
  }

  void removalFailed(Instant time) {
    removalFailedAt = time;
  }

  /** Brings the view up to date, and says whether it will stay so until something else changes. */
  @SuppressWarnings("ReferenceEquality") // A node that has not changed is the same object.
  boolean refresh(ManagedGroups groups, Pass pass) {
    member = groups.memberOf(node.providerId()).orElse(null);
    if (removalFailedAt != null && pass.isDue(removalFailedAt.plus(REST_AFTER_FAILURE))) {
      removalFailedAt = null;
    }
    NodeView.Phase phase = phase(pass);
    seenStarting |= phase == NodeView.Phase.STARTING;
    lost =
        phase == NodeView.Phase.UNHEALTHY
            && !node.ready()
            && (hasBeenReady || !seenStarting)
            && instanceState() != Instance.State.STOPPED;
    String groupId = member == null ? null : member.group().id();
    if (node != view.node()
        || phase != view.phase()
        || !Objects.equals(groupId, view.groupId().orElse(null))
        || !Objects.equals(removalFailedAt, view.removalFailedAt().orElse(null))) {
      Measures measures = node == view.node() ? view.measures() : Measures.of(node);
      view =
          new NodeSnapshot(
              node,
              Optional.ofNullable(groupId),
              phase,
              Optional.ofNullable(removalFailedAt),
              measures);
    }
    if ((phase == NodeView.Phase.READY || (phase == NodeView.Phase.CLOSED && !node.cordoned()))
        && member != null) {
      if (!hasBeenReady) {
        member.group().nodeArrived(node, seenStarting, firstTaints);
      }
      member.group().nodeReady(node);
      hasBeenReady = true;
    }
    return phase != NodeView.Phase.STARTING && removalFailedAt == null;
  }

  private NodeView.Phase phase(Pass pass) {
    Instance.State instance = instanceState();
    Optional<Taint> own = task == null ? NodeTask.ownTaint(node) : task.effectiveTaint(node);
    if (instance == Instance.State.DELETING
        || (own.isPresent() && own.get().equals(Taint.REMOVING))) {
      return NodeView.Phase.REMOVING;
    } else if (instance == Instance.State.REPAIRING) {
      return NodeView.Phase.REPAIRING;
    }
    NodeView.Phase open = phaseIfOpen(instance, pass);
    return own.isPresent() && (open != NodeView.Phase.UNHEALTHY || member == null)
        ? NodeView.Phase.CLOSED
        : open;
  }

  private NodeView.Phase phaseIfOpen(Instance.State instance, Pass pass) {
    if (instance == Instance.State.STOPPED) {
      return NodeView.Phase.UNHEALTHY;
    } else if (node.cordoned()) {
      return NodeView.Phase.UNAVAILABLE;
    } else if (member == null) {
      return node.ready() ? NodeView.Phase.READY : NodeView.Phase.UNHEALTHY;
    }
    return phaseIn(member.group(), pass);
  }

  private NodeView.Phase phaseIn(ManagedGroup group, Pass pass) {
    Optional<NodeShape> promised = group.promisedShape();
    boolean works = node.ready() && hasItsGpus(promised);
    if (hasBeenReady) {
      return works ? NodeView.Phase.READY : NodeView.Phase.UNHEALTHY;
    }
    Optional<Taint> startup =
        node.shape().taints().stream().filter(group.options().template()::isStartup).findFirst();
    Optional<String> lack =
        works
            ? startup
                .or(() -> promised.flatMap(this::undeclaredTaint))
                .map(taint -> "did not lose its taint " + taint)
            : Optional.of("did not become ready with its GPUs");
    if (lack.isPresent() ? isStarting(group, lack.get(), pass) : awaitsLabels(promised, pass)) {
      return NodeView.Phase.STARTING;
    }
    boolean justTimedOut = view.phase() == NodeView.Phase.STARTING;
    works = works || (justTimedOut && node.ready() && group.explainsShortage(node));
    return works && startup.isEmpty() ? NodeView.Phase.READY : NodeView.Phase.UNHEALTHY;
  }

  private Instance.State instanceState() {
    return member == null ? Instance.State.RUNNING : member.instance().state();
  }

  /** GPUs that were split into MIG devices are no longer advertised, and are not lost. */
  private boolean hasItsGpus(Optional<NodeShape> promised) {
    mostGpus = Math.max(mostGpus, node.shape().gpus());
    return node.shape().gpus() >= promised.map(NodeShape::gpus).orElse(mostGpus)
        || node.shape().allocatable().extended().keySet().stream()
            .anyMatch(name -> name.startsWith(MIG_PREFIX));
  }

  /** A taint that the template lacks, on a node that no pod has got past yet. */
  private Optional<Taint> undeclaredTaint(NodeShape promised) {
    return node.shape().taints().stream()
        .filter(
            taint ->
                taint.effect() != Taint.Effect.PREFER_NO_SCHEDULE
                    && !taint.key().equals(Taint.OWN_KEY)
                    && !TaintKinds.isStatus(taint))
        .filter(taint -> !promised.taints().contains(taint) && Evictions.isDrained(node))
        .findFirst();
  }

  private boolean awaitsLabels(Optional<NodeShape> promised, Pass pass) {
    return promised.stream()
            .flatMap(template -> template.labels().keySet().stream())
            .anyMatch(
                key ->
                    !key.equals(NodeLabels.GPU_FABRIC) && !node.shape().labels().containsKey(key))
        && Evictions.isDrained(node)
        && !pass.isDue(node.createdAt().plus(LABELS_COME_WITHIN));
  }

  /** Whether the node still has time. Backs its group off at the moment that it runs out. */
  private boolean isStarting(ManagedGroup group, String lack, Pass pass) {
    boolean overdue = pass.isDue(node.createdAt().plus(group.options().provisionTimeout()));
    if (overdue && view.phase() == NodeView.Phase.STARTING) {
      group.nodeFailedToStart(node.name(), lack, pass);
    }
    return !overdue;
  }
}
