package io.nodekeel.api.internal.price;

import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * What a pod would cost on a machine cut to its size, which Cluster Autoscaler's price expander
 * asks of a provider. The expander divides the price of nodes by that of their pods, so the
 * proportions matter more than the level.
 */
public final class ResourcePrices {
  /** The price of a GPU, in CPUs. */
  public static final double GPU_WEIGHT = 50;

  /** The price of a byte of memory, in CPUs. */
  public static final double BYTE_WEIGHT = 0.15 / (1 << 30);

  private ResourcePrices() {}

  /** The price of these resources, in CPUs. */
  public static double weight(Resources resources, double gpus) {
    return resources.cpuMillis() / 1000.0
        + resources.memoryBytes() * BYTE_WEIGHT
        + gpus * GPU_WEIGHT;
  }

  /**
   * The hourly price of one unit of weight in a group. Empty for a free group, such as a reserved
   * one, whose rate would make every pod worthless.
   */
  public static OptionalDouble rate(OptionalDouble pricePerHour, Optional<NodeShape> template) {
    double price = pricePerHour.orElse(0);
    double weight = template.map(node -> weight(node.allocatable(), node.gpus())).orElse(0.0);
    return price > 0 && weight > 0 ? OptionalDouble.of(price / weight) : OptionalDouble.empty();
  }
}
