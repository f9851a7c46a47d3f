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
  private record InitialState(Room empty, List<Pod> daemonPods) {}

  /**
   * The DaemonSets that neighbour rules concern. The resources of all DaemonSets are already
   * subtracted from the template.
   */
  private final List<PodShape> daemons;

  private final Set<String> antiAffinityTags = new HashSet<>();
  private final Map<String, InitialState> initialStates = new HashMap<>();

  /** By group, the starting nodes on which the scheduler has already put pods. */
  private final ListMultimap<String, Node> inUse =
      MultimapBuilder.hashKeys().arrayListValues().build();

  NewNodes(List<PodShape> allDaemons) {
    daemons = allDaemons.stream().filter(Topology::concerns).toList();
    daemons.stream()
        .flatMap(daemon -> daemon.neighborRules().stream())
        .filter(NeighborRule.Apart.class::isInstance)
        .forEach(rule -> antiAffinityTags.add(rule.tag()));
  }

  /** Notes a starting node, for which one of its group's first bins stands. */
  void addStarting(String groupId, Node node) {
    if (!Evictions.isDrained(node)) {
      inUse.put(groupId, node);
    }
  }

  Bin create(GroupView group, int index) {
    InitialState initial = initialStateOf(group);
    List<Node> used = inUse.isEmpty() ? List.of() : inUse.get(group.id());
    if (index >= used.size()) {
      return new Bin(group, index, initial.empty(), initial.daemonPods());
    }
    Room room = initial.empty();
    List<Pod> initialPods = new ArrayList<>(initial.daemonPods());
    for (Pod pod : used.get(index).pods()) {
      if (pod.mobility() != Pod.Mobility.NODE_BOUND) {
        room = room.take(pod.shape());
        initialPods.add(pod);
      }
    }
    return new Bin(group, index, room, initialPods);
  }

  /** Whether a new node of the group brings pods that neighbour rules concern. */
  boolean bringsNeighbors(GroupView group) {
    return !daemons.isEmpty() && !initialStateOf(group).daemonPods().isEmpty();
  }

  /** Whether some DaemonSet's anti-affinity keeps such a pod away. */
  boolean hasAntiAffinityTo(PodShape pod) {
    return !Collections.disjoint(antiAffinityTags, pod.tags());
  }

  private InitialState initialStateOf(GroupView group) {
    return initialStates.computeIfAbsent(
        group.id(),
        id -> {
          Room empty = EmptyRoom.of(group).orElseThrow();
          return new InitialState(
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
