package io.nodekeel.api.policy;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Pod;

/** The parts of another snapshot, one of them changed. */
record CopiedSnapshot(
    ClusterState cluster,
    ImmutableList<NodeView> nodes,
    ImmutableMap<String, GroupView> groups,
    ImmutableMap<String, Reason> unreadGroups,
    ImmutableList<Pod> displacedPods,
    Headroom headroom)
    implements ClusterSnapshot {}
