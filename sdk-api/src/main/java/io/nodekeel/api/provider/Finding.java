package io.nodekeel.api.provider;

import static java.util.Objects.requireNonNull;

/** The outcome of one of a provider's {@linkplain CloudProvider#diagnose checks}. Immutable. */
public final class Finding {
  /** How much it matters. Later releases may add constants. */
  public enum Level {
    OK,
    /** Scaling works, but something is lost or at risk, or the check could not be made. */
    WARNING,
    /** Scaling will fail. */
    ERROR
  }

  private final Level level;
  private final String subject;
  private final String message;

  private Finding(Level level, String subject, String message) {
    this.level = requireNonNull(level);
    this.subject = requireNonNull(subject);
    this.message = requireNonNull(message);
  }

  /**
   * Makes a finding.
   *
   * @param subject what was checked, such as a permission. If the finding is about one group only,
   *     have the group's ID in it as a word of its own: {@code nodekeel doctor} then leaves it out
   *     where the group is not managed
   * @param message what was found and, unless all is well, what to do about it
   */
  public static Finding of(Level level, String subject, String message) {
    return new Finding(level, subject, message);
  }

  public Level level() {
    return level;
  }

  public String subject() {
    return subject;
  }

  public String message() {
    return message;
  }

  @Override
  public String toString() {
    return level + " " + subject + ": " + message;
  }
}
