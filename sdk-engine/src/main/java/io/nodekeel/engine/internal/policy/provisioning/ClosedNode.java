package io.nodekeel.engine.internal.policy.provisioning;

import com.google.common.collect.Comparators;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.Fleet;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/** A node that is closed to new pods, and since when a pod that cannot be evicted has held it. */
record ClosedNode(Bin bin, Instant heldSince) {
  /** The closed nodes, those first that are likely to be held the longest anyway. */
  static List<ClosedNode> inOrderOfReopening(Fleet fleet) {
    return fleet.irregular().stream()
        .filter(bin -> bin.isClosed() && bin.isManaged())
        .map(ClosedNode::of)
        .sorted(Comparator.comparing(ClosedNode::heldSince))
        .toList();
  }

  private static ClosedNode of(Bin bin) {
    return new ClosedNode(
        bin,
        bin.view().node().pods().stream()
            .filter(Evictions::holdsItsNode)
            .map(Pod::createdAt)
            .reduce(Instant.MAX, Comparators::min));
  }
}
