package io.nodekeel.cli.manifest;

import com.google.common.base.CharMatcher;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A file cannot be read or parsed. The message never quotes the file, which may hold secrets. */
public final class BadInputException extends Exception {
  private static final long serialVersionUID = 1L;

  private final transient @Nullable Position position;

  public BadInputException(@Nullable Position position, String cause) {
    super(cause);
    this.position = position;
  }

  /** The same error, with the likely cause if the text around its place shows one. */
  BadInputException withHintFrom(String text) {
    return Optional.ofNullable(position)
        .flatMap(place -> ManifestText.pitfallNear(text, place))
        .map(hint -> new BadInputException(position, getMessage() + "; " + hint))
        .orElse(this);
  }

  /** The line to print, such as {@code queues.yaml:3:7: error: ...}. */
  String describe(String file) {
    String cause = CharMatcher.javaIsoControl().replaceFrom(String.valueOf(getMessage()), ' ');
    return file + (position == null ? "" : ":" + position) + ": error: " + cause;
  }
}
