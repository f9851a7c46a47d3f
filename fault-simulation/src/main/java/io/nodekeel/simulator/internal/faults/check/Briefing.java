package io.nodekeel.simulator.internal.faults.check;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.Scenario;
import io.nodekeel.simulator.internal.faults.world.Stage;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What one process has been told of the groups, and how far that was from the truth. The limits are
 * promised "as last read", so what it could not know is not held against it.
 */
public final class Briefing {
  /** So long after its own change, a process may believe that and not a listing that lags. */
  private static final Duration OWN_WORD_COUNTS = Duration.ofSeconds(31);

  private static final class Knowledge {
    /** From each time on, the group's true size less the size that the process could work out. */
    final NavigableMap<Instant, Integer> unseen = new TreeMap<>();

    /** When the last reading was made, by the host's clock; null if the last read failed. */
    @Nullable Instant readAt;

    Instant changedAt = Instant.MIN;

    /** When the cloud last gave it the true size, in a reply or a reading. */
    Instant confirmedAt = Instant.MIN;

    /** The highest target that it has asked for since its last reading. */
    int asked;
  }

  private final Stage stage;
  private final Map<Pool, Knowledge> groups = new HashMap<>();
  private ClusterState view = ClusterState.EMPTY;

  Briefing(Stage stage, Collection<Ledger> ledgers) {
    this.stage = stage;
    for (Ledger ledger : ledgers) {
      Knowledge knowledge = new Knowledge();
      knowledge.unseen.put(Instant.MIN, ledger.size());
      groups.put(ledger.pool(), knowledge);
    }
  }

  public void shown(ClusterState state) {
    view = state;
  }

  public void readFailed(Pool pool) {
    of(pool).readAt = null;
  }

  /** Notes the reply to a change that the cloud accepted. */
  public void acknowledged(Pool pool) {
    of(pool).changedAt = stage.now();
    of(pool).confirmedAt = stage.now();
  }

  /** Notes a request for this target, whether or not it gets through. */
  public void asked(Pool pool, int target) {
    of(pool).asked = Math.max(of(pool).asked, target);
  }

  int mostAskedSinceReading(Pool pool) {
    return of(pool).asked;
  }

  ClusterState view() {
    return view;
  }

  void read(Pool pool, GroupState state, int trueSize) {
    Knowledge knowledge = of(pool);
    knowledge.readAt = state.observedAt().orElse(stage.hostClock().instant());
    knowledge.asked = 0;
    if (trueSize == state.targetSize()) {
      knowledge.confirmedAt = stage.now();
    }
    Instant doubtedUntil = knowledge.changedAt.plus(OWN_WORD_COUNTS);
    if (stage.now().isAfter(doubtedUntil)) {
      knowledge.unseen.put(stage.now(), trueSize - state.targetSize());
    }
  }

  void changedByAnother(Pool pool, int change) {
    NavigableMap<Instant, Integer> unseen = of(pool).unseen;
    unseen.put(stage.now(), unseen.lastEntry().getValue() + change);
  }

  /** The most nodes that the group had, at any time since then, without the process knowing. */
  int unseenGrowth(Pool pool, Instant since) {
    return Math.max(0, Collections.max(unseenSince(pool, since)));
  }

  int unseenLoss(Pool pool, Instant since) {
    return Math.max(0, -Collections.min(unseenSince(pool, since)));
  }

  /** Whether the process was given the true size after this time, and has had a pass since. */
  boolean wasToldAfter(Pool pool, Instant time) {
    Instant told = of(pool).confirmedAt;
    return !told.isBefore(time) && told.plusMillis(500).isBefore(stage.now());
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

  private Knowledge of(Pool pool) {
    return requireNonNull(groups.get(pool));
  }
}
