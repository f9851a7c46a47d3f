package io.nodekeel.cli.replay;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Opens its file only when a buffer of text is ready or it is flushed, so that a run which stops at
 * a bad setting leaves an earlier file as it was.
 */
final class LazyFileWriter extends Writer {
  private static final int BUFFER_CHARS = 8192;

  private final Path file;
  private final StringBuilder buffer = new StringBuilder();
  private @Nullable Writer opened;

  LazyFileWriter(Path file) {
    this.file = file;
  }

  @Override
  public void write(char[] text, int offset, int length) throws IOException {
    if (buffer.append(text, offset, length).length() >= BUFFER_CHARS) {
      flush();
    }
  }

  @Override
  public void flush() throws IOException {
    if (opened == null) {
      opened = Files.newBufferedWriter(file);
    }
    opened.append(buffer).flush();
    buffer.setLength(0);
  }

  @Override
  public void close() throws IOException {
    try (Writer writer = opened) {
      if (writer != null) {
        flush();
      }
    }
  }
}
