package io.nodekeel.engine.internal.node;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.internal.group.ManagedGroup;
import io.nodekeel.engine.internal.group.ManagedGroups;
import io.nodekeel.engine.internal.group.change.DeletionTicket;
import io.nodekeel.engine.internal.placement.ReplacementNeed;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Has the cloud delete a drained node's instance, and knows while a request could still land. */
final class NodeDeletion {
  private static final Duration PAUSE_BETWEEN_DELETIONS = Duration.ofSeconds(30);

  private final TrackedNode tracked;
  private final ManagedGroup group;
  private final Reason reason;
  private final NodeEnvironment environment;
  private final DeletionGrace predecessorsDeletion = new DeletionGrace();
  private final DeletionGrace ownDeletion = new DeletionGrace();
  private @Nullable DeletionTicket ticket;
  private boolean accepted;
  private boolean underNotice;
  private Instant notBefore = Instant.MIN;

  NodeDeletion(
      TrackedNode tracked, ManagedGroup group, Reason reason, NodeEnvironment environment) {
    this.tracked = tracked;
    this.group = group;
    this.reason = reason;
    this.environment = environment;
  }

  /** Notes that an earlier autoscaler may have asked for it. */
  void inherit(Instant now) {
    predecessorsDeletion.restart(now);
  }

  /** Call it in every pass, whatever the removal's stage. */
  void countTime(Pass pass) {
    predecessorsDeletion.advance(pass);
    ownDeletion.advance(pass);
  }

  /** Whether a request is queued, has been accepted, or could still take effect. */
  boolean isRequested() {
    return ticket != null || accepted || couldLand();
  }

  boolean couldLand() {
    return !predecessorsDeletion.isOver() || !ownDeletion.isOver();
  }

  /** It is never done: the removal ends with the node. */
  RemovalStep advance(DeletionTicket.Waiver waiver, Pass pass) {
    if (accepted && tracked.countedIn() != null && pass.isDue(notBefore)) {
      reportThatTheInstanceStays(pass);
      accepted = false;
    }
    if (ticket == null && !accepted && pass.isDue(notBefore)) {
      if (tracked.member().isEmpty()) {
        accepted = true;
      } else {
        underNotice = isRunningUnderNotice();
        ticket = group.delete(tracked.node().providerId(), waiver, pass.now());
        pass.wakeAt(pass.now());
      }
    }
    DeletionTicket answered = ticket;
    if (answered == null || answered.status() == DeletionTicket.Status.PENDING) {
      return RemovalStep.UNDER_WAY;
    }
    ticket = null;
    notBefore = pass.now().plus(PAUSE_BETWEEN_DELETIONS);
    pass.wakeAt(notBefore);
    if (answered.status() == DeletionTicket.Status.ACCEPTED) {
      ownDeletion.restart(pass.now());
      pass.announce(Decision.Kind.DELETE, tracked.node().name(), 1, reason);
      if (underNotice) {
        group.deletedUnderNotice();
      }
      accepted = true;
    } else if (answered.status() == DeletionTicket.Status.UNCONFIRMED) {
      ownDeletion.restart(pass.now());
    } else if (ownDeletion.isOver() && group.clusterScaleDownBlocker().isEmpty()) {
      return RemovalStep.failed(answered.reason());
    }
    return RemovalStep.UNDER_WAY;
  }

  /** An instance that the cloud has already stopped is counted as lost from the group's listing. */
  private boolean isRunningUnderNotice() {
    return ReplacementNeed.mostPressing(tracked.view())
            .filter(ReplacementNeed::isImminent)
            .isPresent()
        && tracked
            .member()
            .map(ManagedGroups.Member::instance)
            .filter(
                instance -> instance.state() == Instance.State.RUNNING && !instance.isPreempted())
            .isPresent();
  }

  private void reportThatTheInstanceStays(Pass pass) {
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
  }
}
