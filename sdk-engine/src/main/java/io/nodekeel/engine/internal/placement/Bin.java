package io.nodekeel.engine.internal.placement;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A node of a {@link Fleet}: one that exists, is on its way, or might be bought. */
public final class Bin {
  private final @Nullable NodeView view;
  private final Assignment.@Nullable NewNode slot;
  private final @Nullable GroupView group;
  private final NodeSummary summary;

  /** The room before any placement. */
  final Room initialRoom;

  /**
   * The same without the pods that are {@link #gone}. A pod that does not fit it fits no later
   * room.
   */
  Room largestRoom;

  /** Its pods whose room the plan counts as free. */
  Set<Pod> gone = Set.of();

  Room room;
  int added;

  /** Its place in the fleet. */
  int position;

  boolean open;

  /** Whether it is part of the cluster that the plan aims at, and so of its topology domains. */
  boolean present;

  /** The bin that came before it in the fleet, for those that were added. */
  @Nullable Bin previous;

  private @Nullable List<Pod> neighbors;

  Bin(NodeView view, @Nullable GroupView group, int position) {
    this(view, null, group, NodeSummary.of(view), view.phase() == NodeView.Phase.READY);
    this.position = position;
    // A starting node is represented by one of its group's upcoming bins instead. A node that
    // another autoscaler is removing counts, since it may stay for any length of time.
    present =
        view.phase() != NodeView.Phase.STARTING
            && (view.phase() != NodeView.Phase.REMOVING || group == null);
  }

  /** {@code initialPods} are the pods that it will have before any is placed on it. */
  Bin(GroupView group, int index, Room room, List<Pod> initialPods) {
    this(
        null,
        new Assignment.NewNode(group.id(), index),
        group,
        new NodeSummary(
            room,
            0,
            initialPods.stream().allMatch(pod -> pod.mobility() == Pod.Mobility.NODE_BOUND),
            /* held= */ false,
            /* terminating= */ false,
            /* spread= */ false,
            /* budgeted= */ false,
            /* queued= */ false,
            Instant.MIN,
            Integer.MAX_VALUE,
            List::of),
        false);
    if (!initialPods.isEmpty()) {
      neighbors = new ArrayList<>(initialPods);
      neighbors.removeIf(pod -> !Topology.concerns(pod.shape()));
    }
  }

  private Bin(
      @Nullable NodeView view,
      Assignment.@Nullable NewNode slot,
      @Nullable GroupView group,
      NodeSummary summary,
      boolean open) {
    this.view = view;
    this.slot = slot;
    this.group = group;
    this.summary = summary;
    this.initialRoom = summary.room();
    this.room = initialRoom;
    this.largestRoom = initialRoom;
    this.open = open;
  }

  /** What the node is like before any placement. */
  public NodeSummary summary() {
    return summary;
  }

  /** The running pods that would need room elsewhere, in the order of their eviction. */
  public List<Pod> podsToHouse() {
    return summary.podsToHouse().get();
  }

  /** Whether the node has registered, and so has a {@link #view}. */
  public boolean exists() {
    return view != null;
  }

  public NodeView view() {
    return requireNonNull(view, "the node does not exist yet");
  }

  public String name() {
    return view().node().name();
  }

  public boolean isManaged() {
    return group != null;
  }

  public GroupView group() {
    return requireNonNull(group, "the node is in no managed group");
  }

  public Room room() {
    return room;
  }

  /** Whether the plan has put a pod here. */
  public boolean isClaimed() {
    return added > 0;
  }

  /** Whether it takes pods: it is ready or new, and the plan has not set it aside. */
  public boolean isOpen() {
    return open;
  }

  /** Whether neither the plan nor the cluster has a pod here, those bound to the node aside. */
  public boolean isIdle() {
    return added == 0 && summary.drained();
  }

  /** Whether a policy has closed it, so that it takes pods only once it is reopened. */
  public boolean isClosed() {
    return view != null && view.phase() == NodeView.Phase.CLOSED;
  }

  /** Its pods whose room the plan counts as free. */
  public Set<Pod> gone() {
    return gone;
  }

  /** Without the pods that the plan has put here. */
  public Room roomNow() {
    return initialRoom;
  }

  /** With the pods that the plan has put here. */
  public double utilization() {
    return added == 0 ? summary.utilization() : room.utilization();
  }

  public Assignment.Target target() {
    return slot != null ? slot : new Assignment.ExistingNode(name());
  }

  /** What stands for the node's topology domain under this label; null if it lacks the label. */
  public @Nullable Object domain(String key) {
    return view == null && key.equals(NodeLabels.HOSTNAME)
        ? this
        : initialRoom.shape().labels().get(key);
  }

  /** The pods here, running or placed, that neighbour rules concern. */
  List<Pod> neighbors() {
    if (neighbors == null) {
      neighbors = new ArrayList<>(0);
      if (view != null) {
        for (Pod pod : view.node().pods()) {
          if (Topology.concerns(pod.shape())) {
            neighbors.add(pod);
          }
        }
      }
    }
    return neighbors;
  }
}
