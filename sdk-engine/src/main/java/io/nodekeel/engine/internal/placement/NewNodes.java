package io.nodekeel.engine.internal.placement;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.GroupView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Makes the bins of nodes that are on their way or might be bought. */
final class NewNodes {
  /** What every new node of one group starts with. */
  private record Start(Room empty, List<Pod> daemonPods) {}

  /** The DaemonSets that neighbour rules concern. The template has left out what they all take. */
  private final List<PodShape> daemons;

  private final Set<String> tagsRepelled = new HashSet<>();
  private final Map<String, Start> starts = new HashMap<>();

  /** By group, the starting nodes on which the scheduler has already put pods. */
  private final ListMultimap<String, Node> inUse =
      MultimapBuilder.hashKeys().arrayListValues().build();

  NewNodes(List<PodShape> allDaemons) {
    daemons = allDaemons.stream().filter(Topology::concerns).toList();
    daemons.stream()
        .flatMap(daemon -> daemon.neighborRules().stream())
        .filter(NeighborRule.Apart.class::isInstance)
        .forEach(rule -> tagsRepelled.add(rule.tag()));
  }

  /** Notes a starting node, for which one of its group's first bins stands. */
  void addStarting(String groupId, Node node) {
    if (!Evictions.isDrained(node)) {
      inUse.put(groupId, node);
    }
  }

  Bin create(GroupView group, int index) {
    Start start = startOf(group);
    List<Node> used = inUse.isEmpty() ? List.of() : inUse.get(group.id());
    if (index >= used.size()) {
      return new Bin(group, index, start.empty(), start.daemonPods());
    }
    Room room = start.empty();
    List<Pod> residents = new ArrayList<>(start.daemonPods());
    for (Pod pod : used.get(index).pods()) {
      if (pod.mobility() != Pod.Mobility.NODE_BOUND) {
        room = room.take(pod.shape());
        residents.add(pod);
      }
    }
    return new Bin(group, index, room, residents);
  }

  /** Whether a new node of the group brings pods that neighbour rules concern. */
  boolean bringsNeighbors(GroupView group) {
    return !daemons.isEmpty() && !startOf(group).daemonPods().isEmpty();
  }

  /** Whether some DaemonSet's anti-affinity keeps such a pod away. */
  boolean mayRepel(PodShape pod) {
    return !Collections.disjoint(tagsRepelled, pod.tags());
  }

  private Start startOf(GroupView group) {
    return starts.computeIfAbsent(
        group.id(),
        id -> {
          Room empty = Room.empty(group.template().orElseThrow());
          return new Start(
              empty,
              daemons.stream()
                  .filter(empty.shape()::admits)
                  .map(
                      daemon ->
                          Pod.builder("daemon", daemon).mobility(Pod.Mobility.NODE_BOUND).build())
                  .toList());
        });
  }
}
