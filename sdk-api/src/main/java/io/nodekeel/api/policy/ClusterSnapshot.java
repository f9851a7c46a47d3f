package io.nodekeel.api.policy;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Pod;
import java.util.ArrayList;
import java.util.List;

/**
 * The cluster and its node groups at one moment, with the engine's own changes in flight already
 * counted. Immutable. Implemented by the engine only.
 */
public interface ClusterSnapshot {
  /** The cluster as it was observed: pending pods, queues and disruption budgets. */
  ClusterState cluster();

  /** Every node of {@link #cluster}, in the same order. */
  ImmutableList<NodeView> nodes();

  /** The managed groups that have been read at least once, by id, in a stable order. */
  ImmutableMap<String, GroupView> groups();

  /** The managed groups that have not been read yet, and why. Their nodes have no group id. */
  ImmutableMap<String, Reason> unreadGroups();

  /** Pods that a removal has evicted or will evict, whose replacements will need room. */
  ImmutableList<Pod> displacedPods();

  /** How much the cluster may still grow under its limits. */
  Headroom headroom();

  /**
   * A copy with one more request, for a policy that adds demand and then asks another. The default
   * policy buys and keeps room for it for as long as it is added in every pass.
   *
   * @throws IllegalArgumentException if there is a request with this id
   */
  default ClusterSnapshot withCapacityRequest(CapacityRequest request) {
    List<CapacityRequest> requests = new ArrayList<>(cluster().capacityRequests());
    checkArgument(
        requests.stream().noneMatch(other -> other.id().equals(request.id())),
        "two capacity requests are called %s",
        request.id());
    requests.add(request);
    return new CopiedSnapshot(
        cluster().withCapacityRequests(requests),
        nodes(),
        groups(),
        unreadGroups(),
        displacedPods(),
        headroom());
  }
}
