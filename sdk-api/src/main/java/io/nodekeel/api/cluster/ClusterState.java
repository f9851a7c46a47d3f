package io.nodekeel.api.cluster;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.util.Collection;
import java.util.Map;

/**
 * What the cluster holds at one moment. Immutable. Successive states should share the {@link Node}
 * objects that did not change, since the engine redoes work only for new ones.
 */
public final class ClusterState {
  /** A cluster with nothing in it. */
  public static final ClusterState EMPTY =
      new ClusterState(
          ImmutableList.of(),
          ImmutableList.of(),
          ImmutableMap.of(),
          ImmutableMap.of(),
          ImmutableList.of(),
          ImmutableList.of());

  private final ImmutableList<Node> nodes;
  private final ImmutableList<Pod> pendingPods;
  private final ImmutableMap<String, Queue> queues;
  private final ImmutableMap<String, Integer> disruptionBudgets;
  private final ImmutableList<PodShape> daemons;
  private final ImmutableList<CapacityRequest> capacityRequests;

  private ClusterState(
      ImmutableList<Node> nodes,
      ImmutableList<Pod> pendingPods,
      ImmutableMap<String, Queue> queues,
      ImmutableMap<String, Integer> disruptionBudgets,
      ImmutableList<PodShape> daemons,
      ImmutableList<CapacityRequest> capacityRequests) {
    this.capacityRequests = capacityRequests;
    this.daemons = daemons;
    this.nodes = nodes;
    this.pendingPods = pendingPods;
    this.queues = queues;
    this.disruptionBudgets = disruptionBudgets;
  }

  public ClusterState withNodes(Collection<Node> nodes) {
    return new ClusterState(
        ImmutableList.copyOf(nodes),
        pendingPods,
        queues,
        disruptionBudgets,
        daemons,
        capacityRequests);
  }

  public ClusterState withPendingPods(Collection<Pod> pods) {
    return new ClusterState(
        nodes, ImmutableList.copyOf(pods), queues, disruptionBudgets, daemons, capacityRequests);
  }

  /** A copy with these queues, whose names must differ. */
  public ClusterState withQueues(Collection<Queue> queues) {
    return new ClusterState(
        nodes,
        pendingPods,
        Maps.uniqueIndex(queues, Queue::name),
        disruptionBudgets,
        daemons,
        capacityRequests);
  }

  public ClusterState withDisruptionBudgets(Map<String, Integer> evictionsAllowed) {
    return new ClusterState(
        nodes,
        pendingPods,
        queues,
        ImmutableMap.copyOf(evictionsAllowed),
        daemons,
        capacityRequests);
  }

  public ClusterState withDaemons(Collection<PodShape> shapes) {
    return new ClusterState(
        nodes,
        pendingPods,
        queues,
        disruptionBudgets,
        ImmutableList.copyOf(shapes),
        capacityRequests);
  }

  public ClusterState withCapacityRequests(Collection<CapacityRequest> requests) {
    return new ClusterState(
        nodes, pendingPods, queues, disruptionBudgets, daemons, ImmutableList.copyOf(requests));
  }

  /** Every node, those outside any group included. Names are unique. */
  public ImmutableList<Node> nodes() {
    return nodes;
  }

  /** Pods that the scheduler could not place. Ids are unique. */
  public ImmutableList<Pod> pendingPods() {
    return pendingPods;
  }

  /** The quota tree by name. A pod that names a queue which is not here is not admitted. */
  public ImmutableMap<String, Queue> queues() {
    return queues;
  }

  /** How many more evictions each pod disruption budget allows. An absent one allows none. */
  public ImmutableMap<String, Integer> disruptionBudgets() {
    return disruptionBudgets;
  }

  /**
   * One shape for each DaemonSet. A new node gets a pod of each that its labels and taints admit.
   * The shape has the tags of those pods, and their anti-affinity.
   */
  public ImmutableList<PodShape> daemons() {
    return daemons;
  }

  /**
   * Demand that has no pods. It is served after the pending pods, in this order, with buffers last.
   */
  public ImmutableList<CapacityRequest> capacityRequests() {
    return capacityRequests;
  }
}
