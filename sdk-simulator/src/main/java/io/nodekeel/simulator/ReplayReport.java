package io.nodekeel.simulator;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** What a replay cost, and how long its pods waited. Immutable. */
public final class ReplayReport {
  /** One group's part of the bill. A group without a price costs 0. */
  public record GroupUsage(
      String group, int nodesBought, int peakNodes, double nodeHours, double cost) {}

  private final Duration length;
  private final ImmutableList<GroupUsage> groups;
  private final int peakNodes;
  private final int nodesLeft;
  private final int evictions;
  private final long[] sortedWaitMillis;
  private final ImmutableList<UnplacedJob> unplaced;

  ReplayReport(
      Duration length,
      List<GroupUsage> groups,
      int peakNodes,
      int nodesLeft,
      int evictions,
      long[] sortedWaitMillis,
      List<UnplacedJob> unplaced) {
    this.length = length;
    this.groups = ImmutableList.copyOf(groups);
    this.peakNodes = peakNodes;
    this.nodesLeft = nodesLeft;
    this.evictions = evictions;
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

  /** The groups that had a node. */
  public ImmutableList<GroupUsage> groups() {
    return groups;
  }

  public int nodesBought() {
    return groups.stream().mapToInt(GroupUsage::nodesBought).sum();
  }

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

  public int evictions() {
    return evictions;
  }

  public int finishedPods() {
    return sortedWaitMillis.length;
  }

  /** A pod's wait is its finish less its submit time and duration, so evictions add to it. */
  public Duration meanWait() {
    return Duration.ofMillis(Math.round(Arrays.stream(sortedWaitMillis).average().orElse(0)));
  }

  /** The wait that this share of the pods, from 0 to 1, did not exceed. */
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
