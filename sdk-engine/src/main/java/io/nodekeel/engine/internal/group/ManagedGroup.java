package io.nodekeel.engine.internal.group;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.ConditionRule;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.engine.internal.config.EngineSettings;
import io.nodekeel.engine.internal.config.GroupSettings;
import io.nodekeel.engine.internal.group.change.ChangeQueue;
import io.nodekeel.engine.internal.group.change.ChangeSender;
import io.nodekeel.engine.internal.group.change.DeletionTicket;
import io.nodekeel.engine.internal.group.change.Intent;
import io.nodekeel.engine.internal.group.change.IntentStore;
import io.nodekeel.engine.internal.group.change.UnconfirmedDeletions;
import io.nodekeel.engine.internal.group.growth.Backoff;
import io.nodekeel.engine.internal.group.growth.BootTime;
import io.nodekeel.engine.internal.group.growth.CachedInstances;
import io.nodekeel.engine.internal.group.growth.CapacityShortage;
import io.nodekeel.engine.internal.group.growth.GroupHistory;
import io.nodekeel.engine.internal.group.growth.MachineLosses;
import io.nodekeel.engine.internal.group.growth.RegisteredNodes;
import io.nodekeel.engine.internal.group.growth.ScaleUpFailure;
import io.nodekeel.engine.internal.group.growth.UpcomingNodes;
import io.nodekeel.engine.internal.group.template.GroupTemplate;
import io.nodekeel.engine.internal.placement.ActiveBudgets;
import io.nodekeel.engine.internal.placement.DeliveryRecord;
import io.nodekeel.engine.internal.placement.FailedGrowth;
import io.nodekeel.engine.internal.placement.GrowthLimits;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One node group that the engine manages. It has at most one call in flight, and never waits for
 * another group.
 */
public final class ManagedGroup {
  private static final ImmutableSet<Reason.Code> SHORTAGES =
      Sets.immutableEnumSet(
          Reason.Code.OUT_OF_CAPACITY, Reason.Code.CLOUD_QUOTA, Reason.Code.TIMED_OUT);

  private final String id;
  private final GroupSettings options;
  private final Backoff backoff;
  private final UpcomingNodes upcomingNodes;
  private final GroupReader reader;
  private final CachedInstances cached;
  private final ChangeQueue queue;
  private final UnconfirmedDeletions unconfirmedDeletions;
  private final CapacityShortage shortage;
  private final MachineLosses losses;
  private final BootTime bootTime;
  private final GroupTemplate template;
  private final GroupBlockers blockers;
  private final GroupDriver driver;
  private final QuotaPools quotaPools;
  private long arrivedCount;

  /** Whether failed instances keep it from growing under a limit of the cluster. */
  private boolean heldAtClusterLimit;

  private Optional<String> architecture = Optional.empty();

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
    this.options = options;
    this.quotaPools = quotaPools;
    backoff = history.backoff();
    upcomingNodes = history.upcomingNodes();
    shortage = history.shortage();
    losses = history.losses();
    bootTime = history.bootTime();
    template = history.template();
    IntentStore intents = new IntentStore(environment.store(), id);
    unconfirmedDeletions = new UnconfirmedDeletions(intents);
    reader = new GroupReader(id, environment, intents, unconfirmedDeletions);
    cached = new CachedInstances(id, environment.cache(), environment.changedInstances(), losses);
    ChangeSender sender =
        new ChangeSender(
            id, environment.calls(), environment.cluster(), environment.storeProbe(), intents);
    queue =
        new ChangeQueue(
            id,
            environment.cache(),
            upcomingNodes,
            unconfirmedDeletions,
            () ->
                heldAtClusterLimit ? options.shortfall(state().minSize()) : shortfallAtFixedSize());
    blockers =
        new GroupBlockers(id, options, environment.clusterBlockers(), reader, sender, backoff);
    driver =
        new GroupDriver(
            handle,
            reader,
            sender,
            queue,
            unconfirmedDeletions,
            cached,
            blockers,
            upcomingNodes,
            environment.settings().get(EngineSettings.SETTLE_TIME),
            this::handleScaleUpFailure);
  }

  public String id() {
    return id;
  }

  public GroupSettings options() {
    return options;
  }

  public GroupTemplate template() {
    return template;
  }

  /** The cloud's own. */
  public List<ConditionRule> repairConditions() {
    return state().repairConditions();
  }

  /**
   * By how many nodes a replacement may take the group below its minimum, if that is also its
   * maximum.
   */
  public int shortfallAtFixedSize() {
    return state().minSize() == state().maxSize() ? options.shortfall(state().minSize()) : 0;
  }

  public void grow(int count, boolean atomic) {
    shortage.requested(queue.growth() + count);
    queue.addGrowth(count, atomic, cached.target() + driver.growthInFlight());
  }

  /** Asks for an instance to be deleted, after refreshing the group and reading its node again. */
  public DeletionTicket delete(String providerId, DeletionTicket.Waiver waiver, Instant now) {
    DeletionTicket ticket = queue.addDeletion(providerId, waiver, now);
    if (blockers.isRetired()) {
      queue.failAllDeletions(blockers.notManaged(), /* unconfirmed= */ false);
    }
    return ticket;
  }

  /** From now on a predecessor's deletion that turns up in the store is not repeated. */
  public void noteEviction() {
    driver.noteEviction();
  }

  /** Holds back a request to delete the instance that has already been made. */
  public void postponeDeletionOf(String providerId, Instant until) {
    driver.postponeDeletionOf(providerId, until);
  }

  /** Notes that a running instance was deleted only because the cloud was about to take it. */
  public void deletedUnderNotice() {
    if (state().capacityType() == CapacityType.SPOT) {
      losses.add();
    }
  }

  /** Whether a request to delete the instance, ours or a predecessor's, may be on its way. */
  public boolean mayBeDeleting(String providerId, Instant now) {
    return (driver.intent() instanceof Intent.Deleting deleting
            && deleting.request().providerIds().contains(providerId))
        || unconfirmedDeletions.contains(providerId, now);
  }

  public void withdraw(int count, Reason reason, Instant now) {
    upcomingNodes.withdraw(count, !state().has(GroupState.Trait.BEST_EFFORT_WITHDRAWAL), reason);
    queue.noteGrowthLost(now);
  }

  /** Notes a node that has just become ready; {@code watched} if it was seen starting. */
  public void nodeArrived(Node node, boolean watched, Instant now) {
    arrivedCount++;
    backoff.delivered(node.createdAt());
    bootTime.arrived(node.createdAt(), now);
    if (watched || node.createdAt().plus(options.provisionTimeout()).isAfter(now)) {
      shortage.delivered();
    }
  }

  /** Backs the group off. {@code what} completes "Node … within the provision-timeout". */
  public void nodeFailedToStart(String nodeName, String what, Pass pass) {
    backOff(ScaleUpFailure.timeout("Node " + nodeName + " " + what).reason(), pass);
  }

  /** How many nodes have become ready since the engine started. */
  public long arrivedCount() {
    return arrivedCount;
  }

  /** Whether any growth has failed or been given up since this time. */
  public boolean hasLostGrowthSince(Instant time) {
    return blockers.isRetired() || !queue.lastGrowthLost().isBefore(time);
  }

  /** The nodes that are on their way. */
  public int upcoming(RegisteredNodes nodes) {
    return queue.growth()
        + driver.growthExpected()
        + upcomingNodes.expectedOrders()
        + upcomingNodes.expectedInstances()
        + nodes.counts(id).starting();
  }

  /** Why nothing may be deleted now, whatever the user's settings. */
  public Optional<Reason> scaleDownBlocker(Instant now) {
    return blockers.scaleDownBlocker(now);
  }

  /** Why removals that are under way have to be given up. */
  public Optional<Reason> clusterScaleDownBlocker() {
    return blockers.clusterScaleDownBlocker();
  }

  void invalidateUpcomingNodes() {
    driver.invalidateUpcomingNodes();
  }

  void replaceHandle(NodeGroup latest) {
    driver.replaceHandle(latest);
  }

  void setDaemons(List<PodShape> latest) {
    template.setDaemons(latest);
  }

  boolean isRead() {
    return cached.isListed();
  }

  /** Why the group has not been read yet. */
  Reason whyUnread(Instant now) {
    return reader.scaleDownBlocker(now).orElseThrow();
  }

  boolean isAwaited(Instant now) {
    return reader.isAwaited(now);
  }

  Optional<String> quotaPool() {
    return Optional.ofNullable(reader.state()).flatMap(GroupState::quotaPool);
  }

  void backOff(Reason reason, Pass pass) {
    backOff(reason, /* mayDouble= */ true, pass);
  }

  private void backOff(Reason reason, boolean mayDouble, Pass pass) {
    backoff.fail(reason, mayDouble, pass);
    queue.dropGrowth(pass.now());
  }

  /** Marks the group as no longer managed, and fails its queued deletions. */
  void retire() {
    blockers.retire();
    cached.reportAll();
    queue.failAllDeletions(blockers.notManaged(), /* unconfirmed= */ driver.intent() != null);
  }

  /** Picks up finished calls and starts a read if one is due. */
  void observe(Pass pass) {
    driver.observe(pass);
    if (isRead()) {
      updateTemplate(pass);
    }
  }

  /** Works out which nodes are still to come, and gives up those that will not. */
  void updateUpcomingNodes(RegisteredNodes nodes, Pass pass) {
    blockers.setHeld(nodes.counts(id).held() > 0);
    architecture = nodes.unusualArchitecture();
    updateTemplate(pass);
    Consumer<ScaleUpFailure> onFailure = failure -> handleScaleUpFailure(failure, pass);
    if (driver.takeUpcomingNodesOutdated() || upcomingNodes.isOutdated(pass)) {
      upcomingNodes.reconcile(cached, nodes, pass.now(), onFailure);
      upcomingNodes.noteFailure(state().growthFailure(), onFailure);
    }
    if (!upcomingNodes.isEmpty()) {
      upcomingNodes.expire(options.provisionTimeout(), pass, onFailure);
      upcomingNodes.protectPossiblyRunningInstances(nodes, state().template(), pass);
      reader.expectChange(pass);
    }
    losses.count(providerId -> mayBeDeleting(providerId, pass.now()), pass);
    bootTime.expect(upcoming(nodes), pass.now());
  }

  /**
   * Sends the next change, if there is one and the group is free and freshly read.
   *
   * @param limits what the cluster's limits leave now, with all growth that is in flight
   */
  void act(RegisteredNodes nodes, Supplier<GrowthLimits> limits, Pass pass) {
    heldAtClusterLimit =
        options.lifecycle().replaceAtMaximum()
            && !upcomingNodes.abandonedInstances().isEmpty()
            && billedShape().filter(shape -> limits.get().areReachedBy(id, shape)).isPresent();
    if (driver.prepare(pass)) {
      updateUpcomingNodes(nodes, pass);
      driver.send(() -> exceedsLimits(limits.get()), pass);
    }
  }

  GroupView view(RegisteredNodes nodes, Pass pass) {
    GroupState state = state();
    RegisteredNodes.NodeCounts counts = nodes.counts(id);
    int expectedOrders = upcomingNodes.expectedOrders();
    int expectedInstances = upcomingNodes.expectedInstances();
    int unconfirmed = driver.unconfirmedGrowth();
    Optional<Reason> shrinkBlocked =
        options.scaleDown()
            ? scaleDownBlocker(pass.now())
            : Optional.of(
                Reason.of(
                    Reason.Code.SCALE_DOWN_DISABLED,
                    "Group " + id + " has scale-down set to false."));
    return new GroupSnapshot(
        id,
        new GroupSnapshot.Reading(state),
        options,
        template.newNodeShape(),
        template.emptyRoom(),
        cached.target() + unconfirmed + driver.growthInFlight() + queue.growth(),
        upcoming(nodes),
        expectedInstances
            + (state.has(GroupState.Trait.BEST_EFFORT_WITHDRAWAL) ? 0 : expectedOrders),
        upcomingNodes.size() - expectedOrders - expectedInstances + unconfirmed,
        counts.removing(),
        counts.draining(),
        blockers.growthBlocked(pass),
        shrinkBlocked,
        new FailedGrowth(backoff.failedAt(pass.now()), shortage.tooMany(pass)),
        new DeliveryRecord(bootTime.estimate(), losses.areTooMany(pass)),
        ActiveBudgets.at(pass.now(), options.lifecycle().budgets(), pass::wakeAt));
  }

  private void updateTemplate(Pass pass) {
    if (template.update(state().template(), architecture, pass)) {
      cached.reportAll();
    }
  }

  private void handleScaleUpFailure(ScaleUpFailure failure, Pass pass) {
    boolean atomic = state().has(GroupState.Trait.ATOMIC_GROWTH);
    // A request that is refused at once delivered no node, even if the group is not atomic.
    boolean splits =
        SHORTAGES.contains(failure.reason().code())
            && (atomic || upcomingNodes.isEmpty())
            && shortage.failed(upcomingNodes.size(), pass.now());
    backOff(failure.reason(), /* mayDouble= */ !(splits && atomic), pass);
    if (failure.quota()) {
      quotaPool().ifPresent(pool -> quotaPools.exhausted(pool, failure.reason(), pass));
    }
  }

  /** Whether a limit that this group's nodes count toward is exceeded. */
  private boolean exceedsLimits(GrowthLimits left) {
    return billedShape().filter(shape -> left.areExceededBy(id, shape)).isPresent();
  }

  private Optional<NodeShape> billedShape() {
    return state().template().or(template::newNodeShape);
  }

  private GroupState state() {
    return blockers.state();
  }
}
