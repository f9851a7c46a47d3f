package io.nodekeel.cli.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A new file that grows by whole lines, whatever ends the process. */
final class AppendedFile implements AutoCloseable {
  private final FileChannel channel;

  AppendedFile(Path file) throws IOException {
    channel = FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
  }

  /** Adds all of the lines or none. */
  void append(String lines) throws IOException {
    long whole = channel.position();
    try {
      for (ByteBuffer bytes = UTF_8.encode(lines); bytes.hasRemaining(); ) {
        channel.write(bytes);
      }
      if (!lines.isEmpty()) {
        channel.force(false);
      }
    } catch (IOException e) {
      channel.truncate(whole);
      throw e;
    }
  }

  long size() throws IOException {
    return channel.position();
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
