package io.nodekeel.api.provider;

import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Small texts that survive a restart, changed by compare-and-set. Calls may block. Implementations
 * are thread-safe. Give each text a format version, and keep secrets out.
 */
public interface StateStore {
  /** A store that lasts as long as the object. */
  static StateStore inMemory() {
    return new MemoryStateStore();
  }

  Optional<String> read(String key) throws IOException;

  /**
   * Changes a text if nobody else has.
   *
   * @param expected the text as last read; null if there was none
   * @param replacement null removes the text
   * @return false, with nothing changed, if the stored text is not {@code expected}
   */
  boolean compareAndSet(String key, @Nullable String expected, @Nullable String replacement)
      throws IOException;
}
