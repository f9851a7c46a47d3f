package io.nodekeel.simulator.internal.faults;

import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.engine.Cluster;
import io.nodekeel.simulator.internal.faults.check.Checker;
import io.nodekeel.simulator.internal.faults.world.Host;
import io.nodekeel.simulator.internal.faults.world.Kubernetes;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;

/** The cluster at the end of a {@link Line}. The checker hears of each call as it lands. */
record TappedCluster(Kubernetes cluster, Line line, Checker checker) implements Cluster {
  @Override
  public Optional<ClusterState> observe() {
    Optional<ClusterState> visible = cluster.watch().visible();
    visible.ifPresent(line.replica().briefing()::shown);
    return visible;
  }

  @Override
  public Subscription watch(Runnable onChange) {
    Runnable watcher =
        () -> {
          if (line.replica().isAlive()) {
            onChange.run();
          }
        };
    cluster.watch().subscribe(watcher);
    return () -> cluster.watch().unsubscribe(watcher);
  }

  @Override
  public Optional<Node> readNode(String providerId) throws IOException {
    return line.read(
        "read node " + Host.nameOf(providerId),
        () -> {
          checker.lookedAt(providerId);
          return cluster.hostOf(providerId).map(Host::describe);
        });
  }

  @Override
  public void taint(String nodeName, Taint taint) throws IOException {
    change(
        "taint " + nodeName + " " + taint.value(),
        nodeName,
        taint.key(),
        host -> cluster.taint(host, taint));
  }

  @Override
  public void untaint(String nodeName, String key) throws IOException {
    change("untaint " + nodeName, nodeName, key, host -> host.untaint(key));
  }

  @Override
  public boolean evict(Pod pod) throws IOException {
    return line.change(
        "evict " + pod,
        () -> {
          cluster.hostRunning(pod).ifPresent(host -> checker.evicted(pod, host));
          return cluster.evict(pod);
        });
  }

  private void change(String what, String nodeName, String key, Consumer<Host> change)
      throws IOException {
    line.change(
        what,
        () -> {
          cluster
              .hostNamed(nodeName)
              .ifPresent(
                  host -> {
                    checker.taintChanged(host, key);
                    change.accept(host);
                    if (!line.replica().leads()
                        && !host.ownTaint().equals(Optional.of(Taint.REMOVING))) {
                      checker.reopenedByAnother(host);
                    }
                  });
          return true;
        });
  }
}
