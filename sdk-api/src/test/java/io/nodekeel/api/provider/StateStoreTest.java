package io.nodekeel.api.provider;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class StateStoreTest {
  @Test
  void changesATextOnlyForWhoeverHasSeenItsLatest() throws IOException {
    StateStore store = StateStore.inMemory();

    assertThat(store.compareAndSet("k", null, "one")).isTrue();
    assertThat(store.compareAndSet("k", null, "two")).isFalse();
    assertThat(store.read("k")).contains("one");
    assertThat(store.compareAndSet("k", "one", null)).isTrue();
    assertThat(store.read("k")).isEmpty();
  }
}
