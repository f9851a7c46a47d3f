package io.nodekeel.gcp.machinepool.internal;

import java.util.function.BooleanSupplier;

/** Whether this replica may change anything. Thread-safe if {@code leads} is. */
public record Leadership(BooleanSupplier leads) {
  /** Ends the pass of a replica that does not lead. */
  public static final class NotLeadingException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private NotLeadingException() {
      super("this replica does not lead");
    }
  }

  /** Call it before each change, since a pass can outlast the lease. */
  public void require() {
    if (!leads.getAsBoolean()) {
      throw new NotLeadingException();
    }
  }
}
