package io.nodekeel.api.cluster;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * A bound on what a queue's pods request in all. Infinity means no bound.
 *
 * @param gpus devices; fractions count as such
 */
public record Quota(double cpuMillis, double memoryBytes, double gpus) {
  /** No bound on anything. */
  public static final Quota UNLIMITED =
      new Quota(Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY);

  public Quota {
    checkArgument(cpuMillis >= 0 && memoryBytes >= 0 && gpus >= 0, "a quota must not be negative");
  }

  /** A bound on GPUs alone. */
  public static Quota ofGpus(double gpus) {
    return new Quota(UNLIMITED.cpuMillis, UNLIMITED.memoryBytes, gpus);
  }
}
