package io.nodekeel.simulator.internal.workload;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.simulator.InputException;
import java.nio.file.Path;
import java.util.Set;

/**
 * A workload's groups on their own, to plan for a cluster that has no provider at hand.
 *
 * @param groups by name in the order of the file; none has an instance
 * @param lessDaemonSets the names of those whose templates have DaemonSets taken off
 */
public record NodeGroupsFile(ImmutableMap<String, GroupState> groups, Set<String> lessDaemonSets) {
  /** Throws {@link InputException} if the file cannot be read, is malformed or is too large. */
  public static NodeGroupsFile read(Path file) {
    GroupsFile.Contents contents = GroupsFile.readFully(file);
    ImmutableMap.Builder<String, GroupState> groups = ImmutableMap.builder();
    for (GroupSpec spec : contents.groups()) {
      GroupState.Builder group =
          GroupState.builder(spec.min(), spec.max())
              .template(spec.shape())
              .capacityType(spec.capacityType());
      spec.pricePerHour().ifPresent(group::pricePerHour);
      groups.put(spec.name(), group.build());
    }
    return new NodeGroupsFile(groups.buildOrThrow(), contents.lessDaemonSets());
  }
}
