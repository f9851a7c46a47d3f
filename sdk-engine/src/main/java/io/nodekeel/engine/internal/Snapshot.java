package io.nodekeel.engine.internal;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Headroom;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.group.growth.RegisteredNodes;
import io.nodekeel.engine.internal.placement.EvictionSuccessors;
import io.nodekeel.engine.internal.placement.GrowthLimits;
import io.nodekeel.engine.internal.placement.KnownRefusals;
import io.nodekeel.engine.internal.placement.MoveHistory;
import io.nodekeel.engine.internal.placement.SpendingLimits;
import io.nodekeel.engine.internal.refusal.SchedulerRefusals;
import io.nodekeel.engine.internal.runtime.Pass;
import java.util.List;
import java.util.Map;

/** The engine's {@link ClusterSnapshot}. */
record Snapshot(
    ClusterState cluster,
    ImmutableList<NodeView> nodes,
    ImmutableMap<String, GroupView> groups,
    ImmutableMap<String, Reason> unreadGroups,
    ImmutableList<Pod> displacedPods,
    EvictionSuccessors evictionSuccessors,
    MoveHistory moveHistory,
    Headroom headroom,
    SpendingLimits spendingLimits,
    KnownRefusals knownRefusals)
    implements ClusterSnapshot,
        SpendingLimits.Carrier,
        KnownRefusals.Carrier,
        MoveHistory.Carrier,
        EvictionSuccessors.Carrier {
  static final Snapshot EMPTY =
      new Snapshot(
          ClusterState.EMPTY,
          ImmutableList.of(),
          ImmutableMap.of(),
          ImmutableMap.of(),
          ImmutableList.of(),
          EvictionSuccessors.NONE,
          MoveHistory.NONE,
          Headroom.UNLIMITED,
          SpendingLimits.NONE,
          KnownRefusals.NONE);

  /** This snapshot with the pods that the scheduler refuses as the policy should see them. */
  Snapshot amendedBy(SchedulerRefusals refusals, Pass pass) {
    ClusterState amended = refusals.amend(this, pass);
    return with(amended, refusals.known());
  }

  /** Keeps what the built-in policies read beyond the public interface. */
  @Override
  public ClusterSnapshot withCapacityRequest(CapacityRequest request) {
    return with(ClusterSnapshot.super.withCapacityRequest(request).cluster(), knownRefusals);
  }

  private Snapshot with(ClusterState amended, KnownRefusals refusals) {
    return new Snapshot(
        amended,
        nodes,
        groups,
        unreadGroups,
        displacedPods,
        evictionSuccessors,
        moveHistory,
        headroom,
        spendingLimits,
        refusals);
  }

  /** What the limits leave after every node, managed or not, and all that is ordered. */
  static Headroom headroom(
      Headroom limits,
      List<NodeView> nodes,
      Map<String, GroupView> groups,
      RegisteredNodes registered) {
    if (limits.equals(Headroom.UNLIMITED)) {
      return limits;
    }
    Headroom left = limits;
    for (NodeView view : nodes) {
      NodeShape shape = view.node().shape();
      // Count the template's GPUs even if the node does not advertise them yet, or does so under
      // another resource name.
      int promised =
          view.groupId()
              .map(groups::get)
              .flatMap(GrowthLimits::billedShape)
              .map(NodeShape::gpus)
              .orElse(0);
      left =
          left.minus(shape.gpus() < promised ? shape.toBuilder().gpus(promised).build() : shape, 1);
    }
    for (GroupView group : groups.values()) {
      NodeShape shape =
          GrowthLimits.billedShape(group)
              .orElseGet(() -> NodeShape.builder(Resources.NONE).build());
      left = left.minus(shape, ordered(group, registered));
    }
    return left;
  }

  /** How many of the group's nodes have yet to register. */
  static int ordered(GroupView group, RegisteredNodes registered) {
    return Math.max(0, group.size() - registered.counts(group.id()).nodes());
  }
}
