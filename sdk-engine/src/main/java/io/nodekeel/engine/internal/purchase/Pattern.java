package io.nodekeel.engine.internal.purchase;

import com.google.common.primitives.ImmutableIntArray;
import java.util.Arrays;

/**
 * One way to fill a node.
 *
 * @param podClasses the class of each pod, in an order in which they fit
 */
record Pattern(NodeFiller filler, ImmutableIntArray podClasses) {
  /** How many nodes these pods could fill in this way. */
  int timesAvailable(int[] left) {
    // Most patterns that are asked about have gone stale, which needs no counting.
    for (int i = 0; i < podClasses.length(); i++) {
      if (left[podClasses.get(i)] == 0) {
        return 0;
      }
    }
    int[] sorted = podClasses.toArray();
    Arrays.sort(sorted);
    int times = sorted.length == 0 ? 0 : Integer.MAX_VALUE;
    for (int from = 0, to = 1; to <= sorted.length; to++) {
      if (to == sorted.length || sorted[to] != sorted[from]) {
        times = Math.min(times, left[sorted[from]] / (to - from));
        from = to;
      }
    }
    return times;
  }
}
