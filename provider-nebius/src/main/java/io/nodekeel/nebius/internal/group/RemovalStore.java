package io.nodekeel.nebius.internal.group;

import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.Strictness;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.StateStore;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps one group's {@link Removal} in the host's state store. */
final class RemovalStore {
  private final Gson json = new GsonBuilder().setStrictness(Strictness.STRICT).create();
  private final StateStore store;
  private final String key;
  private @Nullable String lastRead;

  RemovalStore(StateStore store, String groupId) {
    this.store = store;
    key = "nebius.removal." + groupId;
  }

  /** Always asks the store, since another replica may have led in the meantime. */
  Optional<Removal> read() throws CloudException {
    try {
      Optional<String> text = store.read(key);
      Optional<Removal> removal =
          text.map(stored -> requireNonNull(json.fromJson(stored, Removal.class)));
      lastRead = text.orElse(null);
      return removal;
    } catch (IOException e) {
      throw unavailable(e);
    } catch (RuntimeException e) {
      throw new CloudException(
          CloudError.Kind.INVALID,
          "the stored state '"
              + key
              + "' is damaged or from a later release; upgrade, or remove it",
          e);
    }
  }

  /** Replaces what was last read or written. */
  void write(Removal removal) throws CloudException {
    replace(json.toJson(removal));
  }

  void clear() throws CloudException {
    replace(null);
  }

  private void replace(@Nullable String text) throws CloudException {
    try {
      if (!Objects.equals(text, lastRead) && !store.compareAndSet(key, lastRead, text)) {
        throw new CloudException(
            CloudError.Kind.CONFLICT, "another autoscaler is shrinking the group");
      }
      lastRead = text;
    } catch (IOException e) {
      throw unavailable(e);
    }
  }

  private CloudException unavailable(IOException cause) {
    return new CloudException(
        CloudError.Kind.TRANSIENT,
        "the stored state '" + key + "' is out of reach: " + cause,
        cause);
  }
}
