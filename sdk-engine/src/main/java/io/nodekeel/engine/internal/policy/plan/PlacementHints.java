package io.nodekeel.engine.internal.policy.plan;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Where the last pass put each pending pod. Packing them afresh while the nodes boot would come out
 * worse than the search that chose those nodes, and buy more.
 */
public record PlacementHints(ImmutableMap<String, Assignment.Target> byPod) {
  static final PlacementHints NONE = new PlacementHints(ImmutableMap.of());

  /** A pod's node, and its place in the order in which the pods were put on their nodes. */
  public record Resolved(Bin bin, int rank) {}

  /**
   * The node of each pod that is still pending, if that node is still there or still coming.
   *
   * @param starting the bins that stand for starting nodes, by name
   */
  Map<String, Resolved> resolve(Iterable<Pod> pending, Fleet fleet, Map<String, Bin> starting) {
    Map<String, Bin> bins = new LinkedHashMap<>();
    Map<String, TreeMap<Integer, List<String>>> packedTogether = new HashMap<>();
    for (Pod pod : pending) {
      Assignment.Target target = byPod.get(pod.id());
      if (target == null) {
        // After a restart, only the nominations tell what was planned.
        target = pod.nominatedNode().map(Assignment.ExistingNode::new).orElse(null);
      }
      if (target instanceof Assignment.NewNode slot) {
        packedTogether
            .computeIfAbsent(slot.groupId(), id -> new TreeMap<>())
            .computeIfAbsent(slot.index(), index -> new ArrayList<>())
            .add(pod.id());
      } else if (target instanceof Assignment.ExistingNode node) {
        Optional.ofNullable(starting.get(node.name()))
            .or(() -> fleet.named(node.name()))
            .ifPresent(bin -> bins.put(pod.id(), bin));
      }
    }
    Set<Bin> taken = starting.isEmpty() ? Set.of() : new HashSet<>(bins.values());
    packedTogether.forEach(
        (groupId, nodes) -> {
          // Nodes arrive in order, so if fewer are on their way now, the first ones have arrived.
          List<Bin> upcoming =
              fleet.newNodes(groupId).stream().filter(bin -> !taken.contains(bin)).toList();
          Iterator<Bin> next = upcoming.iterator();
          for (List<String> podIds :
              Iterables.skip(nodes.values(), Math.max(0, nodes.size() - upcoming.size()))) {
            Bin bin = next.next();
            podIds.forEach(podId -> bins.put(podId, bin));
          }
        });
    Map<String, Resolved> ranked = new HashMap<>();
    for (String podId : byPod.keySet()) {
      Bin bin = bins.get(podId);
      if (bin != null) {
        ranked.put(podId, new Resolved(bin, ranked.size()));
      }
    }
    if (ranked.size() < bins.size()) {
      bins.forEach((podId, bin) -> ranked.putIfAbsent(podId, new Resolved(bin, ranked.size())));
    }
    return ranked;
  }
}
