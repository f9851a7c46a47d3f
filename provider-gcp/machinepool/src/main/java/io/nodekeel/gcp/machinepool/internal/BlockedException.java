package io.nodekeel.gcp.machinepool.internal;

/** The pool cannot go on until someone changes something. It becomes a condition. */
public final class BlockedException extends Exception {
  private static final long serialVersionUID = 1;

  private final String reason;

  public BlockedException(String reason, String message) {
    super(message);
    this.reason = reason;
  }

  public String reason() {
    return reason;
  }
}
