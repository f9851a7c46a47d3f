package io.nodekeel.engine.internal.node;

import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.internal.placement.Evictions;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The result of one attempt to drain a tainted node.
 *
 * @param evictedLast whether the node-bound pods that ask to be evicted last have been dealt with
 * @param objection why the node has to stay after all
 * @param refused a pod that should go and is still there
 */
record DrainRound(
    List<Pod> evicted, boolean evictedLast, Optional<Reason> objection, Optional<Refused> refused) {

  /** An eviction that was not allowed, with the message of the refusal. */
  record Refused(Pod pod, boolean byBudget, String message) {}

  /**
   * Reads the node again and evicts its pods. Blocks.
   *
   * @param expected the pods that the plan knew of, by id, with the time of their creation: a
   *     successor may have the same id
   * @param withLast whether node-bound pods that ask for it are evicted, if the others are gone
   */
  static DrainRound run(
      Cluster cluster, String providerId, Map<String, Instant> expected, boolean withLast)
      throws IOException {
    Optional<Node> node = cluster.readNode(providerId);
    Optional<Reason> objection = node.flatMap(current -> objection(current, expected));
    if (node.isEmpty() || objection.isPresent()) {
      return new DrainRound(List.of(), node.isEmpty(), objection, Optional.empty());
    }
    if (withLast && Evictions.isDrained(node.get())) {
      for (Pod pod : Iterables.filter(node.get().pods(), Pod::evictedLast)) {
        // Best effort: a budget that forbids this eviction does not keep the node.
        try {
          cluster.evictOrExplain(pod);
        } catch (IOException e) {
          return new DrainRound(List.of(), false, Optional.empty(), Optional.of(refused(pod, e)));
        }
      }
      return new DrainRound(List.of(), true, Optional.empty(), Optional.empty());
    }
    List<Pod> evicted = new ArrayList<>();
    Refused refused = null;
    for (Pod pod : Evictions.podsToMove(node.get())) {
      try {
        Optional<String> budget = cluster.evictOrExplain(pod);
        if (budget.isEmpty()) {
          evicted.add(pod);
        } else {
          refused = new Refused(pod, true, budget.get());
        }
      } catch (IOException e) {
        refused = refused(pod, e);
        break;
      }
    }
    return new DrainRound(evicted, false, Optional.empty(), Optional.ofNullable(refused));
  }

  private static Refused refused(Pod pod, IOException cause) {
    return new Refused(
        pod, false, Objects.requireNonNullElse(cause.getMessage(), cause.toString()));
  }

  private static Optional<Reason> objection(Node node, Map<String, Instant> expected) {
    if (!node.shape().taints().contains(Taint.REMOVING)) {
      return Optional.of(
          Reason.of(Reason.Code.SCALE_DOWN_DISABLED, "Someone took our taint off it."));
    }
    return Evictions.hold(node)
        .or(
            () ->
                Evictions.podsToMove(node).stream()
                    .filter(pod -> !pod.createdAt().equals(expected.get(pod.id())))
                    .findFirst()
                    .map(
                        pod ->
                            Reason.of(
                                Reason.Code.ROOM_NEEDED,
                                "Pod " + pod + " arrived after the removal was planned.")));
  }
}
