package io.nodekeel.simulator;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.simulator.internal.workload.GroupsFile;
import java.nio.file.Path;

/**
 * Reads a workload's groups on their own, to plan for a cluster that has no provider at hand.
 * Thread-safe.
 */
public final class NodeGroupsFile {
  private NodeGroupsFile() {}

  /**
   * The bounds, template, price and capacity type of each group, by name in the order of the file.
   * None has an instance.
   *
   * @throws InputException if the file cannot be read, is malformed or is beyond a limit
   */
  public static ImmutableMap<String, GroupState> read(Path file) {
    ImmutableMap.Builder<String, GroupState> groups = ImmutableMap.builder();
    for (GroupSpec spec : GroupsFile.read(file)) {
      GroupState.Builder group =
          GroupState.builder(spec.min(), spec.max())
              .template(spec.shape())
              .capacityType(spec.capacityType());
      spec.pricePerHour().ifPresent(group::pricePerHour);
      groups.put(spec.name(), group.build());
    }
    return groups.buildOrThrow();
  }
}
