package io.nodekeel.simulator;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.engine.Autoscaler;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The nodes that a policy would buy if all of a workload's jobs were pending at once on an empty
 * cluster. The same input gives the same plan, {@link #planningTime} aside. Immutable.
 */
public final class BurstPlan {
  /** One replica of a job on a planned node. An immutable value. */
  public static final class PlannedPod {
    private final String job;
    private final int replica;
    private final ImmutableList<Integer> devices;

    PlannedPod(String job, int replica, ImmutableList<Integer> devices) {
      this.job = job;
      this.replica = replica;
      this.devices = devices;
    }

    /** The job's name in the workload. */
    public String job() {
      return job;
    }

    /** Counted from 0. */
    public int replica() {
      return replica;
    }

    /** The node's GPUs that it is on, counted from 0. */
    public ImmutableList<Integer> devices() {
      return devices;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof PlannedPod that && parts().equals(that.parts());
    }

    @Override
    public int hashCode() {
      return parts().hashCode();
    }

    @Override
    public String toString() {
      return "PlannedPod" + parts();
    }

    private List<Object> parts() {
      return List.of(job, replica, devices);
    }
  }

  /** One node that is bought. An immutable value. */
  public static final class PlannedNode {
    private final String group;
    private final double pricePerHour;
    private final ImmutableList<PlannedPod> pods;

    PlannedNode(String group, double pricePerHour, ImmutableList<PlannedPod> pods) {
      this.group = group;
      this.pricePerHour = pricePerHour;
      this.pods = pods;
    }

    /** The name of its group. */
    public String group() {
      return group;
    }

    /** 0 if its group has no price. */
    public double pricePerHour() {
      return pricePerHour;
    }

    /** Empty for a node that is bought for its group's minimum, or as a spare. */
    public ImmutableList<PlannedPod> pods() {
      return pods;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof PlannedNode that && parts().equals(that.parts());
    }

    @Override
    public int hashCode() {
      return parts().hashCode();
    }

    @Override
    public String toString() {
      return "PlannedNode" + parts();
    }

    private List<Object> parts() {
      return List.of(group, pricePerHour, pods);
    }
  }

  private final ImmutableList<PlannedNode> nodes;
  private final ImmutableList<UnplacedJob> unplaced;
  private final Duration planningTime;

  BurstPlan(List<PlannedNode> nodes, List<UnplacedJob> unplaced, Duration planningTime) {
    this.nodes = ImmutableList.copyOf(nodes);
    this.unplaced = ImmutableList.copyOf(unplaced);
    this.planningTime = planningTime;
  }

  /**
   * Steps the real autoscaler until it buys no more, with no node ever booting. Everything runs on
   * the calling thread.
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

  /** The price of all {@link #nodes} together. */
  public double costPerHour() {
    return nodes.stream().mapToDouble(PlannedNode::pricePerHour).sum();
  }

  /** The real time that the autoscaler's passes took. */
  public Duration planningTime() {
    return planningTime;
  }
}
