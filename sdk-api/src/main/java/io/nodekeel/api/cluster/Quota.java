package io.nodekeel.api.cluster;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A bound on what a queue's pods request in all. Infinity means no bound. Immutable, and equal by
 * value.
 */
public final class Quota {
  /** No bound on anything. */
  public static final Quota UNLIMITED =
      new Quota(Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY);

  private final double cpuMillis;
  private final double memoryBytes;
  private final double gpus;

  public Quota(double cpuMillis, double memoryBytes, double gpus) {
    checkArgument(cpuMillis >= 0 && memoryBytes >= 0 && gpus >= 0, "a quota must not be negative");
    this.cpuMillis = cpuMillis;
    this.memoryBytes = memoryBytes;
    this.gpus = gpus;
  }

  /** A bound on GPUs alone. */
  public static Quota ofGpus(double gpus) {
    return new Quota(UNLIMITED.cpuMillis, UNLIMITED.memoryBytes, gpus);
  }

  public double cpuMillis() {
    return cpuMillis;
  }

  public double memoryBytes() {
    return memoryBytes;
  }

  /** In devices; fractions count as such. */
  public double gpus() {
    return gpus;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Quota that
        && Double.compare(cpuMillis, that.cpuMillis) == 0
        && Double.compare(memoryBytes, that.memoryBytes) == 0
        && Double.compare(gpus, that.gpus) == 0;
  }

  @Override
  public int hashCode() {
    return Objects.hash(cpuMillis, memoryBytes, gpus);
  }

  @Override
  public String toString() {
    return "%sm CPU, %s bytes, %s GPUs".formatted(cpuMillis, memoryBytes, gpus);
  }
}
