package io.nodekeel.simulator.internal;

import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.engine.Cluster;
import java.util.Optional;

/** A cluster that never changes, for a plan that is only looked at. */
public record FixedCluster(ClusterState state) implements Cluster {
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
    return state.nodes().stream().filter(node -> node.providerId().equals(providerId)).findFirst();
  }

  @Override
  public void taint(String nodeName, Taint taint) {}

  @Override
  public void untaint(String nodeName, String key) {}

  @Override
  public boolean evict(Pod pod) {
    return false;
  }
}
