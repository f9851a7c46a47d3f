package io.nodekeel.engine.internal.policy.cost;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;

/**
 * How many more nodes the cloud's advice lets one expect of each group. Advice is read less often
 * than nodes are bought, so those that were ordered since it last changed, and have yet to arrive,
 * count against it.
 */
public record CapacityHints(ImmutableMap<String, Hint> byGroup) {
  public static final CapacityHints NONE = new CapacityHints(ImmutableMap.of());

  /**
   * A group's hint as it stands.
   *
   * @param groupSize the least size that the group has had since the hint was first seen
   */
  public record Hint(int nodes, int groupSize) {}

  public CapacityHints updated(ClusterSnapshot snapshot) {
    ImmutableMap.Builder<String, Hint> latest = ImmutableMap.builder();
    for (GroupView group : snapshot.groups().values()) {
      group
          .state()
          .capacityHint()
          .ifPresent(
              nodes -> {
                Hint last = byGroup.get(group.id());
                int size =
                    last != null && last.nodes() == nodes
                        ? Math.min(last.groupSize(), group.size())
                        : group.size();
                latest.put(group.id(), new Hint(nodes, size));
              });
    }
    return new CapacityHints(latest.buildOrThrow());
  }

  public boolean isEmpty() {
    return byGroup.isEmpty();
  }

  /** What is promised beyond the nodes that are on their way; without a hint, any number. */
  public int promised(GroupView group) {
    Hint hint = byGroup.get(group.id());
    return hint == null
        ? Integer.MAX_VALUE
        : Math.max(0, hint.nodes() - Math.min(group.upcoming(), group.size() - hint.groupSize()));
  }
}
