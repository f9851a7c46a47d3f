package io.nodekeel.api.provider;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import org.jspecify.annotations.Nullable;

/** A failure in the cloud, classed by what to do next. Immutable, and equal by value. */
public final class CloudError {
  /** What went wrong. Later releases may add constants. */
  public enum Kind {
    /** The cloud has no such machine now. The group is backed off and others are tried. */
    OUT_OF_CAPACITY,
    /** An account limit is reached. Groups that share it are backed off. */
    QUOTA,
    /** Too many calls. The same request is repeated later. */
    THROTTLED,
    /** The group is not as the request assumed. It is read again and planned again. */
    CONFLICT,
    /** The group or instance does not exist. */
    NOT_FOUND,
    /** The credentials are bad or lack a permission. */
    DENIED,
    /** The cloud will never accept this request. */
    INVALID,
    /** The call failed, perhaps after taking effect. The same request is repeated later. */
    TRANSIENT;

    /** Whether repeating the same request may succeed. */
    public boolean isRetryable() {
      return this == THROTTLED || this == TRANSIENT;
    }
  }

  private final Kind kind;
  private final String message;

  /**
   * The message is for a person. The cloud's own code and request id help; secrets must not appear.
   */
  public CloudError(Kind kind, String message) {
    this.kind = requireNonNull(kind);
    this.message = requireNonNull(message);
  }

  public Kind kind() {
    return kind;
  }

  public String message() {
    return message;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CloudError that && kind == that.kind && message.equals(that.message);
  }

  @Override
  public int hashCode() {
    return message.hashCode();
  }

  @Override
  public String toString() {
    return Ascii.toLowerCase(kind.name()).replace('_', ' ') + ": " + message;
  }
}
