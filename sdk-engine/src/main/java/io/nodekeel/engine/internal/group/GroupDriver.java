package io.nodekeel.engine.internal.group;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.engine.internal.group.change.ChangeQueue;
import io.nodekeel.engine.internal.group.change.ChangeSender;
import io.nodekeel.engine.internal.group.change.Intent;
import io.nodekeel.engine.internal.group.change.UnconfirmedDeletions;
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

/** Alternates between refreshing and changing one group, with at most one call in flight. */
final class GroupDriver {
  /** How long an unanswered scale-up may still take effect after its last attempt. */
  private static final Duration UNCONFIRMED_GROWTH_TTL = Duration.ofMinutes(1);

  private final GroupReader reader;
  private final ChangeSender sender;
  private final ChangeQueue queue;
  private final UnconfirmedDeletions unconfirmedDeletions;
  private final CachedInstances cached;
  private final GroupBlockers blockers;
  private final UpcomingNodes upcomingNodes;
  private final BiConsumer<ScaleUpFailure, Pass> onFailure;
  private final GroupProblems problems;
  private final Duration settleTime;
  private NodeGroup handle;
  private boolean upcomingNodesOutdated;

  /** Whether the group has been refreshed for the next scale-down request. */
  private boolean readForShrink;

  /**
   * The target size that an unanswered scale-up may have set. It counts until a refresh shows it,
   * or until {@link #unconfirmedUntil}.
   */
  private int unconfirmedTarget;

  private Instant unconfirmedUntil = Instant.MIN;

  /** Whether this process has evicted a pod from one of the group's nodes. */
  private boolean hasEvicted;

  /** Whether the intent under way deletes nodes that may have been drained again since. */
  private boolean predatesDrain;

  GroupDriver(
      NodeGroup handle,
      GroupReader reader,
      ChangeSender sender,
      ChangeQueue queue,
      UnconfirmedDeletions unconfirmedDeletions,
      CachedInstances cached,
      GroupBlockers blockers,
      UpcomingNodes upcomingNodes,
      Duration settleTime,
      BiConsumer<ScaleUpFailure, Pass> onFailure) {
    this.settleTime = settleTime;
    this.handle = handle;
    this.reader = reader;
    this.sender = sender;
    this.queue = queue;
    this.unconfirmedDeletions = unconfirmedDeletions;
    this.cached = cached;
    this.blockers = blockers;
    this.upcomingNodes = upcomingNodes;
    this.onFailure = onFailure;
    problems = new GroupProblems(blockers, reader, sender, cached);
  }

  void replaceHandle(NodeGroup latest) {
    handle = latest;
  }

  void invalidateUpcomingNodes() {
    upcomingNodesOutdated = true;
  }

  /** Whether the instances or their nodes have changed since this was last asked. */
  boolean takeUpcomingNodesOutdated() {
    boolean outdated = upcomingNodesOutdated;
    upcomingNodesOutdated = false;
    return outdated;
  }

  /** The change that is under way, or that a predecessor left unfinished. */
  @Nullable Intent intent() {
    return sender.intent() != null ? sender.intent() : reader.orphanedIntent();
  }

  void noteEviction() {
    hasEvicted = true;
  }

  /** Holds back the change that is under way, if it deletes this instance. */
  void postponeDeletionOf(String providerId, Instant until) {
    if (sender.intent() instanceof Intent.Deleting deleting
        && deleting.request().providerIds().contains(providerId)) {
      sender.postpone(until);
    }
  }

  /** Growth that has been or is about to be sent, and that the target does not show yet. */
  int growthInFlight() {
    return growthInFlight(intent());
  }

  private int growthInFlight(@Nullable Intent intent) {
    return intent instanceof Intent.Resizing resizing
            && resizing.request().from() == cached.target()
        ? Math.max(0, resizing.added())
        : 0;
  }

  /** As {@link #growthInFlight}, but 0 once the call has timed out without an answer. */
  int growthExpected() {
    return sender.isUnanswered() ? 0 : growthInFlight();
  }

  /** Nodes of a failed scale-up request that the cloud may have accepted anyway. */
  int unconfirmedGrowth() {
    return Math.max(0, unconfirmedTarget - cached.target());
  }

  /** Picks up finished calls and starts a read if one is due. */
  void observe(Pass pass) {
    pass.addProblemSource(problems);
    unconfirmedDeletions.expire(pass);
    Intent sent = sender.intent();
    sender
        .collect(pass, reader::markOutdated)
        .ifPresent(outcome -> recordOutcome(requireNonNull(sent), outcome, pass));
    // Send a waiting change before starting the next refresh, or slow refreshes would starve it.
    if (collectRefresh(pass) && cached.isListed() && hasChangeToSend(pass)) {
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
          .scaleDownBlocker(pass.now())
          .ifPresent(
              blocker ->
                  queue.refuseDeletions(
                      blocker,
                      blockers.clusterScaleDownBlocker().isPresent(),
                      sender.intent(),
                      pass));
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

  private void recordOutcome(Intent intent, ChangeSender.Outcome outcome, Pass pass) {
    if (sender.isUnconfirmed() && intent instanceof Intent.Deleting deleting) {
      unconfirmedDeletions.add(deleting.request().providerIds(), pass.now());
    }
    // The cloud accepts a repeated key without acting, though someone may have undone the growth.
    if (sender.isUnconfirmed()
        && outcome instanceof ChangeSender.Accepted
        && growthInFlight(intent) > 0
        && blockers.state().minSize() > 0) {
      queue.awaitTrueTarget(pass.now());
    }
    problems.recordOutcome(outcome, pass.now());
    queue.recordOutcome(outcome, pass, failure -> onFailure.accept(failure, pass));
    reader.markOutdated();
    if (outcome instanceof ChangeSender.Failed failed) {
      reader.recheckIntent();
      if (failed.unconfirmed() && intent instanceof Intent.Resizing resizing && resizing.grows()) {
        unconfirmedTarget = resizing.request().to();
        unconfirmedUntil = pass.now().plus(UNCONFIRMED_GROWTH_TTL);
      }
    }
    upcomingNodesOutdated |= cached.update(reader.state());
    // The next change may be waiting for this one.
    pass.wakeAt(pass.now());
  }

  private boolean collectRefresh(Pass pass) {
    boolean collected = reader.collect(pass);
    upcomingNodesOutdated |= collected && cached.update(reader.state());
    if (collected) {
      queue.checkDeleted(pass.now());
    }
    if (collected
        && unconfirmedTarget > 0
        && reader.scaleDownBlocker(pass.now()).isEmpty()
        && (cached.target() >= unconfirmedTarget || !unconfirmedUntil.isAfter(pass.now()))) {
      // The cache may still override the refreshed target with that of an earlier change.
      int read = blockers.state().targetSize();
      unconfirmedTarget = read > cached.target() ? read : 0;
    }
    return collected;
  }

  private boolean isFree() {
    return !sender.isCalling() && reader.isUpToDate();
  }

  private boolean isChanging() {
    return cached.isDeleting()
        || unconfirmedGrowth() > 0
        || !upcomingNodes.isEmpty()
        || (cached.isListed() && blockers.state().growthPause().isPresent());
  }

  private boolean hasChangeToSend(Pass pass) {
    return (queue.growth() > 0 && unconfirmedGrowth() == 0)
        || reader.orphanedIntent() != null
        || sender.isDue(pass)
        || isAboutToShrink(pass);
  }

  private boolean isAboutToShrink(Pass pass) {
    Intent intent = sender.intent();
    if (intent != null) {
      return !intent.grows() && sender.isDue(pass);
    }
    return queue.hasShrink(blockers.state(), pass)
        && blockers.scaleDownBlocker(pass.now()).isEmpty();
  }

  private void takeNextIntent(Pass pass) {
    Optional<Intent> orphanedIntent = reader.takeOrphanedIntent();
    orphanedIntent
        // Wait for unconfirmed growth: a request with a new key would add to it.
        .or(
            () ->
                unconfirmedGrowth() > 0
                    ? Optional.empty()
                    : queue.nextGrowth(blockers.state(), pass))
        .or(
            () ->
                blockers.scaleDownBlocker(pass.now()).isPresent()
                    ? Optional.empty()
                    : queue.nextShrink(blockers.state(), pass))
        .ifPresent(
            intent -> {
              queue.begin(intent, blockers.state());
              sender.begin(intent, /* resumed= */ orphanedIntent.isPresent());
              boolean inheritsDeletion =
                  orphanedIntent.isPresent() && intent instanceof Intent.Deleting;
              predatesDrain = inheritsDeletion && hasEvicted;
              if (inheritsDeletion) {
                // Its nodes may have been tainted again only a moment ago.
                sender.postpone(pass.now().plus(settleTime));
              }
            });
  }

  private Optional<String> objection(Intent intent, BooleanSupplier exceedsLimits, Pass pass) {
    GroupState state = blockers.state();
    boolean adds = growthInFlight() > 0;
    return blockers
        .objection(intent, pass.now())
        .or(() -> adds ? state.growthPause() : Optional.empty())
        .or(
            () ->
                predatesDrain
                    ? Optional.of(
                        "an earlier request may predate a drain whose volumes have yet to detach")
                    : Optional.empty())
        .or(() -> queue.objection(intent, state, pass.now()))
        .or(
            () ->
                adds && exceedsLimits.getAsBoolean()
                    ? Optional.of("the cluster would exceed its limits")
                    : Optional.empty());
  }
}
