package io.nodekeel.simulator.internal.workload;

import static com.google.common.base.Preconditions.checkArgument;

import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.GroupState;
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
    CapacityType capacityType) {
  /** The group that a provider describes so. Its nodes get the label that names it. */
  public static GroupSpec of(String name, GroupState group, Duration boot) {
    checkArgument(group.template().isPresent(), "group %s has no template", name);
    NodeShape shape = group.template().get().toBuilder().label(NodeLabels.NODE_GROUP, name).build();
    return new GroupSpec(
        name,
        shape,
        group.minSize(),
        group.maxSize(),
        group.pricePerHour(),
        boot,
        group.capacityType());
  }
}
