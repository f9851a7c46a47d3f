package io.nodekeel.engine.internal.group;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.policy.GroupOptions;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.InstanceCache;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.engine.internal.config.GroupSettings;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One node group in the engine's care. It has one call in flight at most, and waits for no other.
 */
public final class ManagedGroup {
  private final String id;
  private final GroupSettings options;
  private final InstanceCache cache;
  private final Set<String> changedInstances;
  private final Backoff backoff;
  private final Arrivals arrivals;
  private final GroupReader reader;
  private final ChangeSender sender;
  private final ChangeQueue queue;
  private final QuotaPools quotaPools;
  private NodeGroup handle;
  private InstanceCache.@Nullable Contents contents;
  private @Nullable NodeShape seenShape;
  private boolean deleting;
  private boolean censusOutdated;

  /** Whether the latest reading was taken for the shrinking that is next. */
  private boolean readForShrink;

  private long arrivedCount;

  /** Spreads a quota error to the groups that share the quota. */
  interface QuotaPools {
    void exhausted(String pool, Reason reason, Pass pass);
  }

  ManagedGroup(
      String id,
      NodeGroup handle,
      GroupSettings options,
      GroupHistory history,
      GroupEnvironment environment,
      QuotaPools quotaPools) {
    this.id = id;
    this.handle = handle;
    this.options = options;
    this.quotaPools = quotaPools;
    cache = environment.cache();
    changedInstances = environment.changedInstances();
    backoff = history.backoff();
    arrivals = history.arrivals();
    IntentStore intents = new IntentStore(environment.store(), id);
    reader = new GroupReader(id, environment, intents);
    sender = new ChangeSender(id, environment, intents);
    queue = new ChangeQueue(id, cache, arrivals);
  }

  public String id() {
    return id;
  }

  public GroupOptions options() {
    return options;
  }

  /** The GPUs that the provider promises on each node. */
  public int promisedGpus() {
    GroupState state = reader.state();
    return state == null || state.template().isEmpty() ? 0 : state.template().get().gpus();
  }

  public void grow(int count, boolean atomic) {
    queue.addGrowth(count, atomic);
  }

  public void withdraw(int count, Reason reason, Instant now) {
    arrivals.withdraw(count, !state().has(GroupState.Trait.BEST_EFFORT_WITHDRAWAL), reason);
    queue.noteGrowthLost(now);
  }

  /** Asks for an instance to be deleted, after a new reading and a last look at its node. */
  public DeletionTicket delete(String providerId) {
    return queue.addDeletion(providerId);
  }

  /** Notes that a node has become ready. Its shape stands in for a missing template. */
  public void nodeArrived(NodeShape shape) {
    arrivedCount++;
    if (state().template().isEmpty()) {
      seenShape =
          shape.toBuilder()
              .labels(Maps.filterKeys(shape.labels(), key -> !key.equals("kubernetes.io/hostname")))
              .build();
    }
  }

  public void nodeFailedToStart(String nodeName, Pass pass) {
    suffer(Setback.timeout("Node " + nodeName + " did not become ready with its GPUs"), pass);
  }

  /** How many nodes have become ready since the engine started. */
  public long arrivedCount() {
    return arrivedCount;
  }

  /** Whether any growth has failed or been given up since this time. */
  public boolean hasLostGrowthSince(Instant time) {
    return !queue.lastGrowthLost().isBefore(time);
  }

  /** The nodes that are on their way. */
  public int upcoming(Registrations nodes) {
    int unanswered = sender.isStuck() ? 0 : growthInFlight();
    return queue.growth()
        + unanswered
        + arrivals.expectedOrders()
        + arrivals.expectedInstances()
        + nodes.tally(id).starting();
  }

  /** Why nothing may be deleted now, whatever the user's settings. */
  public Optional<Reason> shrinkHazard(Instant now) {
    return reader
        .doubt(now)
        .or(this::stuck)
        .or(() -> state().shrinkPause().map(cause -> paused("shrink", cause)));
  }

  void outdateCensus() {
    censusOutdated = true;
  }

  boolean isRead() {
    return contents != null;
  }

  boolean isAwaited(Instant now) {
    return reader.isAwaited(now);
  }

  void replaceHandle(NodeGroup latest) {
    handle = latest;
  }

  Optional<String> quotaPool() {
    return Optional.ofNullable(reader.state()).flatMap(GroupState::quotaPool);
  }

  void backOff(Reason reason, Pass pass) {
    backoff.fail(reason, pass);
    queue.dropGrowth(pass.now());
  }

  /** Fails what waits on a group that is no longer managed. */
  void retire() {
    instancesOf(contents).forEach(instance -> changedInstances.add(instance.providerId()));
    queue.refuseDeletions(
        Reason.of(Reason.Code.NOT_MANAGED, "Group " + id + " is no longer managed."), null);
  }

  /**
   * Picks up finished calls and starts a read if one is due. Changes nothing outside the engine.
   */
  void observe(Pass pass) {
    sender
        .collect(pass, reader::markOutdated)
        .ifPresent(
            outcome -> {
              queue.book(outcome, pass, setback -> suffer(setback, pass));
              reader.markOutdated();
              if (outcome instanceof ChangeSender.Failed) {
                reader.recheckIntent();
              }
              noteContents(reader.state());
              // The next change may be waiting for this one.
              pass.wakeAt(pass.now());
            });
    collectReading(pass);
    if (!sender.isCalling()) {
      reader.startIfDue(handle, isChanging(), pass);
      collectReading(pass);
      if (isChanging()) {
        reader.expectChange(pass);
      }
    }
  }

  /** Works out which nodes are still to come, and gives up those that will not. */
  void takeCensus(Registrations nodes, Pass pass) {
    Consumer<Setback> setbacks = setback -> suffer(setback, pass);
    if (censusOutdated) {
      censusOutdated = false;
      arrivals.reconcile(requireNonNull(contents), nodes, pass.now(), setbacks);
      arrivals.noteFailure(state().growthFailure(), setbacks);
    }
    if (!arrivals.isEmpty()) {
      arrivals.expire(options.provisionTimeout(), pass, setbacks);
      reader.expectChange(pass);
    }
  }

  /** Sends the next change, if there is one and the group is free and freshly read. */
  void act(Pass pass) {
    if (queue.growth() > 0 && growthBlocked(pass).isPresent()) {
      queue.dropGrowth(pass.now());
    }
    if (queue.hasDeletions()) {
      shrinkHazard(pass.now()).ifPresent(hazard -> queue.refuseDeletions(hazard, sender.intent()));
    }
    if (isFree() && !readForShrink && isAboutToShrink(pass)) {
      readForShrink = true;
      reader.markOutdated();
      observe(pass);
    }
    if (!isFree()) {
      if (censusOutdated) {
        pass.wakeAt(pass.now());
      }
      return;
    }
    readForShrink = false;
    if (sender.intent() == null) {
      takeNextIntent(pass);
    }
    if (sender.isDue(pass)) {
      objection(requireNonNull(sender.intent()), pass)
          .ifPresentOrElse(
              cause -> sender.abandon(new CloudError(CloudError.Kind.CONFLICT, cause), pass),
              () -> sender.send(handle, pass));
      observe(pass);
    }
  }

  GroupView view(Registrations nodes, Pass pass) {
    GroupState state = state();
    Registrations.Tally tally = nodes.tally(id);
    int expectedOrders = arrivals.expectedOrders();
    int expectedInstances = arrivals.expectedInstances();
    Optional<Reason> shrinkBlocked =
        options.scaleDown()
            ? shrinkHazard(pass.now())
            : Optional.of(
                Reason.of(
                    Reason.Code.SCALE_DOWN_DISABLED,
                    "Group " + id + " has scale-down set to false."));
    return new GroupSnapshot(
        id,
        state,
        options,
        state.template().or(() -> Optional.ofNullable(seenShape)),
        requireNonNull(contents).targetSize() + growthInFlight() + queue.growth(),
        upcoming(nodes),
        expectedInstances
            + (state.has(GroupState.Trait.BEST_EFFORT_WITHDRAWAL) ? 0 : expectedOrders),
        arrivals.size() - expectedOrders - expectedInstances,
        tally.removing(),
        tally.draining(),
        growthBlocked(pass),
        shrinkBlocked);
  }

  private boolean isFree() {
    return !sender.isCalling() && reader.isUpToDate() && !censusOutdated;
  }

  private boolean isAboutToShrink(Pass pass) {
    Intent intent = sender.intent();
    if (intent != null) {
      return !intent.grows() && sender.isDue(pass);
    }
    return (queue.hasDeletions() || queue.hasCleanUp(state(), pass))
        && shrinkHazard(pass.now()).isEmpty();
  }

  private void takeNextIntent(Pass pass) {
    Optional<Intent> leftBehind = reader.takeLeftBehind();
    if (leftBehind.isPresent()) {
      sender.begin(leftBehind.get(), true);
      return;
    }
    queue
        .nextGrowth(state(), pass)
        .or(
            () ->
                shrinkHazard(pass.now()).isPresent()
                    ? Optional.empty()
                    : queue.nextShrink(state(), pass))
        .ifPresent(intent -> sender.begin(intent, false));
  }

  private Optional<String> objection(Intent intent, Pass pass) {
    Optional<Reason> doubt =
        intent.grows() ? reader.seriousDoubt(pass.now()) : reader.doubt(pass.now());
    if (intent.hasExpired(pass.now())) {
      return Optional.of("the request is out of date");
    }
    return doubt.map(Reason::message).or(() -> queue.objection(intent, state()));
  }

  private Optional<Reason> growthBlocked(Pass pass) {
    return reader
        .seriousDoubt(pass.now())
        .or(this::stuck)
        .or(() -> backoff.reason(pass))
        .or(() -> state().growthPause().map(cause -> paused("grow", cause)));
  }

  private Optional<Reason> stuck() {
    return sender.isStuck()
        ? Optional.of(
            Reason.of(
                Reason.Code.GROUP_UNAVAILABLE,
                "A change to group "
                    + id
                    + " got no answer within call-timeout; check the provider."))
        : Optional.empty();
  }

  private Reason paused(String verb, String cause) {
    return Reason.of(
        Reason.Code.GROUP_UNAVAILABLE,
        "Group " + id + " cannot " + verb + " for now: " + cause + ".");
  }

  /** Growth that has been or is about to be sent, and that the target does not show yet. */
  private int growthInFlight() {
    Intent intent = sender.intent() != null ? sender.intent() : reader.leftBehind();
    return intent instanceof Intent.Resizing resizing
            && resizing.request().from() == requireNonNull(contents).targetSize()
        ? Math.max(0, resizing.added())
        : 0;
  }

  private boolean isChanging() {
    GroupState state = reader.state();
    return deleting || !arrivals.isEmpty() || (state != null && state.growthPause().isPresent());
  }

  private void collectReading(Pass pass) {
    GroupState before = reader.state();
    if (reader.collect(pass)) {
      noteContents(before);
    }
  }

  private void noteContents(@Nullable GroupState stateBefore) {
    InstanceCache.Contents before = contents;
    InstanceCache.Contents latest = cache.group(id).orElse(null);
    contents = latest;
    if (latest != null
        && (before == null
            || before.targetSize() != latest.targetSize()
            || !before.instances().equals(latest.instances())
            || !Objects.equals(stateBefore, reader.state()))) {
      censusOutdated = true;

      boolean sameTemplate =
          stateBefore != null && stateBefore.template().equals(state().template());
      InstanceChanges.between(instancesOf(before), latest.instances(), changedInstances::add);
      if (!sameTemplate) {
        latest.instances().forEach(instance -> changedInstances.add(instance.providerId()));
      }
      deleting =
          latest.instances().stream()
              .anyMatch(instance -> instance.state() == Instance.State.DELETING);
    }
  }

  private static List<Instance> instancesOf(InstanceCache.@Nullable Contents listed) {
    return listed == null ? List.of() : listed.instances();
  }

  private void suffer(Setback setback, Pass pass) {
    backOff(setback.reason(), pass);
    if (setback.quota()) {
      quotaPool().ifPresent(pool -> quotaPools.exhausted(pool, setback.reason(), pass));
    }
  }

  private GroupState state() {
    return requireNonNull(reader.state(), "the group has not been read");
  }
}
