package io.nodekeel.api.config;

/** The configuration cannot be used. The message names the place and the cause, and no secret. */
public final class ConfigException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public ConfigException(String message) {
    super(message);
  }

  public ConfigException(String message, Throwable cause) {
    super(message, cause);
  }
}
