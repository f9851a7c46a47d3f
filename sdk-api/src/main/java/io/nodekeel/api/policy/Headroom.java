package io.nodekeel.api.policy;

import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import io.nodekeel.api.cluster.NodeShape;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What may still be added to the cluster. An amount is {@link Long#MAX_VALUE} where there is no
 * limit, and negative where the limit is already exceeded. The limits on cost and on GPU models
 * depend on the group, and are not here; {@link Placement#addNode} heeds them all. Immutable, and
 * equal by value.
 */
public final class Headroom {
  /** No limits. */
  public static final Headroom UNLIMITED =
      new Headroom(Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE);

  private final long nodes;
  private final long cpuMillis;
  private final long memoryBytes;
  private final long gpus;

  public Headroom(long nodes, long cpuMillis, long memoryBytes, long gpus) {
    this.nodes = nodes;
    this.cpuMillis = cpuMillis;
    this.memoryBytes = memoryBytes;
    this.gpus = gpus;
  }

  public long nodes() {
    return nodes;
  }

  public long cpuMillis() {
    return cpuMillis;
  }

  public long memoryBytes() {
    return memoryBytes;
  }

  public long gpus() {
    return gpus;
  }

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

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Headroom that
        && nodes == that.nodes
        && cpuMillis == that.cpuMillis
        && memoryBytes == that.memoryBytes
        && gpus == that.gpus;
  }

  @Override
  public int hashCode() {
    return Objects.hash(nodes, cpuMillis, memoryBytes, gpus);
  }

  @Override
  public String toString() {
    return "%s nodes, %sm CPU, %s bytes, %s GPUs".formatted(nodes, cpuMillis, memoryBytes, gpus);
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
