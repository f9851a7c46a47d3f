package io.nodekeel.engine;

import io.nodekeel.api.provider.StateStore;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** A state store whose keys a test can make unreadable or unwritable. */
final class FaultyStore implements StateStore {
  static final String WORDS = "etcd is out of space";

  final AtomicInteger calls = new AtomicInteger();
  volatile Predicate<String> unreadable = key -> false;
  volatile Predicate<String> unwritable = key -> false;

  private final StateStore texts = StateStore.inMemory();

  void mend() {
    unreadable = key -> false;
    unwritable = key -> false;
  }

  @Override
  public Optional<String> read(String key) throws IOException {
    check(unreadable, key);
    return texts.read(key);
  }

  @Override
  public boolean compareAndSet(String key, String expected, String replacement) throws IOException {
    check(unwritable, key);
    return texts.compareAndSet(key, expected, replacement);
  }

  private void check(Predicate<String> refuses, String key) throws IOException {
    calls.incrementAndGet();
    if (Thread.currentThread().isInterrupted()) {
      throw new IOException("interrupted");
    } else if (refuses.test(key)) {
      throw new IOException(WORDS);
    }
  }
}
