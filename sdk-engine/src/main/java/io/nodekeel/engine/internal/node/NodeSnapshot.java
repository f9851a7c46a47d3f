package io.nodekeel.engine.internal.node;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.engine.internal.placement.NodeSummary;
import java.time.Instant;
import java.util.Optional;

record NodeSnapshot(
    Node node,
    Optional<String> groupId,
    Phase phase,
    Optional<Instant> removalFailedAt,
    NodeSummary summary)
    implements NodeView, NodeSummary.Carrier {}
