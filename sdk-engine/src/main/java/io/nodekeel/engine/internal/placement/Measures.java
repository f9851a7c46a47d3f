package io.nodekeel.engine.internal.placement;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.policy.NodeView;

/**
 * What planning reads of a node in every pass, worked out once for each change of the node.
 *
 * @param drained whether it has no pods but those bound to it
 * @param held whether it, or a pod on it, must not be disturbed
 */
public record Measures(Room room, double utilization, boolean drained, boolean held) {
  /** A node view that carries its measures. */
  public interface Carrier {
    Measures measures();
  }

  public static Measures of(Node node) {
    Room room = Room.of(node);
    Room needed =
        node.pods().stream().anyMatch(Evictions::isExpendable)
            ? Room.of(
                node.toBuilder()
                    .pods(node.pods().stream().filter(pod -> !Evictions.isExpendable(pod)).toList())
                    .build())
            : room;
    return new Measures(
        room, needed.utilization(), Evictions.isDrained(node), Evictions.hold(node).isPresent());
  }

  public static Measures of(NodeView view) {
    return view instanceof Carrier carrier ? carrier.measures() : of(view.node());
  }
}
