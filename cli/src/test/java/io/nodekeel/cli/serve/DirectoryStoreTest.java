package io.nodekeel.cli.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DirectoryStoreTest {
  private static final String KEY = "../acme/removal";

  @TempDir Path directory;

  @Test
  void comparesBeforeItSetsAndOutlivesARestart() throws IOException {
    try (DirectoryStore store = DirectoryStore.open(directory)) {
      assertThat(store.compareAndSet(KEY, null, "a long first text")).isTrue();
      assertThat(store.compareAndSet(KEY, null, "lost")).isFalse();
      assertThat(store.compareAndSet(KEY, "a long first text", "second")).isTrue();
      assertThatThrownBy(() -> DirectoryStore.open(directory))
          .hasMessageContaining("another bridge");
    }
    try (DirectoryStore store = DirectoryStore.open(directory)) {
      assertThat(store.read(KEY)).contains("second");
      assertThat(store.compareAndSet(KEY, "second", null)).isTrue();
      assertThat(store.read(KEY)).isEmpty();
    }
  }
}
