package io.nodekeel.simulator.internal.timeline;

import java.time.Duration;

/**
 * An amount that changes in steps, kept in fixed space: whenever time outgrows the slots, they are
 * merged in pairs. Changes may come in any order.
 */
public final class StepSeries {
  static final int SLOTS = 512;
  private static final long NARROWEST_MILLIS = 15_000;

  /** For each slot, the sum of its changes, and the sum of each change times its time. */
  private final double[] changes = new double[SLOTS];

  private final double[] moments = new double[SLOTS];
  private long slotMillis = NARROWEST_MILLIS;

  /** The width of the slots that hold this much time. */
  public static long slotMillisFor(long millis) {
    long width = NARROWEST_MILLIS;
    while (millis / width >= SLOTS) {
      width *= 2;
    }
    return width;
  }

  public void change(Duration time, double amount) {
    long millis = time.toMillis();
    for (; millis / slotMillis >= SLOTS; slotMillis *= 2) {
      mergePairs(changes);
      mergePairs(moments);
    }
    int slot = (int) (millis / slotMillis);
    changes[slot] += amount;
    moments[slot] += amount * millis;
  }

  /**
   * The exact integral from 0, in amount times milliseconds.
   *
   * @param millis the edge of a slot, or no earlier than the last change
   */
  public double areaUntil(long millis) {
    double area = 0;
    for (int slot = 0; slot < SLOTS && slot * slotMillis < millis; slot++) {
      area += changes[slot] * millis - moments[slot];
    }
    return Math.max(0, area);
  }

  /** The mean in each step up to {@code endMillis}. Steps are no narrower than the slots. */
  public double[] means(long stepMillis, long endMillis) {
    double[] means = new double[(int) ((endMillis + stepMillis - 1) / stepMillis)];
    double before = 0;
    for (int step = 0; step < means.length; step++) {
      long until = Math.min(endMillis, (step + 1) * stepMillis);
      double area = areaUntil(until);
      means[step] = Math.max(0, area - before) / (until - step * stepMillis);
      before = area;
    }
    return means;
  }

  private static void mergePairs(double[] slots) {
    for (int slot = 0; slot < SLOTS; slot++) {
      slots[slot] = slot < SLOTS / 2 ? slots[2 * slot] + slots[2 * slot + 1] : 0;
    }
  }
}
