package io.nodekeel.cli.record;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.math.LongMath;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.provider.GroupState;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** One row of the groups file. It widens as needed, so that whatever ran on its nodes fits it. */
final class RecordedGroup {
  /** Labels that differ from node to node. A replay's nodes cannot have them. */
  private static final ImmutableSet<String> LABELS_OF_ONE_NODE =
      ImmutableSet.of(NodeLabels.NAME, NodeLabels.HOSTNAME, NodeLabels.ZONE);

  private static final ImmutableList<String> PASSING_TAINTS =
      ImmutableList.of(
          "node.kubernetes.io/",
          "node.cloudprovider.kubernetes.io/",
          "karpenter.sh/",
          "ToBeDeletedBy",
          "DeletionCandidateOf",
          Taint.OWN_KEY);

  final String name;

  /** What the provider says of it; empty if only its nodes are known. */
  final Optional<GroupState> declared;

  private final Map<String, String> labels;
  private NodeShape shape;
  private int peakNodes;

  RecordedGroup(String name, NodeShape first, Optional<GroupState> declared) {
    this.name = name;
    this.declared = declared;
    labels = new HashMap<>(first.labels());
    shape = first;
    keepTaints(taint -> PASSING_TAINTS.stream().noneMatch(taint.key()::startsWith));
  }

  Optional<String> gpuModel() {
    return shape.gpus() == 0 ? Optional.empty() : GpuModels.of(labels);
  }

  /** Whether a replay's nodes of this group can be given the label. */
  boolean has(String key, String value) {
    return key.equals(NodeLabels.NODE_GROUP)
        ? value.equals(name)
        : !LABELS_OF_ONE_NODE.contains(key) && value.equals(labels.get(key));
  }

  /** Whether a node that the provider did not list at the start could be one of these. */
  boolean resembles(NodeShape node) {
    long cpu = shape.allocatable().cpuMillis();
    return node.gpus() == shape.gpus()
        && Math.abs(node.allocatable().cpuMillis() - cpu) <= cpu / 4
        && declared.flatMap(GroupState::template).stream()
            .flatMap(template -> template.labels().entrySet().stream())
            .allMatch(
                label ->
                    label
                        .getValue()
                        .equals(node.labels().getOrDefault(label.getKey(), label.getValue())));
  }

  /** Updates the group from one of its nodes: its taints, and its resources less DaemonSets. */
  void learnFrom(NodeShape node) {
    if (gpuModel().isEmpty() || peakNodes == 0) {
      node.labels().forEach(labels::putIfAbsent);
    }
    if (declared.isEmpty()) {
      widen(node.allocatable(), node.gpus());
      keepTaints(node.taints()::contains);
    }
  }

  void makeRoomFor(PodShape pod) {
    widen(pod.requests(), pod.gpus().devices());
    keepTaints(pod::tolerates);
  }

  void countNodes(int nodes) {
    peakNodes = Math.max(peakNodes, nodes);
  }

  int peakNodes() {
    return Math.max(1, peakNodes);
  }

  /** Of a node's many labels it has those in {@code selectedBy}, and the GPU model. */
  NodeShape template(Set<String> selectedBy) {
    NodeShape.Builder template =
        shape.toBuilder().labels(new TreeMap<>(Maps.filterKeys(labels, selectedBy::contains)));
    gpuModel().ifPresent(model -> template.label(NodeLabels.GPU_MODEL, model));
    // A provider's template has a zone or a fabric only if all of the group's nodes share it.
    for (String key : List.of(NodeLabels.ZONE, NodeLabels.GPU_FABRIC)) {
      declared
          .flatMap(GroupState::template)
          .map(own -> own.labels().get(key))
          .ifPresent(value -> template.label(key, value));
    }
    return template.build();
  }

  private void widen(Resources room, int gpus) {
    Resources known = shape.allocatable();
    long mebibytes =
        LongMath.divide(
            Math.max(known.memoryBytes(), room.memoryBytes()), 1 << 20, RoundingMode.CEILING);
    shape =
        shape.toBuilder()
            .allocatable(Resources.ofMib(Math.max(known.cpuMillis(), room.cpuMillis()), mebibytes))
            .gpus(Math.max(shape.gpus(), gpus))
            .maxPods(Math.max(1, shape.maxPods()))
            .build();
  }

  private void keepTaints(Predicate<Taint> kept) {
    shape = shape.toBuilder().taints(shape.taints().stream().filter(kept).toList()).build();
  }
}
