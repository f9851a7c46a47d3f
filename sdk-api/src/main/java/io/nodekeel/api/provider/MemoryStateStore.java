package io.nodekeel.api.provider;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

final class MemoryStateStore implements StateStore {
  private final Map<String, String> texts = new HashMap<>();

  @Override
  public synchronized Optional<String> read(String key) {
    return Optional.ofNullable(texts.get(key));
  }

  @Override
  public synchronized boolean compareAndSet(
      String key, @Nullable String expected, @Nullable String replacement) {
    if (!Objects.equals(texts.get(key), expected)) {
      return false;
    }
    if (replacement == null) {
      texts.remove(key);
    } else {
      texts.put(key, replacement);
    }
    return true;
  }
}
