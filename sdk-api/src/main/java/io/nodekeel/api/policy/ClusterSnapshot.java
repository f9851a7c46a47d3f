package io.nodekeel.api.policy;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Pod;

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
}
