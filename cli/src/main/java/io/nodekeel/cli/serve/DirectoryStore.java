package io.nodekeel.cli.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.nodekeel.api.provider.StateStore;
import java.io.Closeable;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A state store with a file for each key. One process at a time can have it open. */
final class DirectoryStore implements StateStore, Closeable {
  private final Path directory;
  private final FileChannel lock;

  private DirectoryStore(Path directory, FileChannel lock) {
    this.directory = directory;
    this.lock = lock;
  }

  static DirectoryStore open(Path directory) throws IOException {
    Files.createDirectories(directory);
    FileChannel lock = FileChannel.open(directory.resolve("lock"), CREATE, WRITE);
    try {
      if (lock.tryLock() == null) {
        throw new OverlappingFileLockException();
      }
      return new DirectoryStore(directory, lock);
    } catch (OverlappingFileLockException e) {
      lock.close();
      throw new IOException("another bridge is using " + directory, e);
    }
  }

  @Override
  public synchronized Optional<String> read(String key) throws IOException {
    try {
      return Optional.of(Files.readString(fileOf(key)));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public synchronized boolean compareAndSet(
      String key, @Nullable String expected, @Nullable String replacement) throws IOException {
    if (!read(key).equals(Optional.ofNullable(expected))) {
      return false;
    }
    if (replacement == null) {
      Files.deleteIfExists(fileOf(key));
    } else {
      Path draft = directory.resolve("draft");
      Files.writeString(draft, replacement, CREATE, WRITE, TRUNCATE_EXISTING, SYNC);
      Files.move(draft, fileOf(key), StandardCopyOption.ATOMIC_MOVE);
    }
    return true;
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }

  private Path fileOf(String key) {
    return directory.resolve(URLEncoder.encode(key, UTF_8) + ".state");
  }
}
