package io.nodekeel.simulator.internal.faults.check;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.simulator.internal.faults.world.ModelNode;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.Scenario;
import io.nodekeel.simulator.internal.faults.world.SimulationContext;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What one replica has been told about the groups, and how far that was from the truth. The limits
 * are promised "as last read", so the checks allow for changes that the replica could not see.
 */
public final class ReplicaKnowledge {
  /** For this long after its own change, a replica may trust that change over a lagging listing. */
  private static final Duration LISTING_LAG_ALLOWANCE = Duration.ofSeconds(31);

  private static final class GroupKnowledge {
    /**
     * The group's true size minus the size that the replica could know, by the time when it
     * changed.
     */
    final NavigableMap<Instant, Integer> unseen = new TreeMap<>();

    /** How many nodes others added, by time. */
    final NavigableMap<Instant, Integer> addedByOthers = new TreeMap<>();

    /** When the last reading was made, by the host's clock; null if the last read failed. */
    @Nullable Instant readAt;

    boolean everRead;
    List<Instance> listed = List.of();
    Instant changedAt = Instant.MIN;

    /** When the cloud last gave it the true size, in a reply or a reading. */
    Instant confirmedAt = Instant.MIN;

    /** The highest target that it has asked for since its last reading. */
    int asked;
  }

  private final SimulationContext context;
  private final Map<Pool, GroupKnowledge> groups = new HashMap<>();
  private ClusterState view = ClusterState.EMPTY;

  /** The nodes whose removal it has announced, and that it has not released. */
  private final Set<String> removals = new LinkedHashSet<>();

  ReplicaKnowledge(SimulationContext context, Collection<GroupHistory> histories) {
    this.context = context;
    for (GroupHistory history : histories) {
      GroupKnowledge knowledge = new GroupKnowledge();
      knowledge.unseen.put(Instant.MIN, history.size());
      groups.put(history.pool(), knowledge);
    }
  }

  public void shown(ClusterState state) {
    view = state;
  }

  public void removalEnded(String nodeName) {
    removals.remove(nodeName);
  }

  void removalBegun(String nodeName) {
    removals.add(nodeName);
  }

  Set<String> removals() {
    return Collections.unmodifiableSet(removals);
  }

  public void readFailed(Pool pool) {
    of(pool).readAt = null;
  }

  /** Notes the reply to a change that the cloud accepted. */
  public void acknowledged(Pool pool) {
    of(pool).changedAt = context.now();
    of(pool).confirmedAt = context.now();
  }

  /** Notes a request for this target, whether or not it gets through. */
  public void asked(Pool pool, int target) {
    of(pool).asked = Math.max(of(pool).asked, target);
  }

  int mostAskedSinceReading(Pool pool) {
    return of(pool).asked;
  }

  boolean hasRead(Pool pool) {
    return of(pool).everRead;
  }

  /** Whether the node's group has been read, and the last reading lacked its instance. */
  boolean wasUnlisted(ModelNode node) {
    return hasRead(node.pool())
        && of(node.pool()).listed.stream()
            .noneMatch(instance -> instance.providerId().equals(node.providerId()));
  }

  ClusterState view() {
    return view;
  }

  void read(Pool pool, GroupState state, int trueSize) {
    GroupKnowledge knowledge = of(pool);
    knowledge.readAt = state.observedAt().orElse(context.hostClock().instant());
    knowledge.asked = 0;
    knowledge.everRead = true;
    knowledge.listed = state.instances();
    if (trueSize == state.targetSize()) {
      knowledge.confirmedAt = context.now();
    }
    Instant doubtedUntil = knowledge.changedAt.plus(LISTING_LAG_ALLOWANCE);
    if (context.now().isAfter(doubtedUntil)) {
      knowledge.unseen.put(context.now(), trueSize - state.targetSize());
    }
  }

  void changedByAnother(Pool pool, int change) {
    NavigableMap<Instant, Integer> unseen = of(pool).unseen;
    unseen.put(context.now(), unseen.lastEntry().getValue() + change);
    of(pool).addedByOthers.merge(context.now(), Math.max(0, change), Integer::sum);
  }

  /**
   * The nodes that a call begun at that time could not allow for: those unseen then, and all that
   * others added later.
   */
  int unknownToCallAt(Pool pool, Instant begunAt) {
    int addedLater =
        of(pool).addedByOthers.tailMap(begunAt).values().stream().mapToInt(Integer::intValue).sum();
    return Math.max(
        unseenGrowth(pool, begunAt), unseenSince(pool, begunAt).iterator().next() + addedLater);
  }

  /** The largest number of nodes that the group had, unknown to the replica, since that time. */
  int unseenGrowth(Pool pool, Instant since) {
    return Math.max(0, Collections.max(unseenSince(pool, since)));
  }

  int unseenLoss(Pool pool, Instant since) {
    return Math.max(0, -Collections.min(unseenSince(pool, since)));
  }

  /** Whether the process was given the true size after this time, and has had a pass since. */
  boolean wasToldAfter(Pool pool, Instant time) {
    Instant told = of(pool).confirmedAt;
    return !told.isBefore(time) && told.plusMillis(500).isBefore(context.now());
  }

  /** Whether the last read succeeded, and gave something younger than {@code stale-after}. */
  boolean isFresh(Pool pool, Instant hostTime) {
    Instant readAt = of(pool).readAt;
    return readAt != null && !readAt.plus(Scenario.STALE_AFTER).isBefore(hostTime);
  }

  private Collection<Integer> unseenSince(Pool pool, Instant since) {
    NavigableMap<Instant, Integer> unseen = of(pool).unseen;
    return unseen.tailMap(unseen.lowerKey(since)).values();
  }

  private GroupKnowledge of(Pool pool) {
    return requireNonNull(groups.get(pool));
  }
}
