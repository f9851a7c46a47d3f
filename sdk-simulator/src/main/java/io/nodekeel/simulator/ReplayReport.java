package io.nodekeel.simulator;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Multiset;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.engine.internal.billing.CostShares;
import io.nodekeel.simulator.internal.timeline.Timeline;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.simulator.internal.workload.RecordedNode;
import io.nodekeel.simulator.internal.workload.ReplayInputs;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a replay cost, and how long its pods waited. A {@link ReplayPage} draws it. Immutable. */
public final class ReplayReport {
  /** One group's part of the bill. An immutable value. */
  public static final class GroupUsage {
    private final String group;
    private final int nodesBought;
    private final int peakNodes;
    private final double nodeHours;
    private final double cost;

    GroupUsage(String group, int nodesBought, int peakNodes, double nodeHours, double cost) {
      this.group = group;
      this.nodesBought = nodesBought;
      this.peakNodes = peakNodes;
      this.nodeHours = nodeHours;
      this.cost = cost;
    }

    /** The group's name in the workload. */
    public String group() {
      return group;
    }

    /** Those that make up the group's minimum included. */
    public int nodesBought() {
      return nodesBought;
    }

    /** The most nodes that were billed at once. */
    public int peakNodes() {
      return peakNodes;
    }

    /** Summed from each node's request until its removal. */
    public double nodeHours() {
      return nodeHours;
    }

    /** 0 if the group has no price. */
    public double cost() {
      return cost;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof GroupUsage that && parts().equals(that.parts());
    }

    @Override
    public int hashCode() {
      return parts().hashCode();
    }

    @Override
    public String toString() {
      return "GroupUsage" + parts();
    }

    private List<Object> parts() {
      return List.of(group, nodesBought, peakNodes, nodeHours, cost);
    }
  }

  final Timeline timeline;
  final ReplayInputs inputs;
  private final CostShares shares;
  private final Duration length;
  private final ImmutableList<GroupUsage> groups;
  private final int peakNodes;
  private final int nodesLeft;
  private final ImmutableMultiset<ReplayEvent.Kind> counts;
  private final long[] sortedWaitMillis;
  private final ImmutableList<UnplacedJob> unplaced;

  ReplayReport(
      Duration length,
      List<GroupUsage> groups,
      int peakNodes,
      int nodesLeft,
      Multiset<ReplayEvent.Kind> counts,
      long[] sortedWaitMillis,
      List<UnplacedJob> unplaced,
      Timeline timeline,
      CostShares shares,
      ReplayInputs inputs) {
    this.timeline = timeline;
    this.shares = shares;
    this.inputs = inputs;
    this.length = length;
    this.groups = ImmutableList.copyOf(groups);
    this.peakNodes = peakNodes;
    this.nodesLeft = nodesLeft;
    this.counts = ImmutableMultiset.copyOf(counts);
    this.sortedWaitMillis = sortedWaitMillis;
    this.unplaced = ImmutableList.copyOf(unplaced);
  }

  /** The simulated time up to the last event. */
  public Duration length() {
    return length;
  }

  /** Every node's price from its request until its removal. */
  public double cost() {
    return groups.stream().mapToDouble(GroupUsage::cost).sum();
  }

  /**
   * What each queue's pods requested of the nodes, in money. The jobs without a queue are under the
   * empty name. Together with {@link #idleCost} they make up the {@link #cost}.
   */
  public ImmutableSortedMap<String, Double> costByQueue() {
    return shares.byQueue();
  }

  /** As {@link #costByQueue}, by the jobs' namespaces. */
  public ImmutableSortedMap<String, Double> costByNamespace() {
    return shares.byNamespace();
  }

  /** The cost of nodes while they boot, and of the parts of them that no pod requests. */
  public double idleCost() {
    return Math.max(
        0, cost() - costByQueue().values().stream().mapToDouble(Double::doubleValue).sum());
  }

  /** The part of the {@link #cost} that was for Spot nodes. */
  public double spotCost() {
    Set<String> spot =
        inputs.groups().stream()
            .filter(group -> group.capacityType() == CapacityType.SPOT)
            .map(GroupSpec::name)
            .collect(toImmutableSet());
    return groups.stream()
        .filter(usage -> spot.contains(usage.group()))
        .mapToDouble(GroupUsage::cost)
        .sum();
  }

  /**
   * What the workload's {@linkplain Workload#withRecordedNodes recorded nodes} cost, if it has any.
   */
  public OptionalDouble recordedCost() {
    return inputs.recordedNodes().stream().mapToDouble(RecordedNode::cost).reduce(Double::sum);
  }

  /** The groups that had a node, in the order of the workload. */
  public ImmutableList<GroupUsage> groups() {
    return groups;
  }

  /** The nodes that were asked for, in all groups. */
  public int nodesBought() {
    return groups.stream().mapToInt(GroupUsage::nodesBought).sum();
  }

  /** The most nodes that were billed at once, in all groups. */
  public int peakNodes() {
    return peakNodes;
  }

  /**
   * Nodes above their group's minimum that were still there two days after the last job. They are
   * billed only up to the last event, so {@link #cost} flatters a policy that leaves many.
   */
  public int nodesLeft() {
    return nodesLeft;
  }

  /** How often a pod was evicted; one pod may count several times. */
  public int evictions() {
    return count(ReplayEvent.Kind.EVICT);
  }

  /** How many events of this kind there were, such as pods that the cloud interrupted. */
  public int count(ReplayEvent.Kind kind) {
    return counts.count(kind);
  }

  /** Summed from each time that a node became outdated until its removal, or the last event. */
  public double outdatedNodeHours() {
    return timeline.disruptions.outdatedNodes.areaUntil(length.toMillis())
        / Duration.ofHours(1).toMillis();
  }

  /** The pods that ran to their end. Only they count in the waits. */
  public int finishedPods() {
    return sortedWaitMillis.length;
  }

  /** A pod's wait is its finish less its submit time and duration, so evictions add to it. */
  public Duration meanWait() {
    return Duration.ofMillis(Math.round(Arrays.stream(sortedWaitMillis).average().orElse(0)));
  }

  /**
   * The wait that this share of the pods did not exceed; zero if no pod finished.
   *
   * @throws IllegalArgumentException unless {@code quantile} is from 0 to 1
   */
  public Duration waitAtQuantile(double quantile) {
    checkArgument(quantile >= 0 && quantile <= 1, "a quantile is from 0 to 1, not %s", quantile);
    int count = sortedWaitMillis.length;
    return count == 0
        ? Duration.ZERO
        : Duration.ofMillis(sortedWaitMillis[Math.min(count - 1, (int) (count * quantile))]);
  }

  /** The jobs that never ran. */
  public ImmutableList<UnplacedJob> unplaced() {
    return unplaced;
  }
}
