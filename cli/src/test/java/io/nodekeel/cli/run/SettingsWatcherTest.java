package io.nodekeel.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsWatcherTest {
  private Path file;
  private SettingsWatcher watcher;
  private boolean accepted = true;
  private int reloads;

  @BeforeEach
  void watch(@TempDir Path folder) throws IOException {
    file = Files.writeString(folder.resolve("nodekeel.yaml"), "first");
    watcher = new SettingsWatcher(file);
  }

  @Test
  void aFileThatIsWrittenAgainUnchangedIsNotReloaded() throws IOException {
    Files.writeString(file, "first");
    assertThat(reloadsAfter(100)).isZero();
  }

  @Test
  void aChangeIsReloadedOnceAndOnlyWhenTheWritingHasEnded() throws IOException {
    Files.writeString(file, "sec");
    assertThat(reloadsAfter(1)).isZero();
    Files.writeString(file, "second");
    assertThat(reloadsAfter(1)).isZero();
    assertThat(reloadsAfter(1)).isOne();
    assertThat(reloadsAfter(100)).isOne();
  }

  @Test
  void aRefusedFileIsTriedAgainNowAndThenAndItsReturnAtOnce() throws IOException {
    accepted = false;
    Files.delete(file);
    assertThat(reloadsAfter(SettingsWatcher.POLLS_BETWEEN_TRIES)).isOne();
    assertThat(reloadsAfter(2)).isEqualTo(2);

    accepted = true;
    Files.writeString(file, "first");
    assertThat(reloadsAfter(2)).isEqualTo(3);
    assertThat(reloadsAfter(100)).isEqualTo(3);
  }

  private int reloadsAfter(int polls) {
    for (int poll = 0; poll < polls; poll++) {
      watcher.poll(
          () -> {
            reloads++;
            return accepted;
          });
    }
    return reloads;
  }
}
