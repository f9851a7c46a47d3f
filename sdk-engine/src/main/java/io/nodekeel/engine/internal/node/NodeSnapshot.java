package io.nodekeel.engine.internal.node;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.engine.internal.placement.Measures;
import java.time.Instant;
import java.util.Optional;

record NodeSnapshot(
    Node node,
    Optional<String> groupId,
    Phase phase,
    Optional<Instant> removalFailedAt,
    Measures measures)
    implements NodeView, Measures.Carrier {}
