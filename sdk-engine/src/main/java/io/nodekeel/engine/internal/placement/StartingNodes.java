package io.nodekeel.engine.internal.placement;

import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Multimaps;
import io.nodekeel.api.policy.NodeView;
import java.util.Comparator;
import java.util.List;

/**
 * The nodes that have registered and are still starting. A plan knows them only as the first of
 * their group's nodes that are on their way, in the order given here.
 */
public final class StartingNodes {
  private StartingNodes() {}

  /** By group. Those that have pods already come first, as in {@link NewNodes}. */
  public static ImmutableListMultimap<String, NodeView> byGroup(List<NodeView> nodes) {
    return Multimaps.index(
        nodes.stream()
            .filter(view -> view.phase() == NodeView.Phase.STARTING)
            .sorted(Comparator.comparing(view -> Evictions.isDrained(view.node())))
            .toList(),
        view -> view.groupId().orElseThrow());
  }

  /** The bin that stands for each of them in a fleet to which nothing has been added, by name. */
  public static ImmutableBiMap<String, Bin> binsIn(Fleet fleet, List<NodeView> nodes) {
    ImmutableBiMap.Builder<String, Bin> bins = ImmutableBiMap.builder();
    Multimaps.asMap(byGroup(nodes))
        .forEach(
            (groupId, starting) -> {
              List<Bin> upcoming = fleet.newNodes(groupId);
              for (int i = 0; i < Math.min(starting.size(), upcoming.size()); i++) {
                bins.put(starting.get(i).node().name(), upcoming.get(i));
              }
            });
    return bins.buildOrThrow();
  }
}
