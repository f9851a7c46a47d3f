package io.nodekeel.simulator.internal.faults.check;

/** A check that failed, and what it saw. */
public record Breach(Check check, String detail) {
  @Override
  public String toString() {
    return "promise "
        + check.promise()
        + " is broken. "
        + check.statement()
        + ", but "
        + detail
        + ".";
  }
}
