package io.nodekeel.engine.internal.placement;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Which pods a removal has to evict, and which forbid it. */
public final class Evictions {
  /** The order in which a scheduler takes pending pods. */
  public static final Comparator<Pod> SCHEDULING_ORDER = Evictions::compareAsScheduler;

  /** The order in which the successors of a drain's pods come to the scheduler. */
  public static final Comparator<Pod> DRAIN_ORDER =
      (one, other) ->
          isSelective(one) == isSelective(other)
              ? compareAsScheduler(one, other)
              : Boolean.compare(isSelective(other), isSelective(one));

  private Evictions() {}

  /** A chain of comparators would take a sixth of the time of a large scale-down. */
  private static int compareAsScheduler(Pod one, Pod other) {
    return one.priority() == other.priority()
        ? one.createdAt().compareTo(other.createdAt())
        : Integer.compare(other.priority(), one.priority());
  }

  /**
   * Whether it can use only some nodes. It is evicted first, lest other pods take the room on
   * those.
   */
  public static boolean isSelective(Pod pod) {
    return !pod.shape().selector().equals(NodeSelector.ANY);
  }

  /**
   * Whether the node can be deleted without ending any pod but those bound to it. On a node that is
   * not ready, terminating pods do not count: no kubelet will ever confirm their end.
   */
  public static boolean isDrained(Node node) {
    for (int i = 0; i < node.pods().size(); i++) {
      Pod.Mobility mobility = node.pods().get(i).mobility();
      if (mobility != Pod.Mobility.NODE_BOUND
          && (mobility != Pod.Mobility.TERMINATING || node.ready())) {
        return false;
      }
    }
    return true;
  }

  /** Whether its successor would go to the emptiest node. */
  public static boolean isSpread(Pod pod) {
    return pod.scoring() == Pod.Scoring.SPREAD && pod.mobility() != Pod.Mobility.NODE_BOUND;
  }

  /** In the order of their eviction. */
  public static List<Pod> podsToMove(Node node) {
    List<Pod> movable = new ArrayList<>(node.pods().size());
    for (Pod pod : node.pods()) {
      if (pod.mobility() == Pod.Mobility.MOVABLE) {
        movable.add(pod);
      }
    }
    movable.sort(DRAIN_ORDER);
    return movable;
  }

  /** Those of {@link #podsToMove} for which room has to be found first. */
  public static List<Pod> podsToHouse(Node node) {
    List<Pod> pods = podsToMove(node);
    pods.removeIf(Evictions::isExpendable);
    return pods;
  }

  /** Whether the running pod is no reason to keep any node. */
  public static boolean isExpendable(Pod pod) {
    return pod.mobility() == Pod.Mobility.MOVABLE && pod.hindrance().isPresent();
  }

  /** What on the node itself forbids its removal. */
  public static Optional<Reason> hold(Node node) {
    if (node.protection().isPresent()) {
      return Optional.of(
          Reason.of(
              Reason.Code.SCALE_DOWN_DISABLED,
              "It stays because " + node.protection().get() + "."));
    }
    for (int i = 0; i < node.pods().size(); i++) {
      Reason hold = hold(node.pods().get(i));
      if (hold != null) {
        return Optional.of(hold);
      }
    }
    return Optional.empty();
  }

  /** Whether the pod, once it runs, keeps its node from being removed. */
  public static boolean holdsItsNode(Pod pod) {
    return hold(pod) != null;
  }

  private static @Nullable Reason hold(Pod pod) {
    if (pod.mobility() == Pod.Mobility.NODE_BOUND || pod.mobility() == Pod.Mobility.TERMINATING) {
      return null;
    }
    if (pod.gang().filter(Gang::hasSeveralPods).isPresent()) {
      return Reason.lazy(
          Reason.Code.RUNNING_GANG,
          () ->
              "Pod "
                  + pod
                  + " runs in gang "
                  + pod.gang().orElseThrow()
                  + ", which an eviction would end; the node can go once the gang finishes.");
    }
    if (pod.mobility() == Pod.Mobility.PROTECTED) {
      return Reason.lazy(
          Reason.Code.PROTECTED_POD,
          () ->
              "Pod "
                  + pod
                  + " cannot be evicted because "
                  + pod.protection().orElse("it is protected")
                  + "; the node can go once that pod ends.");
    }
    if (pod.shape().unevaluatedConstraint().isPresent()) {
      return Reason.lazy(
          Reason.Code.UNEVALUATED_CONSTRAINT,
          () ->
              "Pod "
                  + pod
                  + " has a constraint that cannot be evaluated ("
                  + pod.shape().unevaluatedConstraint().orElseThrow()
                  + "); move it by hand.");
    }
    return null;
  }
}
