package io.nodekeel.api.policy;

import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import io.nodekeel.api.cluster.NodeShape;

/**
 * What may still be added to the cluster. An amount is {@link Long#MAX_VALUE} where there is no
 * limit, and negative where the limit is already exceeded.
 */
public record Headroom(long nodes, long cpuMillis, long memoryBytes, long gpus) {
  /** No limits. */
  public static final Headroom UNLIMITED =
      new Headroom(Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE);

  /** How many more nodes of this shape stay within the limits. */
  public int nodesOf(NodeShape shape) {
    long most = Math.min(nodes, times(gpus, shape.gpus()));
    most = Math.min(most, times(cpuMillis, shape.allocatable().cpuMillis()));
    most = Math.min(most, times(memoryBytes, shape.allocatable().memoryBytes()));
    return Ints.saturatedCast(Math.max(0, most));
  }

  /** What is left after adding {@code count} nodes of this shape. */
  public Headroom minus(NodeShape shape, int count) {
    return new Headroom(
        less(nodes, 1, count),
        less(cpuMillis, shape.allocatable().cpuMillis(), count),
        less(memoryBytes, shape.allocatable().memoryBytes(), count),
        less(gpus, shape.gpus(), count));
  }

  private static long times(long left, long each) {
    return each == 0 || left == Long.MAX_VALUE ? Long.MAX_VALUE : left / each;
  }

  private static long less(long left, long each, int count) {
    return left == Long.MAX_VALUE
        ? left
        : LongMath.saturatedSubtract(left, LongMath.saturatedMultiply(each, count));
  }
}
