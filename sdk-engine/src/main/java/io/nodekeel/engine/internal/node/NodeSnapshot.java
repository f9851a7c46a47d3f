package io.nodekeel.engine.internal.node;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.NodeSummary;
import io.nodekeel.engine.internal.placement.ReplacementNeed;
import java.time.Instant;
import java.util.Optional;

record NodeSnapshot(
    Node node,
    Optional<String> groupId,
    Phase phase,
    Optional<Instant> removalFailedAt,
    NodeSummary summary,
    Instant lastChange,
    ImmutableList<ReplacementNeed> needs)
    implements NodeView, NodeSummary.Carrier, ReplacementNeed.Carrier {
  @Override
  public Optional<Reason> dueForReplacement() {
    return ReplacementNeed.mostPressing(this).map(ReplacementNeed::reason);
  }
}
