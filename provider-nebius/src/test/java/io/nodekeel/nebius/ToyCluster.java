package io.nodekeel.nebius;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Maps;
import com.google.common.collect.Table;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeCondition;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.engine.Cluster;
import io.nodekeel.nebius.emulator.EmulatedNode;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The emulator's nodes, with a scheduler that puts one pod on each. For one thread. */
final class ToyCluster implements Cluster {
  final Map<String, Pod> podsByNode = new HashMap<>();
  final List<Pod> pending = new ArrayList<>();

  /** The pods whose nodes vanished under them. */
  final List<Pod> killed = new ArrayList<>();

  private final NebiusEmulator nebius;
  private final Clock clock;
  private final Map<String, Node> nodes = new LinkedHashMap<>();
  private final Map<String, Taint> taints = new HashMap<>();
  private final Table<String, String, NodeCondition> conditions = HashBasedTable.create();

  ToyCluster(NebiusEmulator nebius, Clock clock) {
    this.nebius = nebius;
    this.clock = clock;
  }

  /** Registers and removes nodes, and binds pods. */
  void sync() {
    Map<String, EmulatedNode> running = Maps.uniqueIndex(nebius.nodes(), EmulatedNode::name);
    nodes.keySet().retainAll(running.keySet());
    Map<String, Pod> homeless = Maps.filterKeys(podsByNode, name -> !running.containsKey(name));
    killed.addAll(homeless.values());
    homeless.clear();
    for (EmulatedNode node : running.values()) {
      nodes.computeIfAbsent(node.name(), name -> register(node));
      conditions.row(node.name()).keySet().retainAll(node.conditions());
      for (String type : node.conditions()) {
        conditions
            .row(node.name())
            .putIfAbsent(type, NodeCondition.of(type, "True", clock.instant()));
      }
      if (!pending.isEmpty()
          && !podsByNode.containsKey(node.name())
          && !taints.containsKey(node.name())) {
        podsByNode.put(node.name(), pending.remove(0));
      }
    }
  }

  @Override
  public Optional<ClusterState> observe() {
    return Optional.of(ClusterState.EMPTY.withNodes(current().toList()).withPendingPods(pending));
  }

  @Override
  public Subscription watch(Runnable onChange) {
    return () -> {};
  }

  @Override
  public Optional<Node> readNode(String providerId) {
    return current().filter(node -> node.providerId().equals(providerId)).findFirst();
  }

  @Override
  public void taint(String nodeName, Taint taint) {
    taints.put(nodeName, taint);
  }

  @Override
  public void untaint(String nodeName, String key) {
    taints.remove(nodeName);
  }

  @Override
  public boolean evict(Pod pod) {
    podsByNode.values().removeIf(bound -> bound.id().equals(pod.id()));
    pending.add(pod);
    return true;
  }

  private Node register(EmulatedNode node) {
    NodeShape shape =
        NodeShape.builder(node.allocatable()).gpus(node.gpus()).labels(node.labels()).build();
    return Node.builder(node.name(), node.providerId(), shape)
        .createdAt(clock.instant())
        .ready(true)
        .build();
  }

  private Stream<Node> current() {
    return nodes.values().stream()
        .map(
            node ->
                node.toBuilder()
                    .shape(
                        node.shape().toBuilder()
                            .taints(Stream.ofNullable(taints.get(node.name())).toList())
                            .build())
                    .conditions(conditions.row(node.name()).values())
                    .pods(Stream.ofNullable(podsByNode.get(node.name())).toList())
                    .build());
  }
}
