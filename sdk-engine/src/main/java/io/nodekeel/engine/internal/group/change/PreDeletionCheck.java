package io.nodekeel.engine.internal.group.change;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.internal.placement.EvictionScope;
import io.nodekeel.engine.internal.placement.Evictions;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The check that precedes every call to delete: the first, a retry, or a successor's. */
final class PreDeletionCheck {
  private PreDeletionCheck() {}

  /** The instances that must not be deleted after all, with the reason for each. Blocks. */
  static Map<String, Reason> spared(Cluster cluster, Intent.Deleting intent) throws IOException {
    Map<String, Reason> spared = new HashMap<>();
    for (String providerId : intent.request().providerIds()) {
      cluster
          .readNode(providerId)
          .flatMap(node -> objection(node, intent.withPods().contains(providerId)))
          .ifPresent(reason -> spared.put(providerId, reason));
    }
    return spared;
  }

  private static Optional<Reason> objection(Node node, boolean withPods) {
    if (!node.shape().taints().contains(Taint.REMOVING)) {
      return Optional.of(
          Reason.of(Reason.Code.ROOM_NEEDED, "Node " + node + " is registered and open to pods."));
    }
    if (withPods) {
      return EvictionScope.FORCED.hold(node);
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
