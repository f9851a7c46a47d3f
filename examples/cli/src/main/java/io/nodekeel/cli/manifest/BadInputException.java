package io.nodekeel.cli.manifest;

import org.jspecify.annotations.Nullable;

/** A file cannot be read or parsed. The message never quotes the file, which may hold secrets. */
public final class BadInputException extends Exception {
  private static final long serialVersionUID = 1L;

  private final transient @Nullable Position position;

  public BadInputException(@Nullable Position position, String cause) {
    super(cause);
    this.position = position;
  }

  /** The line to print, such as {@code queues.yaml:3:7: error: ...}. */
  String describe(String file) {
    return file + (position == null ? "" : ":" + position) + ": error: " + getMessage();
  }
}
