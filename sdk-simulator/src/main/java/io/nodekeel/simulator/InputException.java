package io.nodekeel.simulator;

/**
 * A file cannot be used. The message is for the user, and reads {@code file:line:column: cause}, or
 * {@code file: cause} if the fault has no one place. Its wording may change.
 */
public final class InputException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** For a fault in what the file says. */
  public InputException(String message) {
    super(message);
  }

  /** For a file that could not be read. */
  public InputException(String message, Throwable cause) {
    super(message, cause);
  }
}
