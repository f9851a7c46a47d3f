package io.nodekeel.simulator.internal.faults.check;

import com.google.common.collect.Comparators;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.simulator.internal.faults.world.Host;
import io.nodekeel.simulator.internal.faults.world.Work;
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
final class Deletions {
  /** A look, a call that hangs, and a slow operation fit within this. */
  private static final Duration LOOK_LASTS = Duration.ofMinutes(4);

  private final World world;
  private final Verdict verdict;

  /** When each instance was last read from the source of truth and found fit for deletion. */
  private final Map<String, Instant> clearedAt = new HashMap<>();

  /** The instances that were cleared as having no node. */
  private final Set<String> absent = new HashSet<>();

  /** When something that the leader could not prevent last undid a node's taint. */
  private final Map<String, Instant> reopenedAt = new HashMap<>();

  /** When each instance's deletion was first sent; any attempt since may be the one that lands. */
  private final Map<String, Instant> inFlightSince = new HashMap<>();

  Deletions(World world, Verdict verdict) {
    this.world = world;
    this.verdict = verdict;
  }

  void lookedAt(String providerId) {
    Optional<Host> host = world.cluster().hostOf(providerId);
    if (host.isEmpty() || flaw(host.get(), /* lenient= */ false).isEmpty()) {
      clearedAt.put(providerId, world.stage().now());
      if (host.isEmpty()) {
        absent.add(providerId);
      } else {
        absent.remove(providerId);
      }
    }
  }

  void sent(String providerId) {
    Instant now = world.stage().now();
    inFlightSince.merge(
        providerId, now, (first, next) -> first.plus(LOOK_LASTS).isAfter(now) ? first : next);
  }

  void reopenedByAnother(Host host) {
    reopenedAt.put(host.providerId(), world.stage().now());
  }

  void evicted(Pod pod) {
    if (pod.mobility() != Pod.Mobility.NODE_BOUND) {
      Work work = world.cluster().workloads().workOf(pod);
      verdict.require(
          Check.EVICTION, !work.isGang() && !work.isProtected(), "pod %s of %s was", pod, work);
    }
  }

  /**
   * Checks a deletion by name as it takes effect. No cloud can delete on condition that a node is
   * still empty, so what others do after the last look is not held against it.
   */
  void deleted(String providerId, Errand errand) {
    String name = Host.nameOf(providerId);
    Instant cleared = clearedAt.getOrDefault(providerId, Instant.MIN);
    boolean looked =
        !cleared.isBefore(errand.begunAt())
            || cleared.plus(LOOK_LASTS).isAfter(world.stage().now());
    Optional<Host> host = world.cluster().hostOf(providerId);
    if (host.isEmpty() || (looked && absent.contains(providerId))) {
      verdict.require(Check.SECOND_LOOK, looked, "%s went without one", name);
      return;
    }
    boolean reopened =
        !reopenedAt
            .getOrDefault(providerId, Instant.MIN)
            .isBefore(Comparators.min(cleared, inFlightSince.getOrDefault(providerId, cleared)));
    Optional<String> flaw =
        looked && reopened ? Optional.empty() : flaw(host.get(), /* lenient= */ looked);
    verdict.require(
        Check.DRAINED_BEFORE_DELETION,
        looked && flaw.isEmpty(),
        "%s %s",
        name,
        flaw.orElse("was not read again"));
  }

  /** Checks an instance that went through no fault and no one else's resizing. */
  void lost(String providerId, boolean named) {
    verdict.require(
        Check.CHOSEN_VICTIM,
        named || world.cluster().hostOf(providerId).isEmpty(),
        "the cloud took %s",
        Host.nameOf(providerId));
  }

  /** {@code lenient} lets terminating pods pass: the node may have become ready since they did. */
  private static Optional<String> flaw(Host host, boolean lenient) {
    if (!host.ownTaint().equals(Optional.of(Taint.REMOVING))) {
      return Optional.of("was not tainted");
    }
    return host.describe().pods().stream()
        .filter(pod -> pod.mobility() != Pod.Mobility.NODE_BOUND)
        .filter(pod -> pod.mobility() != Pod.Mobility.TERMINATING || (host.isReady() && !lenient))
        .findFirst()
        .map(pod -> "had pod " + pod);
  }
}
