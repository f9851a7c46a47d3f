package io.nodekeel.api.config;

/** The configuration cannot be used. The message names the place and the cause, and no secret. */
public final class ConfigException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The message is shown to the user as it is, and may have several lines. */
  public ConfigException(String message) {
    super(message);
  }

  /** The cause may be logged, so it must not quote a secret either. */
  public ConfigException(String message, Throwable cause) {
    super(message, cause);
  }
}
