package io.nodekeel.engine.internal.classic;

import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.engine.internal.explain.Diagnosis;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/**
 * The new nodes that one group would need: first-fit decreasing, as Cluster Autoscaler estimates.
 */
record Estimate(GroupView group, int nodes, List<Pod> pods) {
  /** Adds at most {@code mostNodes} nodes to the fleet, and puts the pods that suit them there. */
  static Estimate fill(
      Fleet fleet, GroupView group, Collection<List<Pod>> podsByShape, int mostNodes) {
    NodeShape template = group.template().orElseThrow();
    List<List<Pod>> largestFirst =
        podsByShape.stream()
            .filter(pods -> Diagnosis.suits(group, pods.get(0).shape()))
            .sorted(
                Comparator.comparingDouble((List<Pod> pods) -> share(pods.get(0), template))
                    .reversed())
            .toList();
    List<Bin> bins = new ArrayList<>();
    List<Pod> placed = new ArrayList<>();
    for (List<Pod> alike : largestFirst) {
      int node = 0;
      for (Pod pod : alike) {
        while (node < bins.size() && !fleet.place(pod, bins.get(node))) {
          node++;
        }
        if (node == bins.size()
            && (node == mostNodes || !placeOnNewNode(fleet, group, pod, bins))) {
          break;
        }
        placed.add(pod);
      }
    }
    return new Estimate(group, bins.size(), placed);
  }

  /** The idle share of CPU plus that of memory. GPUs play no part. */
  double waste() {
    NodeShape template = group.template().orElseThrow();
    return 2 - pods.stream().mapToDouble(pod -> share(pod, template)).sum() / nodes;
  }

  private static boolean placeOnNewNode(Fleet fleet, GroupView group, Pod pod, List<Bin> bins) {
    int mark = fleet.mark();
    Bin bin = fleet.addNode(group);
    if (!fleet.place(pod, bin)) {
      fleet.rollBack(mark);
      return false;
    }
    return bins.add(bin);
  }

  private static double share(Pod pod, NodeShape node) {
    Resources wanted = pod.shape().requests();
    Resources all = node.allocatable();
    return (double) wanted.cpuMillis() / Math.max(1, all.cpuMillis())
        + (double) wanted.memoryBytes() / Math.max(1, all.memoryBytes());
  }
}
