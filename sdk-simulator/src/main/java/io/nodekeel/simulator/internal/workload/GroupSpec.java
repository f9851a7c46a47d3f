package io.nodekeel.simulator.internal.workload;

import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.provider.CapacityType;
import java.time.Duration;
import java.util.OptionalDouble;

/**
 * A node group of the simulated cloud.
 *
 * @param boot from a node's request until it is ready
 */
public record GroupSpec(
    String name,
    NodeShape shape,
    int min,
    int max,
    OptionalDouble pricePerHour,
    Duration boot,
    CapacityType capacityType) {}
