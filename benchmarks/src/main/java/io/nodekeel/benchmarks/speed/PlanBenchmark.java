package io.nodekeel.benchmarks.speed;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.PassResult;
import java.util.Optional;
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

  private record FixedCluster(ClusterState state) implements Cluster {
    @Override
    public Optional<ClusterState> observe() {
      return Optional.of(state);
    }

    @Override
    public Subscription watch(Runnable onChange) {
      return () -> {};
    }

    @Override
    public Optional<Node> readNode(String providerId) {
      return state.nodes().stream().filter(node -> node.providerId().equals(providerId)).findAny();
    }

    @Override
    public void taint(String nodeName, Taint taint) {
      throw changed();
    }

    @Override
    public void untaint(String nodeName, String key) {
      throw changed();
    }

    @Override
    public boolean evict(Pod pod) {
      throw changed();
    }

    private static IllegalStateException changed() {
      return new IllegalStateException("a plan must not change the cluster");
    }
  }
}
