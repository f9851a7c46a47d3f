package io.nodekeel.engine.internal.placement;

import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.NodeView;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/**
 * What planning reads of a node in every pass, worked out once for each change of the node.
 *
 * @param drained whether it has no pods but those bound to it
 * @param held whether it, or a pod on it, must not be disturbed
 * @param terminating whether some of its pods are shutting down
 * @param spread whether a scheduler that spreads would place the successor of some pod
 * @param budgeted whether some pod has a disruption budget
 * @param queued whether some pod is in a queue
 * @param newestPod when the youngest of its pods was created
 * @param lowestPriority that of the first pod that a scheduler would preempt
 * @param podsToHouse those of {@link Evictions#podsToHouse}
 */
public record NodeSummary(
    Room room,
    double utilization,
    boolean drained,
    boolean held,
    boolean terminating,
    boolean spread,
    boolean budgeted,
    boolean queued,
    Instant newestPod,
    int lowestPriority,
    Supplier<List<Pod>> podsToHouse) {
  /** A node view that carries its summary. */
  public interface Carrier {
    NodeSummary summary();

    /** When it was last seen to gain or lose a pod; {@link Instant#MIN} if it never was. */
    Instant lastChange();
  }

  public static NodeSummary of(Node node) {
    Instant newest = Instant.MIN;
    int lowestPriority = Integer.MAX_VALUE;
    boolean anyExpendable = false;
    boolean terminating = false;
    boolean spread = false;
    boolean budgeted = false;
    boolean queued = false;
    for (Pod pod : node.pods()) {
      newest = Comparators.max(newest, pod.createdAt());
      terminating |= pod.mobility() == Pod.Mobility.TERMINATING;
      spread |= Evictions.isSpread(pod);
      budgeted |= !pod.disruptionBudgets().isEmpty();
      queued |= pod.queue().isPresent();
      if (Evictions.isExpendable(pod)) {
        anyExpendable = true;
      } else if (pod.mobility() != Pod.Mobility.NODE_BOUND) {
        lowestPriority = Math.min(lowestPriority, pod.priority());
      }
    }
    Room room = Room.of(node);
    Room needed = anyExpendable ? Room.of(withoutExpendablePods(node)) : room;
    return new NodeSummary(
        room,
        needed.utilization(),
        Evictions.isDrained(node),
        Evictions.hold(node).isPresent(),
        terminating,
        spread,
        budgeted,
        queued,
        newest,
        lowestPriority,
        Suppliers.memoize(() -> ImmutableList.copyOf(Evictions.podsToHouse(node))));
  }

  private static Node withoutExpendablePods(Node node) {
    return node.toBuilder()
        .pods(node.pods().stream().filter(pod -> !Evictions.isExpendable(pod)).toList())
        .build();
  }

  /** Whether it is closed, and unhealthy in a way that would not by itself keep pods off it. */
  public static boolean isClosedButUsable(NodeView view) {
    return view.phase() == NodeView.Phase.UNHEALTHY
        && view.node().ready()
        && view.node().shape().taints().contains(Taint.CLOSED);
  }

  /** Since when the node is known to have had the pods that it has. */
  public static Instant unchangedSince(NodeView view) {
    Instant arrival = of(view).newestPod();
    return view instanceof Carrier carrier
        ? Comparators.max(arrival, carrier.lastChange())
        : arrival;
  }

  public static NodeSummary of(NodeView view) {
    return view instanceof Carrier carrier ? carrier.summary() : of(view.node());
  }
}
