package io.nodekeel.engine.internal.classic;

import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.engine.internal.placement.Room;
import io.nodekeel.engine.internal.policy.Diagnosis;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/**
 * The new nodes that one group would need: first-fit decreasing, as Cluster Autoscaler estimates.
 */
record Estimate(GroupView group, List<List<Pod>> podsByNode) {
  /** Packs the pods that suit the group onto at most {@code mostNodes} nodes. */
  static Estimate of(GroupView group, Collection<List<Pod>> podsByShape, int mostNodes) {
    Room empty = Room.empty(group.template().orElseThrow());
    List<List<Pod>> largestFirst =
        podsByShape.stream()
            .filter(pods -> Diagnosis.suits(group, pods.get(0).shape()))
            .sorted(
                Comparator.comparingDouble((List<Pod> pods) -> share(pods.get(0), empty.shape()))
                    .reversed())
            .toList();
    List<Room> rooms = new ArrayList<>();
    List<List<Pod>> podsByNode = new ArrayList<>();
    for (List<Pod> alike : largestFirst) {
      int node = 0;
      for (Pod pod : alike) {
        while (node < rooms.size() && !rooms.get(node).hasRoomFor(pod.shape())) {
          node++;
        }
        if (node == mostNodes) {
          break;
        }
        if (node == rooms.size()) {
          rooms.add(empty);
          podsByNode.add(new ArrayList<>());
        }
        rooms.set(node, rooms.get(node).take(pod.shape()));
        podsByNode.get(node).add(pod);
      }
    }
    return new Estimate(group, podsByNode);
  }

  List<Pod> pods() {
    return podsByNode.stream().flatMap(List::stream).toList();
  }

  /** The idle share of CPU plus that of memory. GPUs play no part. */
  double waste() {
    NodeShape template = group.template().orElseThrow();
    return 2 - pods().stream().mapToDouble(pod -> share(pod, template)).sum() / podsByNode.size();
  }

  private static double share(Pod pod, NodeShape node) {
    Resources wanted = pod.shape().requests();
    Resources all = node.allocatable();
    return (double) wanted.cpuMillis() / Math.max(1, all.cpuMillis())
        + (double) wanted.memoryBytes() / Math.max(1, all.memoryBytes());
  }
}
