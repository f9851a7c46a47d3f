package io.nodekeel.engine.internal.node;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.placement.EvictionScope;
import io.nodekeel.engine.internal.placement.Evictions;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The order in which a drain evicts pods. Ordinary pods may need the cluster's DNS, network or
 * storage driver to shut down, so critical pods go last. Pods that select their nodes go first, so
 * that their successors have the first choice of room.
 */
enum EvictionWave {
  SELECTIVE,
  ORDINARY,
  ORDINARY_NODE_BOUND,
  CRITICAL,
  CRITICAL_NODE_BOUND;

  /** Of the class {@code system-cluster-critical}. No class of a user's can reach it. */
  private static final int CRITICAL_PRIORITY = 2_000_000_000;

  /**
   * The first wave that has a pod to evict or to wait for.
   *
   * @param done the node-bound waves that have been evicted. Each is evicted once, since its pods
   *     may be made again on the same node
   */
  static Optional<EvictionWave> next(Node node, EvictionScope scope, Set<EvictionWave> done) {
    return node.pods().stream()
        .filter(pod -> scope != EvictionScope.UNPROTECTED || !Evictions.holdsItsNode(pod))
        .filter(pod -> pod.mobility() != Pod.Mobility.TERMINATING || node.ready())
        .flatMap(pod -> of(pod).stream())
        .filter(wave -> !done.contains(wave))
        .min(Comparator.naturalOrder());
  }

  boolean isNodeBound() {
    return this == ORDINARY_NODE_BOUND || this == CRITICAL_NODE_BOUND;
  }

  /** Those of its pods that have yet to be evicted. */
  List<Pod> podsOn(Node node, EvictionScope scope) {
    return (isNodeBound() ? node.pods() : scope.podsToEvict(node))
        .stream().filter(pod -> of(pod).equals(Optional.of(this))).toList();
  }

  /** Empty for a pod that simply ends with its node. */
  private static Optional<EvictionWave> of(Pod pod) {
    boolean critical = pod.priority() >= CRITICAL_PRIORITY;
    if (pod.mobility() != Pod.Mobility.NODE_BOUND) {
      return Optional.of(critical ? CRITICAL : Evictions.isSelective(pod) ? SELECTIVE : ORDINARY);
    }
    return pod.evictedLast()
        ? Optional.of(critical ? CRITICAL_NODE_BOUND : ORDINARY_NODE_BOUND)
        : Optional.empty();
  }
}
