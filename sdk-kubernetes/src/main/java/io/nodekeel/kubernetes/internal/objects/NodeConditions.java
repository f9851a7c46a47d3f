package io.nodekeel.kubernetes.internal.objects;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.nodekeel.api.cluster.NodeCondition;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.util.stream.Stream;

/** What a node's conditions mean for its pods. */
final class NodeConditions {
  private static final String NETWORK_UNAVAILABLE = "NetworkUnavailable";

  private static final ImmutableMap<String, String> TAINTS =
      ImmutableMap.of(
          "DiskPressure",
          "node.kubernetes.io/disk-pressure",
          "MemoryPressure",
          "node.kubernetes.io/memory-pressure",
          "PIDPressure",
          "node.kubernetes.io/pid-pressure",
          NETWORK_UNAVAILABLE,
          "node.kubernetes.io/network-unavailable");

  private NodeConditions() {}

  /** A node under pressure is ready, since its pods still run and must not be taken for lost. */
  static boolean isReady(NodeStatus status) {
    return holds(status, "Ready") && !holds(status, NETWORK_UNAVAILABLE);
  }

  /** The taints by which the node controller will keep new pods off, if it has not yet. */
  static Stream<Taint> taints(NodeStatus status) {
    return TAINTS.entrySet().stream()
        .filter(each -> holds(status, each.getKey()))
        .map(each -> new Taint(each.getValue(), "", Taint.Effect.NO_SCHEDULE));
  }

  /** Heartbeats are left out, so that they do not count as a change of the node. */
  static ImmutableList<NodeCondition> all(NodeStatus status, ParseContext context) {
    ImmutableList.Builder<NodeCondition> all = ImmutableList.builder();
    status
        .getConditions()
        .forEach(
            each -> {
              String type = context.text(each.getType());
              String value = context.text(each.getStatus());
              all.add(
                  ParseContext.time(each.getLastTransitionTime())
                      .map(since -> NodeCondition.of(type, value, since))
                      .orElseGet(() -> NodeCondition.of(type, value)));
            });
    return all.build();
  }

  private static boolean holds(NodeStatus status, String type) {
    return status.getConditions().stream()
        .anyMatch(each -> type.equals(each.getType()) && "True".equals(each.getStatus()));
  }
}
