package io.nodekeel.engine.internal.placement;

import com.google.common.primitives.Ints;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Headroom;
import io.nodekeel.api.policy.Reason;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** How many more nodes each group may get under its own and the cluster's limits. */
public final class GrowthLimits {
  /** A policy's own bound on what it asks of a group at once. */
  public interface RequestSizes {
    /** How many more nodes may join a request for {@code bought}. */
    int roomIn(GroupView group, int bought);
  }

  private final Map<String, Integer> bought;
  private final RequestSizes sizes;
  private Headroom headroom;
  private SpendingLimits spending;

  public GrowthLimits(ClusterSnapshot snapshot) {
    this(snapshot.headroom(), SpendingLimits.of(snapshot));
  }

  public GrowthLimits(ClusterSnapshot snapshot, RequestSizes sizes) {
    this(snapshot.headroom(), SpendingLimits.of(snapshot), sizes, new HashMap<>());
  }

  public GrowthLimits(Headroom headroom, SpendingLimits spending) {
    this(headroom, spending, (group, bought) -> Integer.MAX_VALUE, new HashMap<>());
  }

  private GrowthLimits(
      Headroom headroom, SpendingLimits spending, RequestSizes sizes, Map<String, Integer> bought) {
    this.headroom = headroom;
    this.spending = spending;
    this.sizes = sizes;
    this.bought = bought;
  }

  /** What a node counts as toward the cluster's limits, which include what DaemonSets take. */
  public static Optional<NodeShape> billedShape(GroupView group) {
    return group.state().template().or(group::template);
  }

  public GrowthLimits copy() {
    return new GrowthLimits(headroom, spending, sizes, new HashMap<>(bought));
  }

  /** A copy that has this bound as well. */
  public GrowthLimits narrowedTo(RequestSizes bound) {
    return new GrowthLimits(
        headroom,
        spending,
        (group, count) -> Math.min(sizes.roomIn(group, count), bound.roomIn(group, count)),
        new HashMap<>(bought));
  }

  /** 0 for a group that is blocked or whose nodes are not known. */
  public int remaining(GroupView group) {
    if (group.growthBlocked().isPresent() || group.template().isEmpty()) {
      return 0;
    }
    return Ints.min(belowMaximum(group), withinLimits(group), sizes.roomIn(group, bought(group)));
  }

  /** How much of the room under the cluster's limits one node takes, from about 0 to 1. */
  public double shareOfLimits(GroupView group) {
    return 1.0 / Math.max(1, withinLimits(group));
  }

  /** Whether a limit that the group's nodes count toward is exceeded, or cannot be checked. */
  public boolean areExceededBy(String groupId, NodeShape node) {
    return headroom.minus(node, -1).nodesOf(node) == 0
        || spending.minus(groupId, -1).nodesOf(groupId) == 0;
  }

  /** Whether such a limit is known to leave the group no further node. */
  public boolean areReachedBy(String groupId, NodeShape node) {
    return headroom.nodesOf(node) == 0 || spending.isReached(groupId);
  }

  public int bought(GroupView group) {
    return bought.getOrDefault(group.id(), 0);
  }

  /** Counts nodes as bought; a negative count gives them back. */
  public void spend(GroupView group, int count) {
    bought.merge(group.id(), count, Integer::sum);
    headroom = headroom.minus(billedShape(group).orElseThrow(), count);
    spending = spending.minus(group.id(), count);
  }

  /** What stops the group from getting {@code count} more nodes, if anything does. */
  public Optional<Reason> obstacle(GroupView group, int count) {
    if (group.growthBlocked().isPresent()) {
      return group.growthBlocked();
    }
    if (group.template().isEmpty()) {
      return Optional.of(
          Reason.of(
              Reason.Code.GROUP_UNAVAILABLE,
              "Group "
                  + group.id()
                  + " has no template and no node has been seen; start one of its nodes by hand."));
    }
    if (count > belowMaximum(group) && group.abandoned() > 0) {
      return Optional.of(
          Reason.of(
              Reason.Code.GROUP_MAXIMUM,
              String.format(
                  Locale.ROOT,
                  "Group %s is held at its maximum of %d by %d that failed; they are given back only while it is above its minimum.",
                  group.id(),
                  group.state().maxSize(),
                  group.abandoned())));
    }
    if (count > belowMaximum(group)) {
      int room = belowMaximum(group);
      return Optional.of(
          Reason.lazy(
              Reason.Code.GROUP_MAXIMUM,
              () ->
                  String.format(
                      Locale.ROOT,
                      "Group %s may add %d more under its maximum of %d; raise the maximum.",
                      group.id(),
                      room,
                      group.state().maxSize())));
    }
    int most = headroom.nodesOf(billedShape(group).orElseThrow());
    if (count > spending.nodesOf(group.id()) && spending.nodesOf(group.id()) < most) {
      return Optional.of(spending.tightest(group.id()));
    }
    if (count > most) {
      return Optional.of(
          Reason.of(
              Reason.Code.CLUSTER_LIMIT,
              String.format(
                  Locale.ROOT,
                  "Group %s may add %d more under the cluster's limits; raise %s.",
                  group.id(),
                  most,
                  bindingLimit(billedShape(group).orElseThrow(), count))));
    }
    if (count > sizes.roomIn(group, bought(group))) {
      return Optional.of(
          Reason.of(
              Reason.Code.OUT_OF_CAPACITY,
              "Group "
                  + group.id()
                  + " could not deliver its last request whole, so it is asked for fewer nodes at a time."));
    }
    return Optional.empty();
  }

  private int withinLimits(GroupView group) {
    return Math.min(
        headroom.nodesOf(billedShape(group).orElseThrow()), spending.nodesOf(group.id()));
  }

  private int belowMaximum(GroupView group) {
    return Math.max(0, group.state().maxSize() - group.size() - bought(group));
  }

  private String bindingLimit(NodeShape shape, int count) {
    Headroom after = headroom.minus(shape, count);
    if (after.nodes() < 0) {
      return "limits.max-nodes";
    } else if (after.gpus() < 0 && shape.gpus() > 0) {
      return "limits.max-gpus";
    }
    return after.cpuMillis() < 0 ? "limits.max-cpus" : "limits.max-memory-gib";
  }
}
