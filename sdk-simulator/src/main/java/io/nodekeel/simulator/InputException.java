package io.nodekeel.simulator;

/** A workload file cannot be used. The message reads {@code file:line:column: cause}. */
public final class InputException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public InputException(String message) {
    super(message);
  }
}
