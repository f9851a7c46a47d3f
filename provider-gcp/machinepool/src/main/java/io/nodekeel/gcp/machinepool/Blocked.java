package io.nodekeel.gcp.machinepool;

/** The pool cannot go on until someone changes something. It becomes a condition. */
final class Blocked extends Exception {
  private static final long serialVersionUID = 1;

  private final String reason;

  Blocked(String reason, String message) {
    super(message);
    this.reason = reason;
  }

  String reason() {
    return reason;
  }
}
