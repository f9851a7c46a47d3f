package io.nodekeel.engine.internal.group.change;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.InstanceCache;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.internal.group.growth.ScaleUpFailure;
import io.nodekeel.engine.internal.group.growth.UpcomingNodes;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What is to be changed in one group. It makes the next intent from the group's latest state,
 * checks each against the group's bounds before every attempt, and records the outcomes.
 */
public final class ChangeQueue {
  /** Bounds the nodes that {@link PreDeletionCheck} has to read before one call. */
  private static final int MOST_DELETIONS_PER_CALL = 50;

  private static final Duration PAUSE_AFTER_CONFLICT = Duration.ofSeconds(5);
  private static final Duration PAUSE_AFTER_FAILED_SHRINK = Duration.ofSeconds(30);
  private static final Duration LONGEST_WAIT_TO_DELETE = Duration.ofMinutes(10);
  private static final int CONFLICTS_BEFORE_BACKOFF = 10;

  private final String groupId;
  private final InstanceCache cache;

  /** By how many nodes a replacement may take the group below its minimum. */
  private final IntSupplier shortfall;

  private final UpcomingNodes upcomingNodes;
  private final Map<String, DeletionTicket> deletions = new LinkedHashMap<>();

  private final UnconfirmedDeletions unconfirmedDeletions;

  /** The instances whose deletion the cloud has accepted, until no listing has them. */
  private final Set<String> deleted = new LinkedHashSet<>();

  private int growth;
  private int plannedFrom;
  private boolean atomic;
  private int conflicts;
  private Instant growthNotBefore = Instant.MIN;
  private Instant cleanUpNotBefore = Instant.MIN;
  private Instant lastGrowthLost = Instant.MIN;

  /** Whether the change under way may cancel more of an all-or-nothing request than it names. */
  private boolean mayCancelMore;

  private Instant shrinkNotBefore = Instant.MIN;

  public ChangeQueue(
      String groupId,
      InstanceCache cache,
      UpcomingNodes upcomingNodes,
      UnconfirmedDeletions unconfirmedDeletions,
      IntSupplier shortfall) {
    this.shortfall = shortfall;
    this.unconfirmedDeletions = unconfirmedDeletions;
    this.groupId = groupId;
    this.cache = cache;
    this.upcomingNodes = upcomingNodes;
  }

  /** Queues growth that was planned on top of {@code seenTarget}. */
  public void addGrowth(int count, boolean allOrNothing, int seenTarget) {
    plannedFrom = growth == 0 ? seenTarget : Math.min(plannedFrom, seenTarget);
    growth += count;
    atomic |= allOrNothing;
  }

  public int growth() {
    return growth;
  }

  /** Drops growth that has not been sent, so that the policy can place it elsewhere. */
  public void dropGrowth(Instant now) {
    growth = 0;
    atomic = false;
    noteGrowthLost(now);
  }

  public void noteGrowthLost(Instant now) {
    lastGrowthLost = now;
  }

  /** When growth was last dropped or refused. */
  public Instant lastGrowthLost() {
    return lastGrowthLost;
  }

  public DeletionTicket addDeletion(String providerId, DeletionTicket.Waiver waiver, Instant now) {
    return deletions.computeIfAbsent(providerId, id -> new DeletionTicket(now, waiver));
  }

  /**
   * Call it after each reading. One that has a deleted instance back may be stale, so that instance
   * does not count toward the minimum for a while.
   */
  public void checkDeleted(Instant now) {
    List<String> back = deleted.stream().filter(this::isLive).toList();
    deleted.removeIf(providerId -> back.contains(providerId) || cache.find(providerId).isEmpty());
    if (!back.isEmpty()) {
      unconfirmedDeletions.add(back, now);
    }
  }

  public boolean hasDeletions() {
    return !deletions.isEmpty();
  }

  /** Whether there is a deletion or a clean-up that may be sent now. */
  public boolean hasShrink(GroupState state, Pass pass) {
    return (hasDeletions() || hasCleanUp(state, pass)) && !awaitsTrueTarget(pass);
  }

  /** Notes the change that is about to be sent, whether it is ours or a predecessor's. */
  public void begin(Intent intent, GroupState state) {
    int givenBack =
        intent instanceof Intent.Deleting deleting
            ? (int)
                deleting.request().providerIds().stream().filter(upcomingNodes::contains).count()
            : -((Intent.Resizing) intent).added();
    mayCancelMore =
        state.has(GroupState.Trait.ATOMIC_GROWTH)
            && state.minSize() > 0
            && givenBack > 0
            && givenBack < upcomingNodes.size();
  }

  /**
   * Stops shrinking for a while after a change that may have left another target than we expected,
   * as when giving back part of an all-or-nothing request cancels all of it. The caches hide that
   * behind the expected target, which must not be counted toward the minimum.
   */
  public void awaitTrueTarget(Instant now) {
    shrinkNotBefore = now.plus(UnconfirmedDeletions.LANDS_WITHIN);
  }

  private boolean awaitsTrueTarget(Pass pass) {
    if (shrinkNotBefore.isAfter(pass.now().plus(UnconfirmedDeletions.LANDS_WITHIN))) {
      // The clock has been set back.
      shrinkNotBefore = pass.now().plus(UnconfirmedDeletions.LANDS_WITHIN);
    }
    return !pass.isDue(shrinkNotBefore);
  }

  /**
   * Fails unsent deletions, {@code atOnce} or when they have waited too long for the blocker to
   * clear.
   */
  public void refuseDeletions(
      Reason blocker, boolean atOnce, @Nullable Intent inFlight, Pass pass) {
    Set<String> sent =
        inFlight instanceof Intent.Deleting deleting ? deleting.request().providerIds() : Set.of();
    ImmutableMap.copyOf(deletions)
        .forEach(
            (providerId, ticket) -> {
              if (!sent.contains(providerId)
                  && (atOnce || pass.isDue(ticket.issuedAt().plus(LONGEST_WAIT_TO_DELETE)))) {
                pass.wakeAt(pass.now());
                ticket(providerId).fail(blocker, false);
              }
            });
  }

  public void failAllDeletions(Reason reason, boolean unconfirmed) {
    deletions.values().forEach(ticket -> ticket.fail(reason, unconfirmed));
    deletions.clear();
  }

  public Optional<Intent> nextGrowth(GroupState state, Pass pass) {
    // Someone else has bought nodes that the plan did not know of.
    if (growth > 0 && target() > plannedFrom) {
      dropGrowth(pass.now());
    }
    if (growth == 0 || !pass.isDue(growthNotBefore)) {
      return Optional.empty();
    }
    Resize request = Resize.of(target(), target() + growth, newKey());
    Intent intent =
        new Intent.Resizing(
            atomic && state.has(GroupState.Trait.ATOMIC_GROWTH) ? request.atomically() : request,
            pass.now());
    growth = 0;
    atomic = false;
    return Optional.of(intent);
  }

  /** Whether there is abandoned growth that may be given back now. */
  private boolean hasCleanUp(GroupState state, Pass pass) {
    return !upcomingNodes.isEmpty()
        && !(upcomingNodes.abandonedOrders().isEmpty()
            && upcomingNodes.abandonedInstances().isEmpty())
        && aboveMinimum(state, pass.now())
                + (upcomingNodes.abandonedInstances().isEmpty() ? 0 : shortfall.getAsInt())
            > 0
        && pass.isDue(cleanUpNotBefore);
  }

  /**
   * Gives back abandoned growth before deleting nodes. Otherwise a group near its minimum could
   * lose a working node and keep a failed one.
   */
  public Optional<Intent> nextShrink(GroupState state, Pass pass) {
    if (!hasShrink(state, pass)) {
      return Optional.empty();
    }
    int aboveMinimum = aboveMinimum(state, pass.now());
    if (hasCleanUp(state, pass)) {
      List<Reason> orders = upcomingNodes.abandonedOrders();
      if (!orders.isEmpty() && aboveMinimum > 0) {
        int count = Math.min(orders.size(), aboveMinimum);
        pass.announce(Decision.Kind.WITHDRAW, groupId, count, orders.get(0));
        return Optional.of(
            new Intent.Resizing(Resize.of(target(), target() - count, newKey()), pass.now()));
      }
      Map<String, Reason> instances = upcomingNodes.abandonedInstances();
      List<String> named =
          instances.keySet().stream()
              .limit(Math.min(aboveMinimum + shortfall.getAsInt(), MOST_DELETIONS_PER_CALL))
              .toList();
      pass.announce(
          Decision.Kind.WITHDRAW, groupId, named.size(), instances.values().iterator().next());
      return Optional.of(new Intent.Deleting(deletion(named, aboveMinimum), pass.now()));
    }
    List<String> named = new ArrayList<>();
    for (String providerId : List.copyOf(deletions.keySet())) {
      if (!isLive(providerId)) {
        ticket(providerId).accept();
      } else if (named.size() >= aboveMinimum + waiver(providerId).belowMinimum()) {
        ticket(providerId)
            .fail(
                Reason.of(Reason.Code.GROUP_MINIMUM, "Group " + groupId + " is at its minimum."),
                false);
      } else if (named.size() < MOST_DELETIONS_PER_CALL) {
        named.add(providerId);
      }
    }
    if (named.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new Intent.Deleting(
            deletion(named, aboveMinimum),
            pass.now(),
            named.stream()
                .filter(providerId -> waiver(providerId).withPods())
                .collect(toImmutableSet())));
  }

  private static Deletion deletion(List<String> named, int aboveMinimum) {
    Deletion request = Deletion.of(named, newKey());
    return named.size() > aboveMinimum ? request.belowMinimum() : request;
  }

  private DeletionTicket.Waiver waiver(String providerId) {
    DeletionTicket ticket = deletions.get(providerId);
    if (ticket != null) {
      return ticket.waiver();
    }
    return upcomingNodes.abandonedInstances().containsKey(providerId)
        ? new DeletionTicket.Waiver(shortfall.getAsInt(), /* withPods= */ false)
        : DeletionTicket.Waiver.NONE;
  }

  /**
   * Why the intent would take the group, as last read, outside its bounds, or why a withdrawal
   * would now delete an instance.
   */
  public Optional<String> objection(Intent intent, GroupState state, Instant now) {
    if (intent instanceof Intent.Deleting deleting) {
      long live = deleting.request().providerIds().stream().filter(this::isLive).count();
      int waived =
          !deleting.request().mayGoBelowMinimum()
              ? 0
              : deleting.request().providerIds().stream()
                  .mapToInt(providerId -> waiver(providerId).belowMinimum())
                  .max()
                  .orElse(0);
      return live > 0 && live > aboveMinimum(state, deleting.request().providerIds(), now) + waived
          ? Optional.of("the group would fall below its minimum")
          : Optional.empty();
    }
    Resize request = ((Intent.Resizing) intent).request();
    // The cloud would accept the repeated key without acting, and we would record a target that the
    // group does not have.
    if (target() < Math.min(request.from(), request.to())) {
      return Optional.of("the group has shrunk since the request was made");
    }
    if (intent.grows()) {
      return request.to() > state.maxSize()
          ? Optional.of("the group would exceed its maximum")
          : Optional.empty();
    }
    boolean costsAnInstance =
        request.to()
            < instances().stream()
                .filter(instance -> instance.state() != Instance.State.DELETING)
                .count();
    return request.to() < state.minSize() || costsAnInstance
        ? Optional.of("the group has changed since the withdrawal was planned")
        : Optional.empty();
  }

  public void recordOutcome(
      ChangeSender.Outcome outcome, Pass pass, Consumer<ScaleUpFailure> onFailure) {
    if (mayCancelMore) {
      awaitTrueTarget(pass.now());
    }
    if (outcome instanceof ChangeSender.Accepted accepted) {
      recordAccepted(accepted, pass);
    } else if (outcome instanceof ChangeSender.Skipped spared) {
      spared
          .instances()
          .forEach(
              (providerId, reason) -> {
                ticket(providerId).fail(reason, false);
                upcomingNodes.expectAgain(providerId, pass.now());
              });
    } else if (outcome instanceof ChangeSender.Failed failed) {
      recordFailed(failed, pass, onFailure);
    }
  }

  private void recordAccepted(ChangeSender.Accepted accepted, Pass pass) {
    if (accepted.intent() instanceof Intent.Resizing resizing) {
      conflicts = 0;
      // A repeated request that had already taken effect adds no orders: they are counted already.
      // Nor does growth lower a target that someone else has raised further.
      int reached =
          resizing.grows() ? Math.max(resizing.request().to(), target()) : resizing.request().to();
      int added = reached - target();
      cache.recordTarget(groupId, reached);
      upcomingNodes.ordered(
          Math.max(0, added), resizing.grows() ? resizing.createdAt() : Instant.MIN);
      upcomingNodes.withdrawn(-added);
    } else if (accepted.intent() instanceof Intent.Deleting deleting) {
      Set<String> going =
          Sets.difference(deleting.request().providerIds(), accepted.refused().keySet());
      cache.recordDeleted(groupId, going);
      deleted.addAll(going);
      going.forEach(providerId -> ticket(providerId).accept());
      accepted
          .refused()
          .forEach(
              (providerId, error) ->
                  failShrink(
                      Set.of(providerId),
                      notShrunk(Reason.Code.CLOUD_ERROR, error.toString()),
                      error.kind() == CloudError.Kind.TRANSIENT,
                      pass));
    }
  }

  private void recordFailed(
      ChangeSender.Failed failed, Pass pass, Consumer<ScaleUpFailure> onFailure) {
    Reason notShrunk = notShrunk(failed.origin().code(), failed.cause());
    if (failed.origin() == ChangeSender.Origin.STORE) {
      recordStoreFailure(failed, pass);
    } else if (failed.intent() instanceof Intent.Deleting deleting) {
      failShrink(deleting.request().providerIds(), notShrunk, failed.unconfirmed(), pass);
    } else if (!failed.intent().grows()) {
      failShrink(Set.of(), notShrunk, false, pass);
    } else if (failed.error().kind() == CloudError.Kind.CONFLICT
        && ++conflicts < CONFLICTS_BEFORE_BACKOFF) {
      dropGrowth(pass.now());
      growthNotBefore = pass.now().plus(PAUSE_AFTER_CONFLICT);
      pass.announceFailure(
          groupId,
          Reason.Code.CLOUD_ERROR,
          "Growth is planned again from a new reading (" + failed.error() + ").");
    } else {
      conflicts = 0;
      onFailure.accept(ScaleUpFailure.of(failed.error()));
    }
  }

  /** The group is not to blame, so it is not backed off, and its deletions wait for the store. */
  private void recordStoreFailure(ChangeSender.Failed failed, Pass pass) {
    Reason reason =
        StoreProbe.unwritable("Group " + groupId + " cannot be changed", failed.cause());
    if (failed.unconfirmed() && failed.intent() instanceof Intent.Deleting deleting) {
      failShrink(deleting.request().providerIds(), reason, true, pass);
      return;
    }
    if (failed.intent().grows()) {
      dropGrowth(pass.now());
    }
    pass.announce(Decision.Kind.FAILURE, groupId, 0, reason);
  }

  private Reason notShrunk(Reason.Code code, String cause) {
    return Reason.of(code, "Group " + groupId + " could not be shrunk (" + cause + ").");
  }

  private void failShrink(Set<String> providerIds, Reason reason, boolean unconfirmed, Pass pass) {
    if (unconfirmed) {
      unconfirmedDeletions.add(providerIds, pass.now());
    }

    providerIds.forEach(providerId -> ticket(providerId).fail(reason, unconfirmed));
    cleanUpNotBefore = pass.now().plus(PAUSE_AFTER_FAILED_SHRINK);
    pass.announce(Decision.Kind.FAILURE, groupId, providerIds.size(), reason);
  }

  /** Takes the instance's ticket out of the queue; a blank one if nobody waits for the outcome. */
  private DeletionTicket ticket(String providerId) {
    return requireNonNullElse(
        deletions.remove(providerId), new DeletionTicket(Instant.MIN, DeletionTicket.Waiver.NONE));
  }

  private boolean isLive(String providerId) {
    return cache
        .find(providerId)
        .filter(
            member ->
                member.groupId().equals(groupId)
                    && member.instance().state() != Instance.State.DELETING)
        .isPresent();
  }

  /**
   * Uses the lower of the two target sizes: the cache misses a deletion whose reply was lost, and
   * the provider's state may lag.
   */
  private int aboveMinimum(GroupState state, Set<String> named, Instant now) {
    int above = Math.min(target(), state.targetSize()) - state.minSize();
    // An unconfirmed deletion may not show in either yet. A minimum of 0 cannot be undercut.
    return state.minSize() == 0 ? above : above - unconfirmedDeletions.countOtherThan(named, now);
  }

  private int aboveMinimum(GroupState state, Instant now) {
    return aboveMinimum(
        state, Sets.union(deletions.keySet(), upcomingNodes.abandonedInstances().keySet()), now);
  }

  private List<Instance> instances() {
    return cache.group(groupId).orElseThrow().instances();
  }

  private int target() {
    return cache.group(groupId).orElseThrow().targetSize();
  }

  private static String newKey() {
    return UUID.randomUUID().toString();
  }
}
