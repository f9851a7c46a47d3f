package io.nodekeel.simulator.internal.faults;

import io.nodekeel.api.provider.StateStore;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The state store at the end of a {@link Line}. */
record TappedStore(StateStore store, Line line) implements StateStore {
  @Override
  public Optional<String> read(String key) throws IOException {
    return line.read("read " + key, () -> store.read(key));
  }

  @Override
  public boolean compareAndSet(String key, @Nullable String expected, @Nullable String replacement)
      throws IOException {
    return line.write("write " + key, () -> store.compareAndSet(key, expected, replacement));
  }
}
