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

/** Keeps one record, as JSON, in the host's state store. */
final class StoredValue<T> {
  private final Gson json = new GsonBuilder().setStrictness(Strictness.STRICT).create();
  private final StateStore store;
  private final String key;
  private final Class<T> type;
  private @Nullable String lastRead;

  StoredValue(StateStore store, String key, Class<T> type) {
    this.store = store;
    this.key = key;
    this.type = type;
  }

  /** Always asks the store, since another replica may have led in the meantime. */
  Optional<T> read() throws CloudException {
    try {
      Optional<String> text = store.read(key);
      Optional<T> value = text.map(stored -> requireNonNull(json.fromJson(stored, type)));
      lastRead = text.orElse(null);
      return value;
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
  void write(T value) throws CloudException {
    replace(json.toJson(value));
  }

  void clear() throws CloudException {
    replace(null);
  }

  private void replace(@Nullable String text) throws CloudException {
    try {
      if (!Objects.equals(text, lastRead) && !store.compareAndSet(key, lastRead, text)) {
        throw new CloudException(
            CloudError.Kind.CONFLICT, "another autoscaler is changing the group");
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
