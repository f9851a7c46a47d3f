package io.nodekeel.benchmarks.speed;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.PassResult;
import io.nodekeel.simulator.internal.FixedCluster;
import org.jspecify.annotations.Nullable;

/**
 * Times one plan for a fixed cluster: reading the groups, the snapshot, the policy and the guard.
 * Each run has a new autoscaler, so none gains from what an earlier one kept.
 */
abstract class PlanBenchmark implements SpeedBenchmark {
  final SimulatedEnvironment environment = new SimulatedEnvironment();
  private @Nullable Autoscaler autoscaler;

  abstract ClusterState cluster();

  Settings settings() {
    return Settings.EMPTY;
  }

  @Override
  public final void prepare() {
    close();
    autoscaler = environment.autoscaler(new FixedCluster(cluster()), settings());
  }

  @Override
  public final PassResult run() {
    return requireNonNull(autoscaler).plan();
  }

  @Override
  public final void close() {
    if (autoscaler != null) {
      autoscaler.close();
    }
  }
}
