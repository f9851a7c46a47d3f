package io.nodekeel.cli.run;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Notices that the settings file has changed. It compares contents, since the kubelet updates a
 * mounted ConfigMap by swapping a link above the file. For one thread at a time.
 */
final class SettingsWatcher {
  /** A file may be refused for a passing cause, such as credentials that are yet to be mounted. */
  static final int POLLS_BETWEEN_TRIES = 30;

  private final Path file;
  private Optional<HashCode> seen;
  private Optional<HashCode> tried;
  private boolean refused;
  private int pollsSinceTry;

  /** Make it before the file is first read, so that no change is missed. */
  SettingsWatcher(Path file) {
    this.file = file;
    seen = contents();
    tried = seen;
  }

  /** Calls {@code reload}, which says whether it succeeded, if the file has changed. */
  void poll(BooleanSupplier reload) {
    Optional<HashCode> before = seen;
    seen = contents();
    // A file that is still being written could be valid and yet lack its limits.
    boolean settled = seen.equals(before);
    if (settled && (!seen.equals(tried) || (refused && ++pollsSinceTry >= POLLS_BETWEEN_TRIES))) {
      tried = seen;
      pollsSinceTry = 0;
      refused = !reload.getAsBoolean();
    }
  }

  /** Empty if it cannot be read, for which the reload then gives the cause. */
  private Optional<HashCode> contents() {
    try {
      return Files.isRegularFile(file)
          ? Optional.of(MoreFiles.asByteSource(file).hash(Hashing.sha256()))
          : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
