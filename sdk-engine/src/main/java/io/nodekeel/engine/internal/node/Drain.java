package io.nodekeel.engine.internal.node;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.internal.group.ManagedGroup;
import io.nodekeel.engine.internal.placement.EvictionScope;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.runtime.Call;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Evicts the pods of a tainted node, in rounds, until they are gone or the time is up. */
final class Drain {
  private static final Duration LONGEST_WAIT_FOR_CANDIDATES = Duration.ofSeconds(30);

  private final TrackedNode tracked;
  private final ManagedGroup group;
  private final RemovalBatch batch;
  private final Reason reason;
  private final EvictionScope scope;
  private final NodeEnvironment environment;

  /** The pods that the plan knew of, with the time of their creation. */
  private final Map<String, Instant> expected;

  private final Set<EvictionWave> finished = EnumSet.noneOf(EvictionWave.class);
  private @Nullable Call<DrainRound> round;
  private Node beforeRound;
  private @Nullable Reason obstacle;
  private boolean readAgain;
  private boolean evictedAny;
  private boolean outOfTime;
  private Instant deadline = Instant.MAX;
  private Instant roundStartedAt = Instant.MIN;
  private Instant notBefore = Instant.MIN;

  Drain(
      TrackedNode tracked,
      ManagedGroup group,
      RemovalBatch batch,
      Reason reason,
      EvictionScope scope,
      NodeEnvironment environment) {
    this.scope = scope;
    this.tracked = tracked;
    beforeRound = tracked.node();
    this.group = group;
    this.batch = batch;
    this.reason = reason;
    this.environment = environment;
    expected =
        scope.podsToEvict(tracked.node()).stream().collect(toImmutableMap(Pod::id, Pod::createdAt));
  }

  boolean hasPodsToMove() {
    return !expected.isEmpty();
  }

  /**
   * The node with the pods that a running round may have evicted, since nothing records those yet.
   */
  Node withUnrecordedEvictions() {
    return round == null ? tracked.node() : beforeRound;
  }

  boolean hasEvicted() {
    return evictedAny;
  }

  /** Whether it is done only because the node's deadline leaves its pods no more time. */
  boolean leavesPods() {
    return outOfTime;
  }

  boolean isCalling() {
    return round != null;
  }

  /** Starts the drain's timeout. The first round waits until {@code firstRoundAt}. */
  void begin(Instant firstRoundAt, Instant now) {
    notBefore = firstRoundAt;
    deadline = now.plus(environment.drainTimeout());
  }

  RemovalStep advance(Pass pass) {
    if (round == null && !isDrained()) {
      if (tracked.member().isEmpty()) {
        return new RemovalStep.GivenUp(
            Reason.of(Reason.Code.NOT_MANAGED, "It is no longer in a managed group."), false);
      } else if (pass.isDue(deadline) && scope == EvictionScope.FORCED && isHeldOnlyByPods()) {
        outOfTime = true;
        return RemovalStep.DONE;
      } else if (pass.isDue(deadline)) {
        return RemovalStep.failed(
            requireNonNullElse(
                obstacle,
                Reason.of(
                    Reason.Code.TIMED_OUT,
                    "Its pods did not end within scale-down.drain-timeout.")));
      }
      startRoundIfDue(pass);
    }
    Optional<Reason> objection = collectRound(pass);
    if (objection.isPresent()) {
      // The watch may still show the evicted pods, so the node must not be planned again at once.
      return new RemovalStep.GivenUp(objection.get(), evictedAny);
    }
    return round == null && isDrained() ? RemovalStep.DONE : RemovalStep.UNDER_WAY;
  }

  /** If the cluster or the cloud was in the way, the pods have not had their chance to end. */
  private boolean isHeldOnlyByPods() {
    return readAgain && (obstacle == null || obstacle.code() == Reason.Code.POD_DISRUPTION_BUDGET);
  }

  private boolean isDrained() {
    return readAgain
        && Evictions.isDrained(tracked.node())
        && EvictionWave.next(tracked.node(), scope, finished)
            .filter(EvictionWave::isNodeBound)
            .isEmpty();
  }

  private void startRoundIfDue(Pass pass) {
    if (!pass.isDue(notBefore)
        || (hasPodsToMove() && !otherNodesAreTainted(pass))
        || !environment.mayCallFor(tracked)) {
      return;
    }
    // Evicting is pointless while the node could not be deleted afterwards.
    Optional<Reason> blocker = group.scaleDownBlocker(pass.now());
    if (blocker.isPresent()) {
      obstacle = blocker.get();
      return;
    }
    roundStartedAt = pass.now();
    Node node = tracked.node();
    beforeRound = node;
    Set<EvictionWave> done = Sets.immutableEnumSet(finished);
    round =
        environment
            .calls()
            .start(
                pass.now(),
                () -> "draining node " + node,
                () ->
                    DrainRound.run(
                        environment.cluster(), node.providerId(), scope, expected, done));
  }

  /** Evicted pods should land neither on a node that is going nor on one that goes next. */
  private boolean otherNodesAreTainted(Pass pass) {
    return batch.isTainted()
        && (environment.candidateTaints().areInPlace()
            || pass.isDue(notBefore.plus(LONGEST_WAIT_FOR_CANDIDATES)));
  }

  /** Picks up a round that has ended, and returns why the node has to stay, if it found that. */
  private Optional<Reason> collectRound(Pass pass) {
    if (round == null || !round.poll(pass)) {
      return Optional.empty();
    }
    Call<DrainRound> ended = round;
    round = null;
    notBefore = pass.now().plus(NodeEnvironment.RETRY_PAUSE);
    pass.wakeAt(notBefore);
    if (ended.result().isEmpty()) {
      recordFault(
          NodeFaults.Step.DRAIN,
          tracked.node().name(),
          ended.cause(),
          Reason.of(Reason.Code.CLUSTER_ERROR, "It could not be drained: " + ended.cause() + "."),
          pass);
      return Optional.empty();
    }
    DrainRound result = ended.result().orElseThrow();
    recordRound(result, pass);
    return result.objection();
  }

  private void recordRound(DrainRound result, Pass pass) {
    environment
        .moves()
        .evicted(
            result.evicted().stream().filter(pod -> !Evictions.isExpendable(pod)).toList(),
            roundStartedAt);
    for (Pod pod : result.evicted()) {
      if (!Evictions.isExpendable(pod)) {
        environment.displaced().evicted(pod, roundStartedAt);
      }
      pass.announce(
          Decision.Kind.EVICT,
          pod.id(),
          0,
          Reason.of(reason.code(), "Its node " + tracked.node() + " is being removed."));
    }
    obstacle = null;
    if (result.refused().isPresent()) {
      recordRefusedEviction(result.refused().get(), pass);
    } else {
      environment
          .faults()
          .succeeded(tracked, NodeFaults.Step.DRAIN, NodeFaults.Step.EVICT, NodeFaults.Step.BUDGET);
    }
    // The watch has yet to show node-bound pods as ending.
    readAgain = !finished.addAll(result.finished());
    evictedAny |= !result.evicted().isEmpty();
  }

  private void recordRefusedEviction(DrainRound.Refused refused, Pass pass) {
    Pod pod = refused.pod();
    String message = environment.calls().clean(refused.message());
    if (refused.byBudget()) {
      obstacle =
          Reason.of(
              Reason.Code.POD_DISRUPTION_BUDGET,
              "A disruption budget did not allow the eviction of pod "
                  + pod
                  + " ("
                  + message
                  + "); relax it or add replicas.");
      environment.faults().failed(tracked, NodeFaults.Step.BUDGET, pod.id(), message, pass.now());
    } else {
      recordFault(
          NodeFaults.Step.EVICT,
          pod.id(),
          message,
          Reason.of(
              Reason.Code.CLUSTER_ERROR, "Pod " + pod + " could not be evicted (" + message + ")."),
          pass);
    }
  }

  /** Reports a fault when it first occurs, since the drain is given up only much later. */
  private void recordFault(
      NodeFaults.Step step, String subject, String cause, Reason why, Pass pass) {
    obstacle = why;
    if (environment.faults().failed(tracked, step, subject, cause, pass.now())) {
      pass.announce(Decision.Kind.FAILURE, tracked.node().name(), 0, why);
    }
  }
}
