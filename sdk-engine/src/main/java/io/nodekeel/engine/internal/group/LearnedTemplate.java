package io.nodekeel.engine.internal.group;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Resources;
import java.util.List;
import java.util.Optional;

/**
 * What a group's new nodes really offer, going by the newest that became ready. A provider cannot
 * know what DaemonSets take, and a template that promises too much would be bought again and again.
 */
final class LearnedTemplate {
  private static final String HOSTNAME = "kubernetes.io/hostname";

  /** Taken from a real node even if the template lacks them, since gangs are placed by them. */
  private static final ImmutableSet<String> TOPOLOGY =
      ImmutableSet.of(NodeLabels.ZONE, NodeLabels.GPU_FABRIC);

  private String modelName = "";
  private Optional<NodeShape> basis = Optional.empty();
  private Optional<NodeShape> learned = Optional.empty();

  /** The corrected template. What was learned lapses when the provider's own changes. */
  Optional<NodeShape> correct(Optional<NodeShape> declared) {
    return learned.isPresent() && basis.equals(declared) ? learned : declared;
  }

  /**
   * Learns from a node that has just arrived, and goes on learning from it until the next does.
   *
   * @param declared the provider's template
   */
  void observe(Node node, boolean arrived, Optional<NodeShape> declared) {
    if (arrived) {
      modelName = node.name();
      basis = declared;
    }
    if (node.name().equals(modelName)) {
      NodeShape.Builder shape = lessOverhead(node).gpus(node.shape().gpus());
      learned =
          Optional.of(
              basis
                  .map(template -> describe(shape, node.shape(), template))
                  .orElseGet(() -> describe(shape, node.shape())));
    }
  }

  /** One node's stray labels and taints must not stand for the group. */
  private static NodeShape describe(NodeShape.Builder shape, NodeShape real, NodeShape template) {
    return shape
        .gpuMemoryMib(real.gpuMemoryMib() > 0 ? real.gpuMemoryMib() : template.gpuMemoryMib())
        .labels(
            Maps.filterKeys(
                real.labels(),
                key ->
                    !key.equals(HOSTNAME)
                        && (template.labels().containsKey(key) || TOPOLOGY.contains(key))))
        .taints(template.taints())
        .build();
  }

  private static NodeShape describe(NodeShape.Builder shape, NodeShape real) {
    return shape
        .gpuMemoryMib(real.gpuMemoryMib())
        .labels(Maps.filterKeys(real.labels(), key -> !key.equals(HOSTNAME)))
        .taints(real.taints())
        .build();
  }

  private static NodeShape.Builder lessOverhead(Node node) {
    List<Pod> daemons =
        node.pods().stream().filter(pod -> pod.mobility() == Pod.Mobility.NODE_BOUND).toList();
    Resources taken =
        daemons.stream().map(pod -> pod.shape().requests()).reduce(Resources.NONE, Resources::plus);
    Resources all = node.shape().allocatable();
    Resources left =
        Resources.of(
            Math.max(0, all.cpuMillis() - taken.cpuMillis()),
            Math.max(0, all.memoryBytes() - taken.memoryBytes()));
    for (String name : all.extended().keySet()) {
      left = left.with(name, Math.max(0, all.amountOf(name) - taken.amountOf(name)));
    }
    return NodeShape.builder(left).maxPods(Math.max(0, node.shape().maxPods() - daemons.size()));
  }
}
