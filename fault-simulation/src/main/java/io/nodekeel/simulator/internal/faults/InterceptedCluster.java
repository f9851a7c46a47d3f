package io.nodekeel.simulator.internal.faults;

import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.engine.Cluster;
import io.nodekeel.simulator.internal.faults.check.Checker;
import io.nodekeel.simulator.internal.faults.world.ModelCluster;
import io.nodekeel.simulator.internal.faults.world.ModelNode;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The cluster behind a {@link CallInterceptor}. Reports each call to the checker as it takes
 * effect.
 */
record InterceptedCluster(ModelCluster cluster, CallInterceptor interceptor, Checker checker)
    implements Cluster {
  @Override
  public Optional<ClusterState> observe() {
    Optional<ClusterState> visible = cluster.watch().visible();
    visible.ifPresent(interceptor.replica().knowledge()::shown);
    return visible;
  }

  @Override
  public Subscription watch(Runnable onChange) {
    Runnable watcher =
        () -> {
          if (interceptor.replica().isAlive()) {
            onChange.run();
          }
        };
    cluster.watch().subscribe(watcher);
    return () -> cluster.watch().unsubscribe(watcher);
  }

  @Override
  public Optional<Node> readNode(String providerId) throws IOException {
    return interceptor.read(
        "read node " + ModelNode.nameOf(providerId),
        () -> {
          checker.lookedAt(providerId);
          return cluster.nodeOf(providerId).map(ModelNode::describe);
        });
  }

  @Override
  public void taint(String nodeName, Taint taint) throws IOException {
    change(
        "taint " + nodeName + " " + taint.value(),
        nodeName,
        taint.key(),
        node -> cluster.taint(node, taint));
  }

  @Override
  public void untaint(String nodeName, String key) throws IOException {
    change("untaint " + nodeName, nodeName, key, node -> node.untaint(key));
  }

  @Override
  public boolean evict(Pod pod) throws IOException {
    return interceptor.change(
        "evict " + pod,
        () -> {
          cluster.nodeRunning(pod).ifPresent(node -> checker.evicted(pod, node));
          return cluster.evict(pod);
        });
  }

  @Override
  public boolean nominate(Pod pod, String nodeName) throws IOException {
    Optional<Instant> version = versionOf(pod);
    return interceptor.change(
        "nominate " + pod + " for " + nodeName,
        () -> {
          Optional<ModelNode> node = cluster.nodeNamed(nodeName);
          return node.isPresent() && changeNomination(pod, version, node);
        });
  }

  @Override
  public void withdrawNomination(Pod pod) throws IOException {
    Optional<Instant> version = versionOf(pod);
    interceptor.change(
        "withdraw the nomination of " + pod,
        () -> changeNomination(pod, version, Optional.empty()));
  }

  private Optional<Instant> versionOf(Pod pod) {
    return cluster.workloads().nominations().versionOf(pod.id());
  }

  /** As on a real cluster, the patch is conditional on the version that was read just before it. */
  private boolean changeNomination(Pod pod, Optional<Instant> version, Optional<ModelNode> node) {
    if (!versionOf(pod).equals(version)) {
      return false;
    }
    checker.nominationChanging(pod);
    return cluster.nominate(pod, node);
  }

  @Override
  public boolean excludeFromLoadBalancers(String nodeName) throws IOException {
    return interceptor.change(
        "exclude " + nodeName,
        () -> {
          Optional<ModelNode> node = cluster.nodeNamed(nodeName);
          node.filter(any -> any.ownTaint().equals(Optional.of(Taint.REMOVING)))
              .ifPresent(draining -> setExcluded(draining, true));
          return node.filter(ModelNode::isExcluded).isPresent();
        });
  }

  @Override
  public void restoreToLoadBalancers(String nodeName) throws IOException {
    interceptor.change(
        "restore " + nodeName,
        () -> {
          cluster.nodeNamed(nodeName).ifPresent(node -> setExcluded(node, false));
          return true;
        });
  }

  @Override
  public List<String> detachingVolumes(String nodeName) throws IOException {
    return interceptor.read(
        "read the volumes of " + nodeName,
        () ->
            cluster
                .nodeNamed(nodeName)
                .map(node -> List.copyOf(node.detachingVolumes().keySet()))
                .orElse(List.of()));
  }

  private void setExcluded(ModelNode node, boolean excluded) {
    checker.exclusionChanged(node);
    node.setExcluded(excluded);
  }

  private void change(String what, String nodeName, String key, Consumer<ModelNode> change)
      throws IOException {
    interceptor.change(
        what,
        () -> {
          cluster
              .nodeNamed(nodeName)
              .ifPresent(
                  node -> {
                    checker.taintChanged(node, key);
                    change.accept(node);
                    if (!interceptor.replica().leads()
                        && !node.ownTaint().equals(Optional.of(Taint.REMOVING))) {
                      checker.reopenedByAnother(node);
                    }
                  });
          return true;
        });
  }
}
