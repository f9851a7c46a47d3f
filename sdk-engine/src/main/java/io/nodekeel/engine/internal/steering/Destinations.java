package io.nodekeel.engine.internal.steering;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.internal.placement.NodeSummary;
import io.nodekeel.engine.internal.placement.Room;
import io.nodekeel.engine.internal.placement.StartingNodes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The registered node for which each pending pod should be nominated, going by a plan. */
final class Destinations {
  private final ClusterSnapshot snapshot;
  private final Supplier<Map<String, NodeView>> nodes;
  private final Map<String, NodeView> byPod = new HashMap<>();

  Destinations(ClusterSnapshot snapshot, ScalingPlan plan) {
    this.snapshot = snapshot;
    nodes = Suppliers.memoize(() -> Maps.uniqueIndex(snapshot.nodes(), view -> view.node().name()));
    List<Assignment> steerable =
        plan.assignments().stream().filter(each -> maySteer(each.pod())).toList();
    if (steerable.isEmpty()) {
      return;
    }
    ImmutableListMultimap<String, NodeView> starting = StartingNodes.byGroup(snapshot.nodes());
    Map<String, Room> left = new HashMap<>();
    for (Assignment assignment : steerable) {
      nodeOf(assignment.target(), starting).ifPresent(view -> add(assignment.pod(), view, left));
    }
  }

  static boolean maySteer(Pod pod) {
    return pod.steerable();
  }

  Optional<NodeView> of(Pod pod) {
    return Optional.ofNullable(byPod.get(pod.id()));
  }

  Optional<NodeView> node(String name) {
    return Optional.ofNullable(nodes.get().get(name));
  }

  private Optional<NodeView> nodeOf(
      Assignment.Target target, ImmutableListMultimap<String, NodeView> starting) {
    if (target instanceof Assignment.NewNode slot) {
      List<NodeView> ofGroup = starting.get(slot.groupId());
      return slot.index() >= 0 && slot.index() < ofGroup.size()
          ? Optional.of(ofGroup.get(slot.index()))
          : Optional.empty();
    }
    // A closed node on which a plan puts pods is about to be reopened.
    return node(((Assignment.ExistingNode) target).name())
        .filter(
            view -> view.phase() == NodeView.Phase.READY || view.phase() == NodeView.Phase.CLOSED);
  }

  /**
   * The plan may count on a template, or on pods that have yet to end. A nomination keeps only room
   * that the node really has.
   */
  private void add(Pod pod, NodeView view, Map<String, Room> left) {
    Room room = left.computeIfAbsent(view.node().name(), name -> roomAfterDaemons(view));
    // A starting node may have no devices yet.
    PodShape shape = view.phase() == NodeView.Phase.STARTING ? sizeOf(pod.shape()) : pod.shape();
    if (room.hasRoomFor(shape)) {
      left.put(view.node().name(), room.take(shape));
      byPod.put(pod.id(), view);
    }
  }

  /**
   * Leaves room for the DaemonSet pods that the node still lacks. Nominated pods could otherwise
   * keep off the very device plug-in that they wait for.
   */
  private Room roomAfterDaemons(NodeView view) {
    Room room = NodeSummary.of(view).room();
    NodeShape started =
        view.phase() == NodeView.Phase.STARTING ? onceStarted(view, room.shape()) : room.shape();
    Multiset<Resources> present = HashMultiset.create();
    view.node().pods().stream()
        .filter(pod -> pod.mobility() == Pod.Mobility.NODE_BOUND)
        .forEach(pod -> present.add(pod.shape().requests()));
    for (PodShape daemon : snapshot.cluster().daemons()) {
      if (started.admits(daemon) && !present.remove(daemon.requests())) {
        room = room.take(sizeOf(daemon));
      }
    }
    return room;
  }

  /** The node with the labels that it is yet to get, and without the taints that it will lose. */
  private NodeShape onceStarted(NodeView view, NodeShape now) {
    Optional<NodeShape> template =
        view.groupId().map(snapshot.groups()::get).flatMap(GroupView::template);
    Map<String, String> labels = new HashMap<>(now.labels());
    template.ifPresent(shape -> shape.labels().forEach(labels::putIfAbsent));
    return now.toBuilder()
        .labels(labels)
        .taints(template.map(NodeShape::taints).orElse(ImmutableList.of()))
        .build();
  }

  private static PodShape sizeOf(PodShape pod) {
    return PodShape.of(
        Resources.of(pod.requests().cpuMillis(), pod.requests().memoryBytes()), GpuRequest.NONE);
  }
}
