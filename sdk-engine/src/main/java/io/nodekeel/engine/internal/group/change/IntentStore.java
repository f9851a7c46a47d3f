package io.nodekeel.engine.internal.group.change;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.internal.log.EngineLog;
import io.nodekeel.engine.internal.state.Row;
import io.nodekeel.engine.internal.state.StoredRows;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The one intent that a group may have outstanding, and the instances that earlier ones may still
 * delete. Calls block, and come one at a time.
 */
public final class IntentStore {
  /**
   * What other processes have left.
   *
   * @param intent one that is to be repeated
   * @param unconfirmed instances whose deletion is not to be repeated, but may still take effect
   */
  public record Leftovers(Optional<Intent> intent, Set<String> unconfirmed) {
    public static final Leftovers NONE = new Leftovers(Optional.empty(), Set.of());
  }

  /** Unconfirmed deletions are stored as an expired intent, which no release repeats. */
  private static final String UNCONFIRMED_KEY = "unconfirmed";

  private final StoredRows stored;

  /** The last intent that this process wrote or took over, which it may therefore overwrite. */
  private volatile String ownKey = "";

  /** The unconfirmed deletions that every write keeps. */
  private volatile Set<String> unconfirmed = Set.of();

  private volatile boolean hasStoredUnconfirmed;

  public IntentStore(StateStore store, String groupId) {
    stored = new StoredRows(store, "engine.intent." + groupId);
  }

  public Leftovers leftovers(Instant now) throws IOException {
    List<Intent> intents = read().content();
    // An intent also looks expired when this host's clock is ahead of its predecessor's.
    Set<String> expired =
        intents.stream()
            .filter(intent -> isOver(intent, now))
            .flatMap(intent -> deletedBy(intent).stream())
            .collect(toImmutableSet());
    hasStoredUnconfirmed |= !expired.isEmpty();
    return new Leftovers(
        intents.stream().filter(intent -> isForeign(intent, now)).findFirst(), expired);
  }

  /** Removes the unconfirmed deletions from the store once none can take effect any more. */
  public void removeExpired(Instant now) {
    if (hasStoredUnconfirmed && unconfirmed.isEmpty()) {
      hasStoredUnconfirmed = false;
      replaceIf(
          intents -> !intents.isEmpty() && intents.stream().allMatch(each -> isOver(each, now)),
          Set.of());
    }
  }

  /** Does not block. It takes effect with the next write. */
  void setUnconfirmed(Set<String> providerIds) {
    unconfirmed = ImmutableSet.copyOf(providerIds);
  }

  void put(Intent intent, Instant now) throws IOException, CloudException {
    StoredRows.Version<List<Intent>> current = read();
    if (current.content().stream()
        .anyMatch(other -> !other.key().equals(intent.key()) && isForeign(other, now))) {
      throw new CloudException(
          CloudError.Kind.CONFLICT, "another autoscaler is changing the group");
    }
    ownKey = intent.key();
    stored.replace(
        current, Stream.concat(Stream.of(intent.toRow()), rowOf(unconfirmed).stream()).toList());
  }

  /**
   * Ends the intent.
   *
   * @param mayStillLand whether some attempt at it may yet take effect
   */
  void clear(Intent intent, boolean mayStillLand) {
    ownKey = intent.key();
    replaceIf(
        intents -> intents.stream().anyMatch(each -> each.key().equals(intent.key())),
        mayStillLand ? Sets.union(unconfirmed, deletedBy(intent)) : unconfirmed);
  }

  boolean isWritable() {
    try {
      stored.tryWrite();
      return true;
    } catch (IOException | RuntimeException e) {
      return false;
    }
  }

  /** Only logs a failure, since the intent is overwritten by the next, or expires. */
  private void replaceIf(Predicate<List<Intent>> condition, Set<String> stillUnconfirmed) {
    try {
      StoredRows.Version<List<Intent>> current = read();
      if (condition.test(current.content())) {
        stored.replace(current, rowOf(stillUnconfirmed).stream().toList());
      }
    } catch (IOException | RuntimeException e) {
      EngineLog.LOG.warn("A finished intent stays in the state store: {}", e.toString());
    }
  }

  private Optional<Row> rowOf(Set<String> providerIds) {
    if (providerIds.isEmpty()) {
      return Optional.empty();
    }
    hasStoredUnconfirmed = true;
    return Optional.of(
        new Intent.Deleting(Deletion.of(providerIds, UNCONFIRMED_KEY), Instant.EPOCH).toRow());
  }

  private static Set<String> deletedBy(Intent intent) {
    return intent instanceof Intent.Deleting deleting ? deleting.request().providerIds() : Set.of();
  }

  private boolean isForeign(Intent intent, Instant now) {
    return !intent.key().equals(ownKey) && !isOver(intent, now);
  }

  private static boolean isOver(Intent intent, Instant now) {
    return intent.key().equals(UNCONFIRMED_KEY) || intent.hasExpired(now);
  }

  private StoredRows.Version<List<Intent>> read() throws IOException {
    return stored.read(rows -> rows.stream().map(Intent::fromRow).toList());
  }
}
