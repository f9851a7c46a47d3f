package io.nodekeel.engine.internal.placement;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import java.util.List;
import java.util.Optional;

/**
 * What a removal does about pods that hold their node. None overrides the node's own protection.
 */
public enum EvictionScope {
  /** One such pod keeps the node and all of its pods. */
  ALL_OR_NONE,
  /** The other pods are evicted, since the cloud is about to take the machine. */
  UNPROTECTED,
  /** They are evicted too, since the user's deadline has passed. */
  FORCED;

  /** In the order in which a scheduler would take them. */
  public List<Pod> podsToEvict(Node node) {
    List<Pod> pods = Evictions.podsToMove(node);
    if (this == UNPROTECTED) {
      pods.removeIf(Evictions::holdsItsNode);
    } else if (this == FORCED) {
      node.pods().stream()
          .filter(pod -> pod.mobility() == Pod.Mobility.PROTECTED)
          .forEach(pods::add);
      pods.sort(Evictions.SCHEDULING_ORDER);
    }
    return pods;
  }

  /** Those of {@link #podsToEvict} that need room elsewhere. */
  public List<Pod> podsToHouse(Node node) {
    List<Pod> pods = podsToEvict(node);
    pods.removeIf(Evictions::isExpendable);
    return pods;
  }

  /** What on the node forbids a drain, or any more of it. */
  public Optional<Reason> hold(Node node) {
    boolean passesPods = this == FORCED || (this == UNPROTECTED && !podsToEvict(node).isEmpty());
    return passesPods && node.protection().isEmpty() ? Optional.empty() : Evictions.hold(node);
  }
}
