package io.nodekeel.benchmarks.speed;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.TaintBuilder;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.Cluster;
import io.nodekeel.kubernetes.internal.kind.ParsedObject;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.parse.ObjectParser;
import io.nodekeel.kubernetes.internal.translate.ViewMode;
import io.nodekeel.kubernetes.internal.view.ClusterView;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The stores that a live cluster's watches fill, fed by hand in place of an API server. */
final class StoredCluster implements Cluster {
  private final ObjectParser parser = new ObjectParser(Settings.EMPTY);
  private final ClusterView view;
  private final Function<String, Node> untaintedNodes;

  StoredCluster(Clock clock, Function<String, Node> untaintedNodes) {
    view = new ClusterView(parser, ViewMode.AUTOSCALER, clock);
    this.untaintedNodes = untaintedNodes;
  }

  void put(Node node) {
    view.put(Kinds.NODE, parser.parse(Kinds.NODE, node));
  }

  void put(Pod pod) {
    view.put(Kinds.POD, parser.parse(Kinds.POD, pod));
  }

  void remove(Pod pod) {
    view.put(Kinds.POD, ParsedObject.gone(Kinds.POD.keyOf(pod)));
  }

  @Override
  public Optional<ClusterState> observe() {
    return Optional.of(view.state());
  }

  @Override
  public Subscription watch(Runnable onChange) {
    return () -> {};
  }

  @Override
  public Optional<io.nodekeel.api.cluster.Node> readNode(String providerId) {
    return view.state().nodes().stream()
        .filter(node -> node.providerId().equals(providerId))
        .findAny();
  }

  @Override
  public void taint(String nodeName, Taint taint) {
    Node node = untaintedNodes.apply(nodeName);
    node.getSpec()
        .setTaints(
            List.of(
                new TaintBuilder()
                    .withKey(taint.key())
                    .withValue(taint.value())
                    .withEffect(taint.effect().toString())
                    .build()));
    put(node);
  }

  @Override
  public void untaint(String nodeName, String key) {
    put(untaintedNodes.apply(nodeName));
  }

  /** Refused, as by a disruption budget, so that the cluster keeps its size. */
  @Override
  public boolean evict(io.nodekeel.api.cluster.Pod pod) {
    return false;
  }
}
