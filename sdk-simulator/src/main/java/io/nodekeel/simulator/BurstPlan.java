package io.nodekeel.simulator;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.engine.Autoscaler;
import java.time.Duration;
import java.util.List;

/**
 * The nodes that a policy would buy if all of a workload's jobs were pending at once on an empty
 * cluster. Immutable.
 */
public final class BurstPlan {
  /** One replica of a job on a planned node. Replicas and devices count from 0. */
  public record PlannedPod(String job, int replica, ImmutableList<Integer> devices) {}

  /** One node that is bought. A node without a price costs 0. */
  public record PlannedNode(String group, double pricePerHour, ImmutableList<PlannedPod> pods) {}

  private final ImmutableList<PlannedNode> nodes;
  private final ImmutableList<UnplacedJob> unplaced;
  private final Duration planningTime;

  BurstPlan(List<PlannedNode> nodes, List<UnplacedJob> unplaced, Duration planningTime) {
    this.nodes = ImmutableList.copyOf(nodes);
    this.unplaced = ImmutableList.copyOf(unplaced);
    this.planningTime = planningTime;
  }

  /**
   * Steps the real autoscaler until it buys no more, with no node ever booting.
   *
   * @throws ConfigException if the settings are bad
   */
  public static BurstPlan of(Workload workload, Settings settings) {
    return new BurstRun(workload).run(Autoscaler.builder(), settings);
  }

  /** Likewise, with this policy in place of the one that the settings name. */
  public static BurstPlan of(Workload workload, Settings settings, ScalingPolicy policy) {
    return new BurstRun(workload).run(Autoscaler.builder().policy(policy), settings);
  }

  /** In the order of their groups in the workload. */
  public ImmutableList<PlannedNode> nodes() {
    return nodes;
  }

  /** The jobs without nodes. A gang is on the nodes whole or is listed here. */
  public ImmutableList<UnplacedJob> unplaced() {
    return unplaced;
  }

  public double costPerHour() {
    return nodes.stream().mapToDouble(PlannedNode::pricePerHour).sum();
  }

  /** The real time that the autoscaler's passes took. */
  public Duration planningTime() {
    return planningTime;
  }
}
