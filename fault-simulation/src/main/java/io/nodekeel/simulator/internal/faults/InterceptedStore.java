package io.nodekeel.simulator.internal.faults;

import io.nodekeel.api.provider.StateStore;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The state store behind a {@link CallInterceptor}. */
record InterceptedStore(StateStore store, CallInterceptor interceptor) implements StateStore {
  @Override
  public Optional<String> read(String key) throws IOException {
    return interceptor.read("read " + key, () -> store.read(key));
  }

  @Override
  public boolean compareAndSet(String key, @Nullable String expected, @Nullable String replacement)
      throws IOException {
    return interceptor.write("write " + key, () -> store.compareAndSet(key, expected, replacement));
  }
}
