package io.nodekeel.api.provider;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;

/**
 * A failure in the cloud, classed by what to do next.
 *
 * @param message for a person: the cloud's own code and request id help, secrets must not appear
 */
public record CloudError(Kind kind, String message) {
  /** What went wrong. */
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

  public CloudError {
    requireNonNull(kind);
    requireNonNull(message);
  }

  @Override
  public String toString() {
    return Ascii.toLowerCase(kind.name()).replace('_', ' ') + ": " + message;
  }
}
