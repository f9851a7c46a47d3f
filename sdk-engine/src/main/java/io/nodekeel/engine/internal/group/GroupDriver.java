package io.nodekeel.engine.internal.group;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.engine.internal.group.change.ChangeQueue;
import io.nodekeel.engine.internal.group.change.ChangeSender;
import io.nodekeel.engine.internal.group.change.Intent;
import io.nodekeel.engine.internal.group.growth.CachedInstances;
import io.nodekeel.engine.internal.group.growth.ScaleUpFailure;
import io.nodekeel.engine.internal.group.growth.UpcomingNodes;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Takes turns at reading and changing one group, with one call in flight at most. */
final class GroupDriver {
  /** How long after its last attempt growth without an answer may still take effect. */
  private static final Duration GROWTH_LANDS_WITHIN = Duration.ofMinutes(1);

  private final GroupReader reader;
  private final ChangeSender sender;
  private final ChangeQueue queue;
  private final CachedInstances contents;
  private final GroupBlockers blockers;
  private final UpcomingNodes upcomingNodes;
  private final BiConsumer<ScaleUpFailure, Pass> setbacks;
  private final GroupProblems problems;
  private NodeGroup handle;
  private boolean censusOutdated;

  /** Whether the latest reading was taken for the shrinking that is next. */
  private boolean readForShrink;

  /**
   * The target that growth without an answer may have reached; it counts until a reading shows it,
   * or is too late to.
   */
  private int doubtedTarget;

  private Instant doubtedUntil = Instant.MIN;

  GroupDriver(
      NodeGroup handle,
      GroupReader reader,
      ChangeSender sender,
      ChangeQueue queue,
      CachedInstances contents,
      GroupBlockers blockers,
      UpcomingNodes upcomingNodes,
      BiConsumer<ScaleUpFailure, Pass> setbacks) {
    this.handle = handle;
    this.reader = reader;
    this.sender = sender;
    this.queue = queue;
    this.contents = contents;
    this.blockers = blockers;
    this.upcomingNodes = upcomingNodes;
    this.setbacks = setbacks;
    problems = new GroupProblems(blockers, reader, sender, contents);
  }

  void replaceHandle(NodeGroup latest) {
    handle = latest;
  }

  void outdateCensus() {
    censusOutdated = true;
  }

  /** Whether the instances or their nodes have changed since this was last asked. */
  boolean takeCensusOutdated() {
    boolean outdated = censusOutdated;
    censusOutdated = false;
    return outdated;
  }

  /** The change that is under way, or that a predecessor left unfinished. */
  @Nullable Intent intent() {
    return sender.intent() != null ? sender.intent() : reader.leftBehind();
  }

  /** Growth that has been or is about to be sent, and that the target does not show yet. */
  int growthInFlight() {
    return intent() instanceof Intent.Resizing resizing
            && resizing.request().from() == contents.target()
        ? Math.max(0, resizing.added())
        : 0;
  }

  /** The same, unless the cloud has let the call run out of time. */
  int growthExpected() {
    return sender.isUnanswered() ? 0 : growthInFlight();
  }

  /** Growth that failed, and may have taken effect all the same. */
  int growthInDoubt() {
    return Math.max(0, doubtedTarget - contents.target());
  }

  /** Picks up finished calls and starts a read if one is due. */
  void observe(Pass pass) {
    pass.consult(problems);
    queue.settleDoubts(pass);
    Intent sent = sender.intent();
    sender
        .collect(pass, reader::markOutdated)
        .ifPresent(outcome -> book(requireNonNull(sent), outcome, pass));
    // A change that waited for this reading goes before the next, or slow reads would starve it.
    if (collectRefresh(pass) && contents.isListed() && hasChangeToSend(pass)) {
      pass.wakeAt(pass.now());
    } else if (!sender.isCalling()) {
      reader.startIfDue(handle, isChanging(), blockers.isHeld(), pass);
      collectRefresh(pass);
      if (isChanging()) {
        reader.expectChange(pass);
      }
    }
  }

  /** Drops what may no longer be sent, and says whether the group is free and freshly read. */
  boolean prepare(Pass pass) {
    if (queue.growth() > 0 && blockers.growthBlocked(pass).isPresent()) {
      queue.dropGrowth(pass.now());
    }
    if (queue.hasDeletions()) {
      blockers
          .shrinkHazard(pass.now())
          .ifPresent(
              hazard ->
                  queue.refuseDeletions(
                      hazard, blockers.shrinkHalt().isPresent(), sender.intent(), pass));
    }
    if (isFree() && !readForShrink && isAboutToShrink(pass)) {
      readForShrink = true;
      reader.markOutdated();
      observe(pass);
    }
    return isFree();
  }

  /** Sends the next change, if there is one. Call it only after {@link #prepare} has said yes. */
  void send(BooleanSupplier exceedsLimits, Pass pass) {
    readForShrink = false;
    if (sender.intent() == null) {
      takeNextIntent(pass);
    }
    if (sender.isDue(pass)) {
      objection(requireNonNull(sender.intent()), exceedsLimits, pass)
          .ifPresentOrElse(
              cause -> sender.abandon(new CloudError(CloudError.Kind.CONFLICT, cause), pass),
              () -> sender.send(handle, pass));
      observe(pass);
    }
  }

  private void book(Intent intent, ChangeSender.Outcome outcome, Pass pass) {
    if (sender.isInDoubt() && intent instanceof Intent.Deleting deleting) {
      queue.doubt(deleting, pass.now());
    }
    problems.book(outcome, pass.now());
    queue.book(outcome, pass, failure -> setbacks.accept(failure, pass));
    reader.markOutdated();
    if (outcome instanceof ChangeSender.Failed failed) {
      reader.recheckIntent();
      if (failed.inDoubt() && intent instanceof Intent.Resizing resizing && resizing.grows()) {
        doubtedTarget = resizing.request().to();
        doubtedUntil = pass.now().plus(GROWTH_LANDS_WITHIN);
      }
    }
    censusOutdated |= contents.update(reader.state());
    // The next change may be waiting for this one.
    pass.wakeAt(pass.now());
  }

  private boolean collectRefresh(Pass pass) {
    boolean collected = reader.collect(pass);
    censusOutdated |= collected && contents.update(reader.state());
    if (collected
        && doubtedTarget > 0
        && reader.doubt(pass.now()).isEmpty()
        && (contents.target() >= doubtedTarget || !doubtedUntil.isAfter(pass.now()))) {
      // The cache may still be laying an earlier change of ours over the reading.
      int read = blockers.state().targetSize();
      doubtedTarget = read > contents.target() ? read : 0;
    }
    return collected;
  }

  private boolean isFree() {
    return !sender.isCalling() && reader.isUpToDate();
  }

  private boolean isChanging() {
    return contents.isDeleting()
        || growthInDoubt() > 0
        || !upcomingNodes.isEmpty()
        || (contents.isListed() && blockers.state().growthPause().isPresent());
  }

  private boolean hasChangeToSend(Pass pass) {
    return (queue.growth() > 0 && growthInDoubt() == 0)
        || reader.leftBehind() != null
        || sender.isDue(pass)
        || isAboutToShrink(pass);
  }

  private boolean isAboutToShrink(Pass pass) {
    Intent intent = sender.intent();
    if (intent != null) {
      return !intent.grows() && sender.isDue(pass);
    }
    return (queue.hasDeletions() || queue.hasCleanUp(blockers.state(), pass))
        && blockers.shrinkHazard(pass.now()).isEmpty();
  }

  private void takeNextIntent(Pass pass) {
    Optional<Intent> leftBehind = reader.takeLeftBehind();
    leftBehind
        // Growth under a new key would come on top of any that is still landing.
        .or(() -> growthInDoubt() > 0 ? Optional.empty() : queue.nextGrowth(blockers.state(), pass))
        .or(
            () ->
                blockers.shrinkHazard(pass.now()).isPresent()
                    ? Optional.empty()
                    : queue.nextShrink(blockers.state(), pass))
        .ifPresent(intent -> sender.begin(intent, /* resumed= */ leftBehind.isPresent()));
  }

  private Optional<String> objection(Intent intent, BooleanSupplier exceedsLimits, Pass pass) {
    GroupState state = blockers.state();
    boolean adds = growthInFlight() > 0;
    return blockers
        .objection(intent, pass.now())
        .or(() -> adds ? state.growthPause() : Optional.empty())
        .or(() -> queue.objection(intent, state))
        .or(
            () ->
                adds && exceedsLimits.getAsBoolean()
                    ? Optional.of("the cluster would exceed its limits")
                    : Optional.empty());
  }
}
