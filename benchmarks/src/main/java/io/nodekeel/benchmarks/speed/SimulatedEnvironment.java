package io.nodekeel.benchmarks.speed;

import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.PassResult;
import io.nodekeel.simulator.internal.cloud.SimulatedCloud;
import io.nodekeel.simulator.internal.cloud.SimulatedGroup;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.testkit.contract.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalDouble;

/** A simulated cloud and a clock, on which autoscalers do all their work on the calling thread. */
final class SimulatedEnvironment {
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

  /** Old enough that no delay or grace period applies. */
  static final Instant LONG_AGO = START.minus(Duration.ofDays(1));

  /** A maximum that no case reaches. */
  static final int AMPLE = 10_000;

  private final ManualClock clock = new ManualClock(START);
  private final SimulatedCloud cloud = new SimulatedCloud(clock);

  ManualClock clock() {
    return clock;
  }

  /** Adds a group with {@code size} running machines, and returns their provider IDs. */
  List<String> addGroup(String name, NodeShape shape, double price, int size) {
    return addGroup(name, shape, price, size, AMPLE);
  }

  List<String> addGroup(String name, NodeShape shape, double price, int size, int maximum) {
    SimulatedGroup group =
        cloud.addGroup(
            new GroupSpec(
                name,
                shape,
                0,
                maximum,
                OptionalDouble.of(price),
                Duration.ZERO,
                CapacityType.ON_DEMAND));
    group.raiseTo(size);
    return group.refresh().instances().stream().map(Instance::providerId).toList();
  }

  Autoscaler autoscaler(Cluster cluster, Settings settings) {
    return Autoscaler.builder()
        .cluster(cluster)
        .provider(cloud)
        .settings(settings)
        .clock(clock)
        .executor(Runnable::run)
        .build();
  }

  static int nodesBought(PassResult result) {
    return result.plan().actions().stream()
        .mapToInt(action -> action instanceof Action.Grow grow ? grow.count() : 0)
        .sum();
  }
}
