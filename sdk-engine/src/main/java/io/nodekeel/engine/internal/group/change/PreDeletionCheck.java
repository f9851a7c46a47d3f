package io.nodekeel.engine.internal.group.change;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.internal.placement.Evictions;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The check that precedes every call to delete: the first, a retry, or a successor's. */
final class PreDeletionCheck {
  private PreDeletionCheck() {}

  /** The instances that must not be deleted after all, with the reason for each. Blocks. */
  static Map<String, Reason> spared(Cluster cluster, Set<String> providerIds) throws IOException {
    Map<String, Reason> spared = new HashMap<>();
    for (String providerId : providerIds) {
      cluster
          .readNode(providerId)
          .flatMap(PreDeletionCheck::objection)
          .ifPresent(reason -> spared.put(providerId, reason));
    }
    return spared;
  }

  private static Optional<Reason> objection(Node node) {
    if (!node.shape().taints().contains(Taint.REMOVING)) {
      return Optional.of(
          Reason.of(Reason.Code.ROOM_NEEDED, "Node " + node + " is registered and open to pods."));
    }
    return Evictions.hold(node)
        .or(
            () ->
                Evictions.isDrained(node)
                    ? Optional.empty()
                    : Optional.of(
                        Reason.of(Reason.Code.ROOM_NEEDED, "Node " + node + " has gained a pod.")));
  }
}
