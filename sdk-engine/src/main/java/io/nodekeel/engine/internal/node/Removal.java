package io.nodekeel.engine.internal.node;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.internal.group.ManagedGroup;
import io.nodekeel.engine.internal.group.change.DeletionTicket;
import io.nodekeel.engine.internal.placement.EvictionScope;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.RemovalTerms;
import io.nodekeel.engine.internal.placement.ReplacementNeed;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes one node out, stage by stage, or gives up and releases it. */
final class Removal implements NodeTask {
  private static final Duration LONGEST_REQUESTED_DELAY = Duration.ofMinutes(2);

  /** A cluster that lets us taint a node but not label it must still be able to shrink. */
  private static final int MOST_ATTEMPTS_TO_EXCLUDE = 3;

  private enum Stage {
    TAINT,
    AWAIT_GROWTH,
    EXCLUDE_FROM_LOAD_BALANCERS,
    DRAIN,
    AWAIT_DETACHMENT,
    DELETE,
    /** Given up, and still tainted because a deletion may still take effect. */
    AWAIT_DELETION_GRACE,
    RELEASE
  }

  private final TrackedNode tracked;
  private final ManagedGroup group;
  private final List<AwaitedGrowth> growth;
  private final RemovalTerms terms;
  private final NodeEnvironment environment;
  private final NodeWrite exclusion;
  private final Drain drain;
  private final NodeDeletion deletion;
  private final Instant taintDeadline;
  private Stage stage = Stage.TAINT;
  private TaintChange taint;
  private @Nullable VolumeDetachment detachment;
  private @Nullable Reason whyReleased;
  private Instant taintedAt = Instant.MIN;
  private Instant drainedAt = Instant.MIN;

  Removal(
      TrackedNode tracked,
      List<AwaitedGrowth> growth,
      RemovalBatch batch,
      Reason reason,
      RemovalTerms terms,
      NodeEnvironment environment,
      Instant now) {
    this.terms = terms;
    this.tracked = tracked;
    this.growth = growth;
    this.environment = environment;
    group = tracked.member().orElseThrow().group();
    taint = TaintChange.removing(tracked, environment);
    taintDeadline = now.plus(environment.drainTimeout());
    String name = tracked.node().name();
    exclusion =
        new NodeWrite(
            tracked,
            NodeFaults.Step.EXCLUDE,
            "load balancer exclusion",
            () -> environment.cluster().excludeFromLoadBalancers(name),
            environment);
    drain = new Drain(tracked, group, batch, reason, terms.scope(), environment);
    deletion = new NodeDeletion(tracked, group, reason, environment);
    batch.add(this::awaitsFirstTaint);
  }

  /**
   * Marks the node as drained by an earlier autoscaler, whose request to delete it may still take
   * effect. The brake and the circuit breaker do not reopen it during that time.
   */
  Removal inherited(Instant now) {
    deletion.inherit(now);
    return this;
  }

  @Override
  public boolean advance(Pass pass) {
    deletion.countTime(pass);
    Stage before;
    do {
      before = stage;
      group
          .clusterScaleDownBlocker()
          .or(this::lapsedNeed)
          .filter(blocker -> mayBeCancelled())
          .ifPresent(this::release);
      switch (stage) {
        case TAINT -> applyTaint(pass);
        case AWAIT_GROWTH -> awaitGrowth(pass);
        case EXCLUDE_FROM_LOAD_BALANCERS -> exclude(pass);
        case DRAIN -> drain(pass);
        case AWAIT_DETACHMENT -> awaitDetachment(pass);
        case DELETE ->
            follow(
                deletion.advance(
                    new DeletionTicket.Waiver(terms.belowMinimum(), drain.leavesPods()), pass),
                pass);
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
    return drain.isCalling() || exclusion.isCalling() || taint.isCalling();
  }

  /** Whether it evicts pods, or has done so, and has not been given up. */
  boolean evictsPods() {
    return drain.hasPodsToMove() && stage.compareTo(Stage.AWAIT_DELETION_GRACE) < 0;
  }

  boolean awaitsGrowth() {
    return !growth.isEmpty() && stage.compareTo(Stage.AWAIT_GROWTH) <= 0;
  }

  /** The pods that are still to be evicted, and will need room. */
  List<Pod> podsYetToMove() {
    return evictsPods() ? terms.scope().podsToHouse(drain.withUnrecordedEvictions()) : List.of();
  }

  /** False once an attempt has failed, so that one bad node holds up no other. */
  private boolean awaitsFirstTaint() {
    return stage == Stage.TAINT && taint.failure().isEmpty() && equals(tracked.task);
  }

  /** A drain that has begun is finished, unless it rests on a deadline that no longer applies. */
  private Optional<Reason> lapsedNeed() {
    boolean forced = terms.scope() == EvictionScope.FORCED;
    return terms
        .need()
        .filter(need -> (forced || !drain.hasEvicted()) && tracked.member().isPresent())
        .filter(
            need ->
                ReplacementNeed.of(tracked.view()).stream()
                    .noneMatch(
                        now ->
                            now.cause() == need.cause()
                                && (forced ? now.stage() == need.stage() : now.isDue())))
        .map(
            need -> Reason.of(Reason.Code.RECOVERY, "The reason to replace it no longer applies."));
  }

  private boolean mayBeCancelled() {
    return stage.compareTo(Stage.DELETE) <= 0 && !isCalling() && !deletion.isRequested();
  }

  private void applyTaint(Pass pass) {
    Optional<Instant> applied = taint.apply(pass);
    if (applied.isPresent() || taint.isCalling()) {
      // The taint may have been off, so a predecessor's request has to let it settle again.
      group.postponeDeletionOf(
          tracked.node().providerId(), pass.now().plus(environment.settleTime()));
    }
    if (applied.isPresent()) {
      taintedAt = applied.get();
      stage = Stage.AWAIT_GROWTH;
    } else if (!taint.isCalling() && pass.isDue(taintDeadline)) {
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
    if (ReplacementNeed.mostPressing(tracked.view())
        .filter(need -> need.isImminent() && pass.isDue(need.latestDrain()))
        .isPresent()) {
      stage = Stage.EXCLUDE_FROM_LOAD_BALANCERS;
    } else if (growth.stream().anyMatch(awaited -> awaited.hasFailed(environment.index()))) {
      fail(
          Reason.of(
              Reason.Code.NO_ROOM_ELSEWHERE, "The nodes that were to replace it did not arrive."),
          pass);
    } else if (growth.stream().allMatch(AwaitedGrowth::isReady)) {
      stage = Stage.EXCLUDE_FROM_LOAD_BALANCERS;
      if (!growth.isEmpty() && terms.scope() == EvictionScope.ALL_OR_NONE && !podsStillFit()) {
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
    // A pod's spread or anti-affinity must not count the pod itself, or others that are leaving.
    fleet.irregular().stream()
        .filter(bin -> bin.view().phase() == NodeView.Phase.REMOVING)
        .forEach(fleet::retire);
    return podsYetToMove().stream().allMatch(pod -> fleet.placeTightest(pod, bin -> true));
  }

  /** This waits for the replacements, since until then the node's pods may be the only ones. */
  private void exclude(Pass pass) {
    if (exclusion.apply(pass).isPresent() || exclusion.failures() >= MOST_ATTEMPTS_TO_EXCLUDE) {
      // A scheduler that had chosen the node just before the taint needs a moment to bind, and load
      // balancers need one to notice.
      drain.begin(
          (exclusion.answer() ? pass.now() : taintedAt).plus(environment.settleTime()), pass.now());
      stage = Stage.DRAIN;
    }
  }

  private void drain(Pass pass) {
    RemovalStep step = drain.advance(pass);
    if (drain.hasEvicted()) {
      group.noteEviction();
    }
    if (follow(step, pass)) {
      drainedAt = pass.now();
      detachment = new VolumeDetachment(tracked, environment, drainedAt);
      stage = Stage.AWAIT_DETACHMENT;
    }
  }

  private void awaitDetachment(Pass pass) {
    if (requireNonNull(detachment).advance(pass)
        && (!tracked.node().deletionDelayed()
            || pass.isDue(drainedAt.plus(LONGEST_REQUESTED_DELAY)))) {
      stage = Stage.DELETE;
    }
  }

  /** Gives up if the step has, and says whether it is done. */
  private boolean follow(RemovalStep step, Pass pass) {
    if (step instanceof RemovalStep.GivenUp givenUp) {
      if (givenUp.failed()) {
        fail(givenUp.cause(), pass);
      } else {
        release(givenUp.cause());
      }
    }
    return step instanceof RemovalStep.Done;
  }

  private void fail(Reason cause, Pass pass) {
    tracked.removalFailed(pass.now());
    release(cause);
  }

  private void release(Reason cause) {
    whyReleased = cause;
    stage = Stage.AWAIT_DELETION_GRACE;
  }

  private void awaitDeletionGrace(Pass pass) {
    if (deletion.couldLand() || group.mayBeDeleting(tracked.node().providerId(), pass.now())) {
      return;
    }
    pass.announce(Decision.Kind.RELEASE, tracked.node().name(), 1, requireNonNull(whyReleased));
    // The watch may not show the exclusion yet, and a call that failed may have made it.
    boolean excluded =
        exclusion.answer()
            || exclusion.failures() > 0
            || tracked.node().excludedFromLoadBalancers();
    taint = TaintChange.release(tracked, excluded, environment);
    environment.index().markDirty(tracked);
    stage = Stage.RELEASE;
  }
}
