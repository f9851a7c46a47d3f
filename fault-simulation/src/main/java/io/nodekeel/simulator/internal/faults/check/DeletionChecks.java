package io.nodekeel.simulator.internal.faults.check;

import com.google.common.collect.Comparators;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.simulator.internal.faults.world.ModelNode;
import io.nodekeel.simulator.internal.faults.world.Scenario;
import io.nodekeel.simulator.internal.faults.world.SimulationContext;
import io.nodekeel.simulator.internal.faults.world.Workload;
import io.nodekeel.simulator.internal.faults.world.World;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Promise 2: what has to be true of a node when its instance goes, and of a pod when it is evicted.
 */
final class DeletionChecks {
  /**
   * How long a re-read of a node stays valid. It allows for a hanging call and a slow operation.
   */
  private static final Duration REREAD_VALIDITY = Duration.ofMinutes(4);

  private final World world;
  private final CheckResults results;
  private final DueTimes dueTimes;

  /** When each node was last seen not to be ready. */
  private final Map<ModelNode, Instant> unreadyAt = new HashMap<>();

  /** When each instance was last read from the source of truth and found fit for deletion. */
  private final Map<String, Instant> clearedAt = new HashMap<>();

  /** The instances that were cleared as having no node. */
  private final Set<String> absent = new HashSet<>();

  /** When something that the leader could not prevent last undid a node's taint. */
  private final Map<String, Instant> reopenedAt = new HashMap<>();

  /** When each instance's deletion was first sent; any attempt since may be the one that lands. */
  private final Map<String, Instant> inFlightSince = new HashMap<>();

  DeletionChecks(World world, DueTimes dueTimes, CheckResults results) {
    this.dueTimes = dueTimes;
    this.world = world;
    this.results = results;
  }

  void step() {
    for (ModelNode node : world.cluster().nodes()) {
      if (!node.isReady()) {
        unreadyAt.put(node, world.context().now());
      }
    }
  }

  void lookedAt(String providerId) {
    Optional<ModelNode> node = world.cluster().nodeOf(providerId);
    if (node.isEmpty() || deletionBlocker(node.get(), /* lenient= */ false).isEmpty()) {
      clearedAt.put(providerId, world.context().now());
      if (node.isEmpty()) {
        absent.add(providerId);
      } else {
        absent.remove(providerId);
      }
    }
  }

  void sent(String providerId) {
    Instant now = world.context().now();
    if (!inFlightSince.containsKey(providerId)) {
      world.cluster().nodeOf(providerId).ifPresent(this::checkVolumes);
    }
    inFlightSince.merge(
        providerId, now, (first, next) -> first.plus(REREAD_VALIDITY).isAfter(now) ? first : next);
  }

  void reopenedByAnother(ModelNode node) {
    reopenedAt.put(node.providerId(), world.context().now());
  }

  void evicted(Pod pod, ModelNode node) {
    if (pod.mobility() == Pod.Mobility.NODE_BOUND) {
      return;
    }
    Workload work = world.cluster().workloads().workOf(pod);
    boolean held = work.isGang() || work.isProtected();
    if (held && dueTimes.mayBeDue(node)) {
      results.require(
          Check.DEADLINE,
          dueTimes.mayBeOverdue(node),
          "pod %s of %s was evicted before any",
          pod,
          work);
    } else {
      results.require(Check.EVICTION, !held, "pod %s of %s was", pod, work);
    }
  }

  /** Nothing is awaited on a node that was dead, nor for pods that a deadline has cut short. */
  private void checkVolumes(ModelNode node) {
    SimulationContext context = world.context();
    Instant lately = context.now().minus(REREAD_VALIDITY.multipliedBy(3));
    if (node.ownTaint().isPresent()
        && unreadyAt.getOrDefault(node, Instant.MIN).isBefore(lately)
        && context.worstClockErrorSince(lately).isZero()
        && !dueTimes.mayBeOverdue(node)) {
      results.require(
          Check.VOLUMES_DETACHED,
          node.detachingVolumes().values().stream()
              .noneMatch(since -> since.plus(Scenario.DETACH_TIMEOUT).isAfter(context.now())),
          "%s still had %s",
          node,
          node.detachingVolumes());
    }
  }

  /**
   * Checks a requested deletion as it takes effect. No cloud can delete on condition that a node is
   * still empty, so changes that others make after the last re-read are not the autoscaler's fault.
   */
  void deleted(String providerId, ReplicaTask task) {
    String name = ModelNode.nameOf(providerId);
    Instant cleared = clearedAt.getOrDefault(providerId, Instant.MIN);
    boolean reread =
        !cleared.isBefore(task.begunAt())
            || cleared.plus(REREAD_VALIDITY).isAfter(world.context().now());
    Optional<ModelNode> node = world.cluster().nodeOf(providerId);
    if (node.isEmpty() || (reread && absent.contains(providerId))) {
      results.require(Check.SECOND_LOOK, reread, "%s went without one", name);
      return;
    }
    boolean reopened =
        !reopenedAt
            .getOrDefault(providerId, Instant.MIN)
            .isBefore(Comparators.min(cleared, inFlightSince.getOrDefault(providerId, cleared)));
    Optional<String> deletionBlocker =
        reread && reopened ? Optional.empty() : deletionBlocker(node.get(), /* lenient= */ reread);
    results.require(
        Check.DRAINED_BEFORE_DELETION,
        reread && deletionBlocker.isEmpty(),
        "%s %s",
        name,
        deletionBlocker.orElse("was not read again"));
  }

  /** Checks the loss of an instance that neither a fault nor someone else's resize explains. */
  void lost(String providerId, boolean named) {
    results.require(
        Check.CHOSEN_VICTIM,
        named || world.cluster().nodeOf(providerId).isEmpty(),
        "the cloud took %s",
        ModelNode.nameOf(providerId));
  }

  /**
   * Why the node may not be deleted, if there is a reason. {@code lenient} allows terminating pods,
   * because the node may have become ready only after it was last read. Past a deadline, any pod
   * may go with its node.
   */
  private Optional<String> deletionBlocker(ModelNode node, boolean lenient) {
    if (!node.ownTaint().equals(Optional.of(Taint.REMOVING))) {
      return Optional.of("was not tainted");
    } else if (dueTimes.mayBeOverdue(node)) {
      return Optional.empty();
    }
    return node.describe().pods().stream()
        .filter(pod -> pod.mobility() != Pod.Mobility.NODE_BOUND)
        .filter(pod -> pod.mobility() != Pod.Mobility.TERMINATING || (node.isReady() && !lenient))
        .findFirst()
        .map(pod -> "had pod " + pod);
  }
}
