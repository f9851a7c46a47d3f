package io.nodekeel.engine.internal.group;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.engine.internal.config.GroupSettings;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One node group in the engine's care. It has one call in flight at most, and waits for no other.
 */
public final class ManagedGroup {
  private final String id;
  private final GroupSettings options;
  private final Backoff backoff;
  private final Arrivals arrivals;
  private final GroupReader reader;
  private final GroupContents contents;
  private final ChangeSender sender;
  private final ChangeQueue queue;
  private final LearnedTemplate template;
  private final AdjustedState adjusted;
  private final Halts halts;
  private final QuotaPools quotaPools;
  private NodeGroup handle;
  private boolean censusOutdated;
  private boolean retired;
  private long arrivedCount;
  private List<PodShape> daemons = List.of();

  /** Whether some node must not be disturbed; so it is assumed until the first census. */
  private boolean held = true;

  /** Whether the latest reading was taken for the shrinking that is next. */
  private boolean readForShrink;

  /**
   * The target that growth without an answer may have reached; it counts until the next reading.
   */
  private int doubtedTarget;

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
    backoff = history.backoff();
    arrivals = history.arrivals();
    template = history.template();
    adjusted = new AdjustedState(id, options);
    halts = environment.halts();
    IntentStore intents = new IntentStore(environment.store(), id);
    reader = new GroupReader(id, environment, intents);
    contents = new GroupContents(id, environment);
    sender = new ChangeSender(id, environment, intents);
    queue = new ChangeQueue(id, environment.cache(), arrivals);
  }

  public String id() {
    return id;
  }

  public GroupSettings options() {
    return options;
  }

  /** What a healthy node has. */
  public Optional<NodeShape> promisedShape() {
    return template.promise(state().template());
  }

  /**
   * Whether a new node that has run out of time has all the GPUs that the group's nodes really
   * have.
   */
  public boolean explainsShortage(Node node) {
    return template.explainsShortage(node);
  }

  public void grow(int count, boolean atomic) {
    queue.addGrowth(count, atomic, contents.target() + growthInFlight());
  }

  public void withdraw(int count, Reason reason, Instant now) {
    arrivals.withdraw(count, !state().has(GroupState.Trait.BEST_EFFORT_WITHDRAWAL), reason);
    queue.noteGrowthLost(now);
  }

  /** Asks for an instance to be deleted, after a new reading and a last look at its node. */
  public DeletionTicket delete(String providerId, Instant now) {
    DeletionTicket ticket = queue.addDeletion(providerId, now);
    if (retired) {
      queue.failAllDeletions(notManaged(), /* inDoubt= */ false);
    }
    return ticket;
  }

  /** Notes a node that has just become ready; {@code watched} if it was seen starting. */
  public void nodeArrived(Node node, boolean watched) {
    arrivedCount++;
    template.arrived(node, watched, state().template());
  }

  public void nodeReady(Node node) {
    template.observe(node, state().template(), daemons);
  }

  /** {@code what} completes "Node … within the provision-timeout". */
  public void nodeFailedToStart(String nodeName, String what, Pass pass) {
    suffer(Setback.timeout("Node " + nodeName + " " + what), pass);
  }

  /** How many nodes have become ready since the engine started. */
  public long arrivedCount() {
    return arrivedCount;
  }

  /** Whether any growth has failed or been given up since this time. */
  public boolean hasLostGrowthSince(Instant time) {
    return retired || !queue.lastGrowthLost().isBefore(time);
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
    return retired
        ? Optional.of(notManaged())
        : shrinkHalt()
            .or(() -> reader.doubt(now))
            .or(sender::stuck)
            .or(() -> state().shrinkPause().map(cause -> paused("shrink", cause)))
            .or(this::strictHold);
  }

  /** Why removals that are under way have to be given up. */
  public Optional<Reason> shrinkHalt() {
    return halts.shrinking(id);
  }

  void setDaemons(List<PodShape> latest) {
    daemons = latest;
  }

  void outdateCensus() {
    censusOutdated = true;
  }

  boolean isRead() {
    return contents.isListed();
  }

  /** Why a group that has never been read has not. */
  Reason whyUnread(Instant now) {
    return reader.doubt(now).orElseThrow();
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
    retired = true;
    contents.reportAll();
    queue.failAllDeletions(notManaged(), /* inDoubt= */ sender.intent() != null);
  }

  /** Picks up finished calls and starts a read if one is due. */
  void observe(Pass pass) {
    sender.collect(pass, reader::markOutdated).ifPresent(outcome -> book(outcome, pass));
    // A change that waited for this reading goes before the next, or slow reads would starve it.
    if (collectReading(pass) && isRead() && hasChangeToSend(pass)) {
      pass.wakeAt(pass.now());
    } else if (!sender.isCalling()) {
      reader.startIfDue(handle, isChanging(), held, pass);
      collectReading(pass);
      if (isChanging()) {
        reader.expectChange(pass);
      }
    }
  }

  /** Works out which nodes are still to come, and gives up those that will not. */
  void takeCensus(Registrations nodes, Pass pass) {
    held = nodes.tally(id).held() > 0;
    Consumer<Setback> setbacks = setback -> suffer(setback, pass);
    if (censusOutdated) {
      censusOutdated = false;
      arrivals.reconcile(contents, nodes, pass.now(), setbacks);
      arrivals.noteFailure(state().growthFailure(), setbacks);
    }
    if (!arrivals.isEmpty()) {
      arrivals.expire(options.provisionTimeout(), pass, setbacks);
      arrivals.spareLookalikes(nodes, pass);
      reader.expectChange(pass);
    }
  }

  /** Sends the next change, if there is one and the group is free and freshly read. */
  void act(Registrations nodes, Pass pass) {
    if (queue.growth() > 0 && growthBlocked(pass).isPresent()) {
      queue.dropGrowth(pass.now());
    }
    if (queue.hasDeletions()) {
      shrinkHazard(pass.now())
          .ifPresent(
              hazard ->
                  queue.refuseDeletions(hazard, shrinkHalt().isPresent(), sender.intent(), pass));
    }
    if (isFree() && !readForShrink && isAboutToShrink(pass)) {
      readForShrink = true;
      reader.markOutdated();
      observe(pass);
    }
    if (!isFree()) {
      return;
    }
    readForShrink = false;
    if (censusOutdated) {
      takeCensus(nodes, pass);
    }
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
    int doubted = Math.max(0, doubtedTarget - contents.target());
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
        template.correct(state.template(), daemons),
        contents.target() + doubted + growthInFlight() + queue.growth(),
        upcoming(nodes),
        expectedInstances
            + (state.has(GroupState.Trait.BEST_EFFORT_WITHDRAWAL) ? 0 : expectedOrders),
        arrivals.size() - expectedOrders - expectedInstances + doubted,
        tally.removing(),
        tally.draining(),
        growthBlocked(pass),
        shrinkBlocked);
  }

  private void book(ChangeSender.Outcome outcome, Pass pass) {
    queue.book(outcome, pass, setback -> suffer(setback, pass));
    reader.markOutdated();
    if (outcome instanceof ChangeSender.Failed failed) {
      reader.recheckIntent();
      if (failed.inDoubt()
          && failed.intent() instanceof Intent.Resizing resizing
          && resizing.grows()) {
        doubtedTarget = resizing.request().to();
      }
    }
    censusOutdated |= contents.update(reader.state());
    // The next change may be waiting for this one.
    pass.wakeAt(pass.now());
  }

  private boolean collectReading(Pass pass) {
    boolean collected = reader.collect(pass);
    if (collected && reader.doubt(pass.now()).isEmpty()) {
      doubtedTarget = 0;
    }
    censusOutdated |= collected && contents.update(reader.state());
    return collected;
  }

  private boolean isFree() {
    return !sender.isCalling() && reader.isUpToDate();
  }

  private boolean hasChangeToSend(Pass pass) {
    return queue.growth() > 0
        || reader.leftBehind() != null
        || sender.isDue(pass)
        || isAboutToShrink(pass);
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
    leftBehind
        .or(() -> queue.nextGrowth(state(), pass))
        .or(
            () ->
                shrinkHazard(pass.now()).isPresent()
                    ? Optional.empty()
                    : queue.nextShrink(state(), pass))
        .ifPresent(intent -> sender.begin(intent, /* resumed= */ leftBehind.isPresent()));
  }

  private Optional<String> objection(Intent intent, Pass pass) {
    if (intent.hasExpired(pass.now())) {
      return Optional.of("the request is out of date");
    }
    Optional<Reason> doubt =
        intent.grows() ? reader.seriousDoubt(pass.now()) : reader.doubt(pass.now());
    return doubt
        .or(() -> intent.grows() ? halts.growth(id) : shrinkHalt().or(this::strictHold))
        .map(Reason::message)
        .or(() -> growthInFlight() > 0 ? state().growthPause() : Optional.empty())
        .or(() -> queue.objection(intent, state()));
  }

  private Optional<Reason> growthBlocked(Pass pass) {
    return halts
        .growth(id)
        .or(() -> reader.seriousDoubt(pass.now()))
        .or(sender::stuck)
        .or(() -> backoff.reason(pass))
        .or(() -> state().growthPause().map(cause -> paused("grow", cause)));
  }

  private Optional<Reason> strictHold() {
    return held && state().has(GroupState.Trait.STRICT_SHRINKING)
        ? Optional.of(
            Reason.of(
                Reason.Code.PROTECTED_POD,
                "Group "
                    + id
                    + " is set not to shrink while any of its nodes holds a protected pod or a gang."))
        : Optional.empty();
  }

  private Reason paused(String verb, String cause) {
    return Reason.of(
        Reason.Code.GROUP_UNAVAILABLE,
        "Group " + id + " cannot " + verb + " for now: " + cause + ".");
  }

  private Reason notManaged() {
    return Reason.of(Reason.Code.NOT_MANAGED, "Group " + id + " is no longer managed.");
  }

  /** Growth that has been or is about to be sent, and that the target does not show yet. */
  private int growthInFlight() {
    Intent intent = sender.intent() != null ? sender.intent() : reader.leftBehind();
    return intent instanceof Intent.Resizing resizing
            && resizing.request().from() == contents.target()
        ? Math.max(0, resizing.added())
        : 0;
  }

  private boolean isChanging() {
    return contents.isDeleting()
        || !arrivals.isEmpty()
        || (isRead() && state().growthPause().isPresent());
  }

  private void suffer(Setback setback, Pass pass) {
    backOff(setback.reason(), pass);
    if (setback.quota()) {
      quotaPool().ifPresent(pool -> quotaPools.exhausted(pool, setback.reason(), pass));
    }
  }

  private GroupState state() {
    return adjusted.of(
        requireNonNull(reader.state(), "the group has not been read"), halts.brake());
  }
}
