package io.nodekeel.engine.internal.purchase;

import java.util.Arrays;

/**
 * The first classes that suit an offer and still have pods without a node, up to a fixed number.
 */
final class ClassWindow {
  private final int[] suitable;
  private final int[] classes;
  private int count;
  private int next;

  ClassWindow(int[] suitable, int size) {
    this.suitable = suitable;
    classes = new int[Math.min(size, suitable.length)];
  }

  /** Drops the classes that have run out, and takes in the next ones. */
  int[] advance(int[] left) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      if (left[classes[i]] > 0) {
        classes[kept++] = classes[i];
      }
    }
    for (count = kept; count < classes.length && next < suitable.length; next++) {
      if (left[suitable[next]] > 0) {
        classes[count++] = suitable[next];
      }
    }
    return Arrays.copyOf(classes, count);
  }
}
