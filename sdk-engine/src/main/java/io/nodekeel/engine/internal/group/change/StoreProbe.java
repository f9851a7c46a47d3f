package io.nodekeel.engine.internal.group.change;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.internal.runtime.Call;
import io.nodekeel.engine.internal.runtime.Calls;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.runtime.Problems;
import io.nodekeel.engine.internal.state.Row;
import io.nodekeel.engine.internal.state.StoredRows;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Knows whether intents can be stored. While they cannot, no change can be made, and the fault is
 * neither the cloud's nor a group's. Periodic probe writes detect when the store fails and when it
 * recovers.
 */
public final class StoreProbe implements Problems.Source {
  private static final String KEY = "engine.probe";
  private static final Duration QUIET_INTERVAL = Duration.ofMinutes(5);
  private static final Duration RETRY_PAUSE = Duration.ofSeconds(5);

  /** One failed write must not stop all scaling. */
  private static final int FAILURES_THAT_STOP_CHANGES = 2;

  /** Ends a round, so that a failing store is not called once for each group. */
  private static final int MOST_FAILURES_PER_ROUND = 3;

  private static final Problems.Topic INTENTS =
      new Problems.Topic(
          Reason.Code.CLUSTER_ERROR, "Group", "cannot be changed while the state store fails");

  private final StateStore store;
  private final Calls calls;

  /** Why each of these groups' intents could not be stored; the next to be tried comes first. */
  private final Map<String, String> refused = new LinkedHashMap<>();

  /** Its result says for each group that it tried whether the store works. */
  private @Nullable Call<Map<String, Boolean>> round;

  private @Nullable String cause;
  private int failures;
  private Instant lastRound = Instant.MIN;
  private boolean suspect;

  public StoreProbe(StateStore store, Calls calls) {
    this.store = store;
    this.calls = calls;
  }

  /** Brings the next probe forward, because a write has failed. */
  void suspect() {
    suspect = true;
  }

  /** Holds the group's changes until a probe of its own key succeeds. */
  void refused(String groupId, String why, Instant now) {
    refused.put(groupId, why);
    lastRound = now;
  }

  public void forget(String groupId) {
    refused.remove(groupId);
  }

  /** Why no change to the group can be stored. */
  Optional<Reason> obstacle(String groupId) {
    return Optional.ofNullable(
            failures >= FAILURES_THAT_STOP_CHANGES ? cause : refused.get(groupId))
        .map(why -> unwritable("Group " + groupId + " cannot be changed", why));
  }

  public void advance(Pass pass) {
    pass.addProblemSource(this);
    if (round == null && isDue(pass)) {
      suspect = false;
      lastRound = pass.now();
      List<String> groupIds = List.copyOf(refused.keySet());
      Instant now = pass.now();
      round = calls.start(now, () -> "trying the state store", () -> tryWrites(groupIds, now));
    }
    if (round != null && round.poll(pass)) {
      Call<Map<String, Boolean>> ended = round;
      round = null;
      recordRound(ended, pass);
    }
  }

  @Override
  public void report(Problems problems, Pass pass) {
    if (cause != null) {
      problems.add(unwritable("Nothing can be scaled", cause));
    } else {
      refused.forEach((groupId, why) -> problems.add(INTENTS, groupId, why));
    }
  }

  private boolean isDue(Pass pass) {
    // A routine probe does not wake the loop; it waits for the next pass.
    return lastRound.isAfter(pass.now())
        || ((isFailing() || suspect)
            ? pass.isDue(lastRound.plus(RETRY_PAUSE))
            : !lastRound.plus(QUIET_INTERVAL).isAfter(pass.now()));
  }

  private boolean isFailing() {
    return cause != null || !refused.isEmpty();
  }

  private void recordRound(Call<Map<String, Boolean>> ended, Pass pass) {
    if (ended.result().isEmpty()) {
      cause = ended.cause();
      if (++failures == FAILURES_THAT_STOP_CHANGES) {
        pass.announce(
            Decision.Kind.FAILURE, "state store", 0, unwritable("Nothing can be scaled", cause));
      }
    } else {
      if (cause != null || ended.result().orElseThrow().containsValue(true)) {
        // Changes may be waiting for this.
        pass.wakeAt(pass.now());
      }
      cause = null;
      failures = 0;
      ended.result().orElseThrow().forEach(this::recordGroupResult);
    }
    if (isFailing()) {
      pass.wakeAt(lastRound.plus(RETRY_PAUSE));
    }
  }

  private void recordGroupResult(String groupId, boolean works) {
    String why = refused.remove(groupId);
    if (!works && why != null) {
      refused.put(groupId, why);
    }
  }

  private Map<String, Boolean> tryWrites(List<String> groupIds, Instant now) throws IOException {
    // A store may skip a write that changes nothing, so the text is really set and removed.
    String text = StoredRows.text(List.of(Row.of("probe", now)));
    if (store.compareAndSet(KEY, store.read(KEY).orElse(null), text)) {
      store.compareAndSet(KEY, text, null);
    }
    Map<String, Boolean> outcomes = new LinkedHashMap<>();
    int failed = 0;
    for (String groupId : groupIds) {
      boolean works = new IntentStore(store, groupId).isWritable();
      outcomes.put(groupId, works);
      if (!works && ++failed == MOST_FAILURES_PER_ROUND) {
        break;
      }
    }
    return outcomes;
  }

  static Reason unwritable(String consequence, String why) {
    return Reason.of(
        Reason.Code.CLUSTER_ERROR, consequence + " while the state store fails: " + why + ".");
  }
}
