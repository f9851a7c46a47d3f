package io.nodekeel.engine.internal.group.change;

import com.google.common.collect.Sets;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** The instances of one group whose deletion went unanswered, and so may still take effect. */
public final class UnconfirmedDeletions {
  /** How long such a deletion may take to land and to show in a listing. */
  static final Duration LANDS_WITHIN = Duration.ofMinutes(2);

  /** A successor is told for as long as this process would keep the node's taint. */
  private static final Duration STORED_FOR = Duration.ofMinutes(5);

  private final IntentStore intents;
  private final Map<String, Instant> since = new LinkedHashMap<>();

  public UnconfirmedDeletions(IntentStore intents) {
    this.intents = intents;
  }

  public void add(Collection<String> providerIds, Instant now) {
    providerIds.forEach(providerId -> since.put(providerId, now));
    intents.setUnconfirmed(since.keySet());
  }

  /** Adds those that were read from the store, unless they are this process's own. */
  public void inherit(Set<String> providerIds, Instant now) {
    if (!providerIds.isEmpty()) {
      add(Sets.difference(providerIds, since.keySet()).immutableCopy(), now);
    }
  }

  public boolean contains(String providerId, Instant now) {
    Instant time = since.get(providerId);
    return time != null && time.plus(LANDS_WITHIN).isAfter(now);
  }

  /** Forgets those that can no longer take effect. */
  public void expire(Pass pass) {
    if (since.isEmpty()) {
      return;
    }
    since.values().stream()
        .map(time -> time.plus(LANDS_WITHIN))
        .filter(pass.now()::isBefore)
        .forEach(pass::wakeAt);
    if (since.values().removeIf(time -> pass.isDue(time.plus(STORED_FOR)))) {
      intents.setUnconfirmed(since.keySet());
    }
  }

  int countOtherThan(Set<String> named, Instant now) {
    return (int)
        since.keySet().stream().filter(id -> !named.contains(id) && contains(id, now)).count();
  }
}
