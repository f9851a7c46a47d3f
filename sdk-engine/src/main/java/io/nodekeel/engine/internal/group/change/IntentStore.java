package io.nodekeel.engine.internal.group.change;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.internal.log.EngineLog;
import io.nodekeel.engine.internal.state.StoredRows;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The one intent that a group may have outstanding. Calls block, and come one at a time. */
public final class IntentStore {
  private final StoredRows stored;

  /** The last intent that this process wrote or took over, which it may therefore overwrite. */
  private volatile String ownKey = "";

  public IntentStore(StateStore store, String groupId) {
    stored = new StoredRows(store, "engine.intent." + groupId);
  }

  /** An unfinished intent of another process, if there is one. */
  public Optional<Intent> orphanedIntent(Instant now) throws IOException {
    return read().content().filter(intent -> isForeign(intent, now));
  }

  void put(Intent intent, Instant now) throws IOException, CloudException {
    StoredRows.Version<Optional<Intent>> current = read();
    if (current
        .content()
        .filter(other -> !other.key().equals(intent.key()) && isForeign(other, now))
        .isPresent()) {
      throw new CloudException(
          CloudError.Kind.CONFLICT, "another autoscaler is changing the group");
    }
    ownKey = intent.key();
    stored.replace(current, List.of(intent.toRow()));
  }

  /** Only logs a failure, since the intent is overwritten by the next, or expires. */
  void clear(Intent intent) {
    ownKey = intent.key();
    try {
      StoredRows.Version<Optional<Intent>> current = read();
      if (current.content().map(Intent::key).equals(Optional.of(intent.key()))) {
        stored.replace(current, List.of());
      }
    } catch (IOException | RuntimeException e) {
      EngineLog.LOG.warn("A finished intent stays in the state store: {}", e.toString());
    }
  }

  boolean isWritable() {
    try {
      stored.tryWrite();
      return true;
    } catch (IOException | RuntimeException e) {
      return false;
    }
  }

  private boolean isForeign(Intent intent, Instant now) {
    return !intent.key().equals(ownKey) && !intent.hasExpired(now);
  }

  private StoredRows.Version<Optional<Intent>> read() throws IOException {
    return stored.read(rows -> rows.stream().findFirst().map(Intent::fromRow));
  }
}
