package io.nodekeel.engine.internal.group;

import com.google.common.collect.Comparators;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.InstanceCache;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.internal.config.EngineSettings;
import io.nodekeel.engine.internal.group.change.Intent;
import io.nodekeel.engine.internal.group.change.IntentStore;
import io.nodekeel.engine.internal.group.change.UnconfirmedDeletions;
import io.nodekeel.engine.internal.runtime.Call;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.runtime.Problems;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Refreshes one group's state from the provider, and knows when it is too stale to act on. */
final class GroupReader {
  /** One failed read must not send the demand to a more expensive group. */
  private static final int FAILURES_THAT_STOP_GROWTH = 2;

  private static final Problems.Topic UNREADABLE =
      new Problems.Topic(Reason.Code.GROUP_UNAVAILABLE, "Group", "cannot be read");
  private static final Problems.Topic INTENT_UNREADABLE =
      new Problems.Topic(
          Reason.Code.CLUSTER_ERROR,
          "Group",
          "cannot be scaled while the state store cannot be read");

  private record Failure(CloudError error, String cause, boolean ofStore) {
    static Failure of(Call<?> call, boolean ofStore) {
      return new Failure(call.error(), call.cause(), ofStore);
    }
  }

  private record Refreshed(GroupState state, IntentStore.Leftovers leftovers) {}

  private record Attempt(Call<Refreshed> call, InstanceCache.Listing listing, Instant startedAt) {}

  private final String groupId;
  private final GroupEnvironment environment;
  private final IntentStore intents;
  private final UnconfirmedDeletions unconfirmedDeletions;
  private final Duration quietInterval;
  private final Duration busyInterval;
  private final Duration staleAfter;
  private @Nullable Attempt attempt;
  private @Nullable GroupState state;
  private @Nullable Failure failure;
  private @Nullable Intent orphanedIntent;
  private Instant observedAt = Instant.MIN;
  private Instant nextQuietRead = Instant.MIN;
  private Instant nextBusyRead = Instant.MIN;
  private int failures;
  private boolean outdated = true;

  /** Whether the last state was already stale when it arrived, so that the next may be too. */
  private boolean answersAreStale;

  private boolean intentUnread = true;

  /** Whether the latest read has yet to get past the state store. */
  private volatile boolean atStore;

  GroupReader(
      String groupId,
      GroupEnvironment environment,
      IntentStore intents,
      UnconfirmedDeletions unconfirmedDeletions) {
    this.groupId = groupId;
    this.environment = environment;
    this.intents = intents;
    this.unconfirmedDeletions = unconfirmedDeletions;
    quietInterval = environment.settings().get(EngineSettings.REFRESH_INTERVAL);
    busyInterval = environment.settings().get(EngineSettings.BUSY_REFRESH_INTERVAL);
    staleAfter = environment.settings().get(EngineSettings.STALE_AFTER);
  }

  /** The same object until a refresh reports something different. */
  @Nullable GroupState state() {
    return state;
  }

  /** Whether a read has begun and ended since {@link #markOutdated}. */
  boolean isUpToDate() {
    return !outdated && attempt == null;
  }

  void markOutdated() {
    outdated = true;
  }

  /** Makes the next read look for another process's intent again. */
  void recheckIntent() {
    intentUnread = true;
  }

  /** Another process's unfinished intent, which has yet to be taken over. */
  @Nullable Intent orphanedIntent() {
    return orphanedIntent;
  }

  Optional<Intent> takeOrphanedIntent() {
    Optional<Intent> intent = Optional.ofNullable(orphanedIntent);
    orphanedIntent = null;
    return intent;
  }

  /** Whether a read is under way that should give a usable state where there is none. */
  boolean isAwaited(Instant now) {
    return attempt != null && failures == 0 && isStale(now);
  }

  void startIfDue(NodeGroup group, boolean busy, boolean held, Pass pass) {
    Instant due =
        busy || failures > 0 ? Comparators.min(nextBusyRead, nextQuietRead) : nextQuietRead;
    boolean clockWentBack = due.isAfter(pass.now().plus(quietInterval));
    if (attempt != null || !(outdated || clockWentBack || pass.isDue(due))) {
      return;
    }
    outdated = false;
    nextQuietRead = pass.nextOnGrid(quietInterval);
    nextBusyRead = pass.nextOnGrid(busyInterval);
    boolean withIntent = intentUnread;
    atStore = false;
    boolean advance = pass.mayAct();
    Instant now = pass.now();
    List<Instance> checked = state == null ? List.of() : state.instances();
    InstanceCache.Listing listing = environment.cache().startListing();
    Call<Refreshed> call =
        environment
            .calls()
            .start(
                now,
                () -> "reading group " + groupId,
                () -> {
                  atStore = withIntent;
                  // Read the intent first, so that the listing shows the effect of one that has
                  // just ended.
                  IntentStore.Leftovers unfinished =
                      withIntent ? intents.leftovers(now) : IntentStore.Leftovers.NONE;
                  if (advance && !withIntent) {
                    intents.removeExpired(now);
                  }
                  atStore = false;
                  if (advance && held) {
                    group.advanceWithoutShrinking();
                  } else if (advance) {
                    group.advance();
                  }
                  GroupState latest = ProviderAnswers.read(group, groupId);
                  if (!latest.instances().equals(checked)) {
                    ProviderAnswers.checkDistinct(latest.instances());
                  }
                  return new Refreshed(latest, unfinished);
                });
    attempt = new Attempt(call, listing, now);
  }

  /** Schedules a pass for the next refresh of a group that is changing. */
  void expectChange(Pass pass) {
    if (nextBusyRead.isAfter(pass.now())) {
      pass.wakeAt(nextBusyRead);
    }
  }

  /** Picks up a finished read, and says whether there was one. */
  boolean collect(Pass pass) {
    Attempt current = attempt;
    if (current == null || !current.call().poll(pass)) {
      return false;
    }
    attempt = null;
    Optional<Refreshed> refreshed = current.call().result();
    if (refreshed.isPresent()) {
      accept(refreshed.get(), current, pass.now());
    } else {
      Failure latest = Failure.of(current.call(), atStore);
      failure = latest;
      expectChange(pass);
      if (failures++ == 0) {
        pass.announce(Decision.Kind.FAILURE, groupId, 0, unreadable(latest));
      }
    }
    return true;
  }

  /** Why the last state is not reliable enough to delete anything. */
  Optional<Reason> scaleDownBlocker(Instant now) {
    Optional<Failure> failed = failure();
    if (failed.isPresent()) {
      return failed.map(this::unreadable);
    }
    if (state == null) {
      return Optional.of(
          Reason.of(Reason.Code.GROUP_UNAVAILABLE, "Group " + groupId + " has not answered yet."));
    }
    return isStale(now)
        ? Optional.of(
            Reason.of(
                Reason.Code.GROUP_UNAVAILABLE,
                "What is known of group "
                    + groupId
                    + " is older than cloud.stale-after; check the provider."))
        : Optional.empty();
  }

  /**
   * As {@link #scaleDownBlocker}, but tolerates one failed refresh while the state is not stale.
   */
  Optional<Reason> scaleUpBlocker(Instant now) {
    boolean isolatedFailure = failures > 0 && failures < FAILURES_THAT_STOP_GROWTH && !isStale(now);
    return isolatedFailure ? Optional.empty() : scaleDownBlocker(now);
  }

  void report(Problems problems, Pass pass) {
    Optional<Failure> failed = failure();
    if (failed.isPresent()) {
      problems.add(
          failed.get().ofStore() ? INTENT_UNREADABLE : UNREADABLE, groupId, failed.get().cause());
    } else if (state != null && isStale(pass.now()) && (answersAreStale || attempt == null)) {
      problems.add(UNREADABLE, groupId, "what the provider says is older than cloud.stale-after");
    }
  }

  private Optional<Failure> failure() {
    return attempt != null && attempt.call().hasTimedOut()
        ? Optional.of(Failure.of(attempt.call(), atStore))
        : Optional.ofNullable(failure);
  }

  private void accept(Refreshed refreshed, Attempt finished, Instant now) {
    GroupState latest = refreshed.state();
    finished.listing().put(groupId, latest.targetSize(), latest.instances()).commit();
    if (state == null || !state.saysTheSameAs(latest)) {
      state = latest;
    }
    observedAt =
        Comparators.min(latest.observedAt().orElse(finished.startedAt()), finished.startedAt());
    orphanedIntent = refreshed.leftovers().intent().orElse(orphanedIntent);
    unconfirmedDeletions.inherit(refreshed.leftovers().unconfirmed(), now);
    intentUnread = false;
    answersAreStale = isStale(finished.startedAt());
    failure = null;
    failures = 0;
  }

  private boolean isStale(Instant now) {
    return observedAt.plus(staleAfter).isBefore(now);
  }

  private Reason unreadable(Failure failed) {
    return failed.ofStore()
        ? Reason.of(
            Reason.Code.CLUSTER_ERROR,
            "Group "
                + groupId
                + " is left alone until the state store can be read ("
                + failed.cause()
                + ").")
        : Reason.of(
            Reason.Code.GROUP_UNAVAILABLE,
            "Group " + groupId + " is left alone until it can be read (" + failed.error() + ").");
  }
}
