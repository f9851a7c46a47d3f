package io.nodekeel.engine.internal.node;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.internal.group.ManagedGroup;
import io.nodekeel.engine.internal.group.change.DeletionTicket;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.runtime.Call;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes one node out: taint, wait, read again, evict, delete; or gives up and releases it. */
final class Removal implements NodeTask {
  private static final Duration PAUSE_BETWEEN_DELETIONS = Duration.ofSeconds(30);

  private static final Duration LONGEST_REQUESTED_DELAY = Duration.ofMinutes(2);

  private static final Duration LONGEST_WAIT_FOR_CANDIDATES = Duration.ofSeconds(30);

  private enum Stage {
    TAINT,
    AWAIT_GROWTH,
    DRAIN,
    DELETE,
    AWAIT_DISAPPEARANCE,
    /** Given up, and still tainted because a deletion may still take effect. */
    AWAIT_DELETION_GRACE,
    RELEASE
  }

  private final TrackedNode tracked;
  private final ManagedGroup group;
  private final List<AwaitedGrowth> growth;
  private final Reason reason;
  private final NodeEnvironment environment;
  private final RemovalBatch batch;
  private final List<Pod> podsToMove;
  private final DeletionGrace predecessorsDeletion = new DeletionGrace();
  private final DeletionGrace ownDeletion = new DeletionGrace();
  private Stage stage = Stage.TAINT;
  private TaintChange taint;
  private @Nullable Call<DrainRound> round;
  private @Nullable DeletionTicket ticket;
  private @Nullable Reason obstacle;
  private boolean readAgain;
  private boolean evictedLast;
  private boolean evictedAny;
  private Instant drainedAt = Instant.MIN;

  private Instant deadline;
  private Instant roundStartedAt = Instant.MIN;
  private Instant notBefore = Instant.MIN;

  Removal(
      TrackedNode tracked,
      List<AwaitedGrowth> growth,
      RemovalBatch batch,
      Reason reason,
      NodeEnvironment environment,
      Instant now) {
    this.batch = batch;
    this.tracked = tracked;
    this.growth = growth;
    this.reason = reason;
    this.environment = environment;
    group = tracked.member().orElseThrow().group();
    podsToMove = Evictions.podsToMove(tracked.node());
    taint = new TaintChange(tracked, Optional.of(Taint.REMOVING), environment);
    deadline = now.plus(environment.drainTimeout());
    batch.add(this);
  }

  /**
   * Marks the node as drained by an earlier autoscaler, whose request to delete it may still take
   * effect. The brake and the circuit breaker do not reopen it during that time.
   */
  Removal inherited(Instant now) {
    predecessorsDeletion.restart(now);
    return this;
  }

  @Override
  public boolean advance(Pass pass) {
    predecessorsDeletion.advance(pass);
    ownDeletion.advance(pass);
    Stage before;
    do {
      before = stage;
      group
          .clusterScaleDownBlocker()
          .filter(blocker -> mayBeCancelled())
          .ifPresent(blocker -> release(blocker));
      switch (stage) {
        case TAINT -> applyTaint(pass);
        case AWAIT_GROWTH -> awaitGrowth(pass);
        case DRAIN -> drain(pass);
        case DELETE -> delete(pass);
        case AWAIT_DISAPPEARANCE -> awaitDisappearance(pass);
        case AWAIT_DELETION_GRACE -> awaitDeletionGrace(pass);
        case RELEASE -> {
          return taint.advance(pass);
        }
      }
    } while (stage != before);
    return false;
  }

  @Override
  public Optional<Taint> effectiveTaint(Node observed) {
    return taint.effectiveTaint(observed);
  }

  @Override
  public boolean isCalling() {
    return round != null || taint.isCalling();
  }

  /** Whether it evicts pods, or has done so, and has not been given up. */
  boolean evictsPods() {
    return !podsToMove.isEmpty() && stage.compareTo(Stage.AWAIT_DELETION_GRACE) < 0;
  }

  boolean awaitsGrowth() {
    return !growth.isEmpty() && stage.compareTo(Stage.AWAIT_GROWTH) <= 0;
  }

  /** The pods that are still to be evicted, and will need room. */
  List<Pod> podsYetToMove() {
    return evictsPods() ? Evictions.podsToHouse(tracked.node()) : List.of();
  }

  /** False once an attempt has failed, so that one bad node holds up no other. */
  boolean awaitsFirstTaint() {
    return stage == Stage.TAINT && !taint.hasFailed() && equals(tracked.task);
  }

  private boolean mayBeCancelled() {
    return stage.compareTo(Stage.DELETE) <= 0
        && !isCalling()
        && ticket == null
        && !deletionCouldLand();
  }

  private boolean deletionCouldLand() {
    return !predecessorsDeletion.isOver() || !ownDeletion.isOver();
  }

  private void applyTaint(Pass pass) {
    Optional<Instant> applied = taint.apply(pass);
    if (applied.isPresent()) {
      // A scheduler that had chosen the node just before the taint needs a moment to bind.
      notBefore = applied.get().plus(environment.settleTime());
      stage = Stage.AWAIT_GROWTH;
    } else if (!taint.isCalling() && pass.isDue(deadline)) {
      fail(
          Reason.of(
              Reason.Code.CLUSTER_ERROR,
              "It could not be tainted"
                  + taint.failure().map(cause -> " (" + cause + ")").orElse("")
                  + "; check the autoscaler's permissions."),
          pass);
    }
  }

  private void awaitGrowth(Pass pass) {
    if (growth.stream().anyMatch(awaited -> awaited.hasFailed(environment.index()))) {
      fail(
          Reason.of(
              Reason.Code.NO_ROOM_ELSEWHERE, "The nodes that were to replace it did not arrive."),
          pass);
    } else if (growth.stream().allMatch(AwaitedGrowth::isReady)) {
      deadline = pass.now().plus(environment.drainTimeout());
      stage = Stage.DRAIN;
      if (!growth.isEmpty() && !podsStillFit()) {
        fail(
            Reason.of(
                Reason.Code.NO_ROOM_ELSEWHERE,
                "Other pods took the nodes that were to replace it."),
            pass);
      }
    }
  }

  private boolean podsStillFit() {
    Fleet fleet = new Fleet(environment.index().views(), Map.of());
    fleet.countOnClosedNodes();
    return podsYetToMove().stream().allMatch(pod -> fleet.placeTightest(pod, bin -> true));
  }

  private void drain(Pass pass) {
    if (round == null && !isDrained()) {
      startRound(pass);
    }
    if (round != null && round.poll(pass)) {
      Call<DrainRound> ended = round;
      round = null;
      notBefore = pass.now().plus(NodeEnvironment.RETRY_PAUSE);
      pass.wakeAt(notBefore);
      if (ended.result().isPresent()) {
        recordDrainRound(ended.result().orElseThrow(), pass);
      } else {
        recordFault(
            NodeFaults.Step.DRAIN,
            tracked.node().name(),
            ended.cause(),
            Reason.of(Reason.Code.CLUSTER_ERROR, "It could not be drained: " + ended.cause() + "."),
            pass);
      }
    }

    if (stage == Stage.DRAIN && round == null && isDrained()) {
      drainedAt = pass.now();
      notBefore = Instant.MIN;
      stage = Stage.DELETE;
    }
  }

  private boolean isDrained() {
    return readAgain && Evictions.isDrained(tracked.node()) && !needsLastEvictions();
  }

  private boolean needsLastEvictions() {
    return !evictedLast && tracked.node().pods().stream().anyMatch(Pod::evictedLast);
  }

  private void startRound(Pass pass) {
    if (tracked.member().isEmpty()) {
      release(Reason.of(Reason.Code.NOT_MANAGED, "It is no longer in a managed group."));
    } else if (pass.isDue(deadline)) {
      fail(
          requireNonNullElse(
              obstacle,
              Reason.of(
                  Reason.Code.TIMED_OUT, "Its pods did not end within scale-down.drain-timeout.")),
          pass);
    } else if (pass.isDue(notBefore)
        && (podsToMove.isEmpty() || otherNodesAreTainted(pass))
        && environment.mayCallFor(tracked)) {
      // Evicting is pointless while the node could not be deleted afterwards.
      Optional<Reason> blocker = group.scaleDownBlocker(pass.now());
      if (blocker.isPresent()) {
        obstacle = blocker.get();
        return;
      }
      roundStartedAt = pass.now();
      boolean withLast = needsLastEvictions();
      Node node = tracked.node();
      Map<String, Instant> expected =
          podsToMove.stream().collect(toImmutableMap(Pod::id, Pod::createdAt));
      round =
          environment
              .calls()
              .start(
                  pass.now(),
                  () -> "draining node " + node,
                  () ->
                      DrainRound.run(environment.cluster(), node.providerId(), expected, withLast));
    }
  }

  /** Evicted pods should land neither on a node that is going nor on one that goes next. */
  private boolean otherNodesAreTainted(Pass pass) {
    return batch.isTainted()
        && (environment.candidateTaints().areInPlace()
            || pass.isDue(notBefore.plus(LONGEST_WAIT_FOR_CANDIDATES)));
  }

  private void recordDrainRound(DrainRound result, Pass pass) {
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
    // The watch has yet to show pods that were evicted last as ending.
    readAgain = !result.evictedLast();
    evictedLast |= result.evictedLast();
    evictedAny |= !result.evicted().isEmpty();
    // The watch may still show the evicted pods, so the node must not be planned again at once.
    result
        .objection()
        .ifPresent(
            objection -> {
              if (evictedAny) {
                fail(objection, pass);
              } else {
                release(objection);
              }
            });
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

  private void delete(Pass pass) {
    if (ticket == null) {
      if (!pass.isDue(notBefore)
          || (tracked.node().deletionDelayed()
              && !pass.isDue(drainedAt.plus(LONGEST_REQUESTED_DELAY)))) {
        return;
      }
      if (tracked.member().isEmpty()) {
        stage = Stage.AWAIT_DISAPPEARANCE;
        return;
      }
      ticket = group.delete(tracked.node().providerId(), pass.now());
      pass.wakeAt(pass.now());
    }
    DeletionTicket answered = ticket;
    if (answered.status() == DeletionTicket.Status.PENDING) {
      return;
    }
    ticket = null;
    notBefore = pass.now().plus(PAUSE_BETWEEN_DELETIONS);
    pass.wakeAt(notBefore);
    if (answered.status() == DeletionTicket.Status.ACCEPTED) {
      ownDeletion.restart(pass.now());
      pass.announce(Decision.Kind.DELETE, tracked.node().name(), 1, reason);
      stage = Stage.AWAIT_DISAPPEARANCE;
    } else if (answered.status() == DeletionTicket.Status.UNCONFIRMED) {
      ownDeletion.restart(pass.now());
    } else if (ownDeletion.isOver() && group.clusterScaleDownBlocker().isEmpty()) {
      fail(answered.reason(), pass);
    }
  }

  /**
   * The task ends with the node. If the instance is still there after a while, the cloud failed to
   * delete it, so try again.
   */
  private void awaitDisappearance(Pass pass) {
    if (tracked.countedIn() != null && pass.isDue(notBefore)) {
      String cause =
          tracked
              .member()
              .flatMap(member -> member.instance().error())
              .map(error -> " (" + error + ")")
              .orElse("");
      pass.announceFailure(
          tracked.node().name(),
          Reason.Code.CLOUD_ERROR,
          "The cloud accepted its deletion but still has it" + cause + "; trying again.");
      environment
          .faults()
          .failed(
              tracked,
              NodeFaults.Step.DELETE,
              tracked.node().name(),
              "the cloud accepted the deletion but still has the instance" + cause,
              pass.now());
      stage = Stage.DELETE;
    }
  }

  private void fail(Reason cause, Pass pass) {
    tracked.removalFailed(pass.now());
    release(cause);
  }

  private void release(Reason cause) {
    obstacle = cause;
    stage = Stage.AWAIT_DELETION_GRACE;
  }

  private void awaitDeletionGrace(Pass pass) {
    if (deletionCouldLand() || group.mayBeDeleting(tracked.node().providerId(), pass.now())) {
      return;
    }
    pass.announce(Decision.Kind.RELEASE, tracked.node().name(), 1, requireNonNull(obstacle));
    taint = new TaintChange(tracked, Optional.empty(), environment);
    environment.index().markDirty(tracked);
    stage = Stage.RELEASE;
  }
}
