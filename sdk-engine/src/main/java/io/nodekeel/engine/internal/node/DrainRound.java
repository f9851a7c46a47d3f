package io.nodekeel.engine.internal.node;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.internal.placement.EvictionScope;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * The result of one attempt to drain a tainted node.
 *
 * @param finished the waves of node-bound pods that it has dealt with
 * @param objection why the node has to stay after all
 * @param refused a pod that should go and is still there
 */
record DrainRound(
    List<Pod> evicted,
    Set<EvictionWave> finished,
    Optional<Reason> objection,
    Optional<Refused> refused) {

  private static final ImmutableSet<EvictionWave> NODE_BOUND_WAVES =
      Sets.immutableEnumSet(EvictionWave.ORDINARY_NODE_BOUND, EvictionWave.CRITICAL_NODE_BOUND);

  /** An eviction that was not allowed, with the message of the refusal. */
  record Refused(Pod pod, boolean byBudget, String message) {}

  /**
   * Reads the node again and evicts the pods whose turn it is. Blocks.
   *
   * @param expected the pods that the plan knew of, by id, with the time of their creation: a
   *     successor may have the same id
   * @param done the waves that earlier rounds have finished
   */
  static DrainRound run(
      Cluster cluster,
      String providerId,
      EvictionScope scope,
      Map<String, Instant> expected,
      Set<EvictionWave> done)
      throws IOException {
    Optional<Node> node = cluster.readNode(providerId);
    Optional<Reason> objection = node.flatMap(current -> objection(current, scope, expected));
    if (node.isEmpty()) {
      return new DrainRound(List.of(), NODE_BOUND_WAVES, objection, Optional.empty());
    }
    Optional<EvictionWave> wave = EvictionWave.next(node.get(), scope, done);
    if (wave.isEmpty() || objection.isPresent()) {
      return new DrainRound(List.of(), Set.of(), objection, Optional.empty());
    }
    List<Pod> pods = wave.get().podsOn(node.get(), scope);
    return wave.get().isNodeBound()
        ? evictNodeBound(cluster, pods, wave.get())
        : evict(cluster, pods);
  }

  /** Best effort: a budget that forbids such an eviction does not keep the node. */
  private static DrainRound evictNodeBound(Cluster cluster, List<Pod> pods, EvictionWave wave) {
    for (Pod pod : pods) {
      try {
        cluster.evictOrExplain(pod);
      } catch (IOException e) {
        return new DrainRound(List.of(), Set.of(), Optional.empty(), Optional.of(refused(pod, e)));
      }
    }
    return new DrainRound(List.of(), Set.of(wave), Optional.empty(), Optional.empty());
  }

  private static DrainRound evict(Cluster cluster, List<Pod> pods) {
    List<Pod> evicted = new ArrayList<>();
    Refused refused = null;
    for (Pod pod : pods) {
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
    return new DrainRound(evicted, Set.of(), Optional.empty(), Optional.ofNullable(refused));
  }

  private static Refused refused(Pod pod, IOException cause) {
    return new Refused(
        pod, false, Objects.requireNonNullElse(cause.getMessage(), cause.toString()));
  }

  private static Optional<Reason> objection(
      Node node, EvictionScope scope, Map<String, Instant> expected) {
    if (!node.shape().taints().contains(Taint.REMOVING)) {
      return Optional.of(
          Reason.of(Reason.Code.SCALE_DOWN_DISABLED, "Someone took our taint off it."));
    }
    return scope
        .hold(node)
        .or(
            () ->
                scope.podsToEvict(node).stream()
                    .filter(pod -> !pod.createdAt().equals(expected.get(pod.id())))
                    .findFirst()
                    .map(
                        pod ->
                            Reason.of(
                                Reason.Code.ROOM_NEEDED,
                                "Pod " + pod + " arrived after the removal was planned.")));
  }
}
