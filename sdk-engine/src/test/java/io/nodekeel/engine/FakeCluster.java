package io.nodekeel.engine;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Taint;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A cluster without a scheduler, whose watch can be frozen. */
final class FakeCluster implements Cluster {
  final Map<String, Node> nodes = new LinkedHashMap<>();
  final List<Pod> pending = new ArrayList<>();
  final List<Queue> queues = new ArrayList<>();
  final List<CapacityRequest> requests = new ArrayList<>();
  final List<PodShape> daemons = new ArrayList<>();
  final Map<String, Integer> budgets = new HashMap<>();
  final Set<String> unevictable = new HashSet<>();
  final List<String> writes = new ArrayList<>();
  final List<Pod> evicted = new ArrayList<>();
  final List<Runnable> watchers = new CopyOnWriteArrayList<>();
  final Map<String, List<String>> detaching = new HashMap<>();

  /** Without them it behaves like a port that was written for the first release. */
  boolean hasLoadBalancers;

  boolean refusesExclusions;

  /** Whether an evicted pod stays, as terminating, until the test ends it. */
  boolean podsLinger;

  boolean synced = true;
  boolean refusesWrites;
  Predicate<Taint> refusedTaints = taint -> false;
  private ClusterState frozen;

  void freezeWatch() {
    frozen = observe().orElseThrow();
  }

  void thawWatch() {
    frozen = null;
  }

  synchronized void edit(String name, UnaryOperator<Node.Builder> change) {
    nodes.computeIfPresent(name, (key, node) -> change.apply(node.toBuilder()).build());
  }

  void bind(String name, Pod.Builder pod) {
    edit(
        name,
        node ->
            node.pods(
                ImmutableList.<Pod>builder()
                    .addAll(nodes.get(name).pods())
                    .add(pod.build())
                    .build()));
  }

  List<Taint> taints(String name) {
    return nodes.get(name).shape().taints();
  }

  @Override
  public synchronized Optional<ClusterState> observe() {
    ClusterState now =
        ClusterState.EMPTY
            .withNodes(nodes.values())
            .withPendingPods(pending)
            .withQueues(queues)
            .withDaemons(daemons)
            .withCapacityRequests(requests)
            .withDisruptionBudgets(budgets);
    return synced ? Optional.of(requireNonNullElse(frozen, now)) : Optional.empty();
  }

  @Override
  public Subscription watch(Runnable onChange) {
    watchers.add(onChange);
    return () -> watchers.remove(onChange);
  }

  @Override
  public synchronized Optional<Node> readNode(String providerId) {
    return nodes.values().stream().filter(node -> node.providerId().equals(providerId)).findFirst();
  }

  @Override
  public void taint(String nodeName, Taint taint) throws IOException {
    if (refusedTaints.test(taint)) {
      throw new IOException("denied by a policy");
    }
    record("taint " + nodeName);
    replaceTaints(nodeName, taint.key(), Stream.of(taint));
  }

  @Override
  public void untaint(String nodeName, String key) throws IOException {
    record("untaint " + nodeName);
    replaceTaints(nodeName, key, Stream.of());
  }

  @Override
  public synchronized boolean evict(Pod pod) throws IOException {
    if (unevictable.contains(pod.id())) {
      return false;
    }
    record("evict " + pod.id());
    evicted.add(pod);
    nodes.replaceAll(
        (name, node) ->
            node.toBuilder()
                .pods(
                    node.pods().stream()
                        .filter(other -> podsLinger || !other.id().equals(pod.id()))
                        .map(
                            other ->
                                other.id().equals(pod.id())
                                    ? other.toBuilder().mobility(Pod.Mobility.TERMINATING).build()
                                    : other)
                        .toList())
                .build());
    return true;
  }

  @Override
  public boolean excludeFromLoadBalancers(String nodeName) throws IOException {
    if (!hasLoadBalancers) {
      return Cluster.super.excludeFromLoadBalancers(nodeName);
    } else if (refusesExclusions) {
      throw new IOException("denied by a policy");
    }
    record("exclude " + nodeName);
    edit(nodeName, node -> node.excludedFromLoadBalancers(true));
    return true;
  }

  @Override
  public void restoreToLoadBalancers(String nodeName) throws IOException {
    record("restore " + nodeName);
    edit(nodeName, node -> node.excludedFromLoadBalancers(false));
  }

  @Override
  public List<String> detachingVolumes(String nodeName) throws IOException {
    return detaching.getOrDefault(nodeName, Cluster.super.detachingVolumes(nodeName));
  }

  @Override
  public synchronized boolean nominate(Pod pod, String nodeName) throws IOException {
    record("nominate " + pod.id() + " " + nodeName);
    pending.replaceAll(
        each ->
            each.id().equals(pod.id()) ? each.toBuilder().nominatedNode(nodeName).build() : each);
    return true;
  }

  @Override
  public synchronized void withdrawNomination(Pod pod) throws IOException {
    record("withdraw " + pod.id());
    eraseNomination(pod.id());
  }

  void eraseNomination(String podId) {
    pending.replaceAll(
        pod ->
            pod.id().equals(podId)
                ? Pod.builder(podId, pod.shape())
                    .createdAt(pod.createdAt())
                    .priority(pod.priority())
                    .steerable(true)
                    .build()
                : pod);
  }

  void endTerminatingPods(String name) {
    edit(
        name,
        node ->
            node.pods(
                nodes.get(name).pods().stream()
                    .filter(pod -> pod.mobility() != Pod.Mobility.TERMINATING)
                    .toList()));
  }

  void replaceTaints(String name, String key, Stream<Taint> added) {
    edit(
        name,
        node ->
            node.shape(
                nodes.get(name).shape().toBuilder()
                    .taints(
                        Stream.concat(
                                taints(name).stream().filter(taint -> !taint.key().equals(key)),
                                added)
                            .toList())
                    .build()));
  }

  private synchronized void record(String write) throws IOException {
    if (refusesWrites) {
      throw new IOException("forbidden");
    }
    writes.add(write);
  }
}
