package io.nodekeel.engine.internal.placement;

import java.util.function.BooleanSupplier;

/**
 * The work that planning has done, counted and not timed so that results repeat. One unit is about
 * one look at one node. Not thread-safe.
 */
public final class Effort {
  private long spent;
  private boolean interruptible;

  /** Ends the planning of a thread that has been interrupted, as it is after policy-timeout. */
  public static void heedInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw new IllegalStateException("planning was interrupted");
    }
  }

  /** For a policy's own fleet. A pass that uses one must not end for an interrupt. */
  public void endOnInterrupt() {
    interruptible = true;
  }

  public void add(long units) {
    if (interruptible) {
      heedInterrupt();
    }
    spent += units;
  }

  /** Says, each time that it is asked, whether less than so much has been spent since now. */
  public BooleanSupplier allowance(long units) {
    long end = spent + units;
    return () -> spent < end;
  }
}
