package io.nodekeel.engine.internal.policy;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Which pods the last pass packed together on each new node. Packing them afresh while the nodes
 * boot would come out worse than the search that chose those nodes, and buy more.
 */
record Nominations(ImmutableMap<String, Assignment.NewNode> byPod) {
  static final Nominations NONE = new Nominations(ImmutableMap.of());

  /** The upcoming node of each pod that is still pending. */
  Map<String, Bin> resolve(List<Pod> pending, Fleet fleet) {
    Map<String, TreeMap<Integer, List<String>>> packedTogether = new HashMap<>();
    for (Pod pod : pending) {
      Assignment.NewNode slot = byPod.get(pod.id());
      if (slot != null) {
        packedTogether
            .computeIfAbsent(slot.groupId(), id -> new TreeMap<>())
            .computeIfAbsent(slot.index(), index -> new ArrayList<>())
            .add(pod.id());
      }
    }
    Map<String, Bin> bins = new HashMap<>();
    packedTogether.forEach(
        (groupId, nodes) -> {
          // Nodes arrive in order, so if fewer are on their way now, the first ones have arrived.
          List<Bin> upcoming = fleet.newNodes(groupId);
          Iterator<Bin> next = upcoming.iterator();
          for (List<String> podIds :
              Iterables.skip(nodes.values(), Math.max(0, nodes.size() - upcoming.size()))) {
            Bin bin = next.next();
            podIds.forEach(podId -> bins.put(podId, bin));
          }
        });
    return bins;
  }
}
