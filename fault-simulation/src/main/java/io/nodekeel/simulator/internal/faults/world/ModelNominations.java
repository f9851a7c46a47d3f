package io.nodekeel.simulator.internal.faults.world;

import io.nodekeel.api.cluster.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The autoscaler's nominations of pending pods, as kube-scheduler treats them. */
public final class ModelNominations {
  /** The scheduler tries every pod again after this long. */
  private static final Duration RETRY = Duration.ofMinutes(5);

  /** How long the victims of a preemption take to end. */
  private static final Duration PREEMPTION = Duration.ofMinutes(4);

  /**
   * One nomination.
   *
   * @param victims the pods for whose room preemption has chosen the same node, which shows nowhere
   */
  private record Nomination(ModelNode node, List<String> victims, Instant since) {}

  private final SimulationContext context;
  private final Collection<ModelNode> nodes;
  private final Runnable runScheduler;
  private final Map<String, Nomination> byPod = new LinkedHashMap<>();

  ModelNominations(SimulationContext context, Collection<ModelNode> nodes, Runnable runScheduler) {
    this.context = context;
    this.nodes = nodes;
    this.runScheduler = runScheduler;
  }

  /** Some nomination that stands, in words. */
  public Optional<String> any() {
    return byPod.entrySet().stream()
        .findFirst()
        .map(each -> each.getKey() + " is nominated for " + each.getValue().node());
  }

  /**
   * Whether preemption counts on the pod's nomination, and its node and victims are still there.
   */
  public boolean isPreemptions(String podId) {
    Nomination nomination = byPod.get(podId);
    return nomination != null
        && nodes.contains(nomination.node())
        && nomination.since().plus(PREEMPTION).isAfter(context.now())
        && nomination.node().pods().stream().map(Pod::id).anyMatch(nomination.victims()::contains);
  }

  /** Whether the pod has another nomination than the one that this copy of it shows. */
  public boolean hasChanged(Pod seen) {
    return nodeOf(seen.id())
        .filter(node -> !seen.nominatedNode().equals(Optional.of(node.name())))
        .isPresent();
  }

  /** When the pod's nomination was written, which stands in for its resource version. */
  public Optional<Instant> versionOf(String podId) {
    return Optional.ofNullable(byPod.get(podId)).map(Nomination::since);
  }

  void nominate(Pod pod, ModelNode node) {
    erase(pod.id());
    List<String> victims =
        node.pods().stream()
            .filter(
                other ->
                    other.priority() < pod.priority()
                        && other.mobility() != Pod.Mobility.NODE_BOUND)
            .map(Pod::id)
            .toList();
    byPod.put(pod.id(), new Nomination(node, victims, context.now()));
    node.keepRoomFor(pod);
    context.after(RETRY, runScheduler);
  }

  /** Ends the pod's nomination, and returns its node. */
  Optional<ModelNode> erase(String podId) {
    Optional<ModelNode> node = Optional.ofNullable(byPod.remove(podId)).map(Nomination::node);
    node.ifPresent(each -> each.freeRoomOf(podId));
    return node;
  }

  Pod shownOn(Pod pod) {
    return nodeOf(pod.id())
        .map(node -> pod.toBuilder().nominatedNode(node.name()).build())
        .orElse(pod);
  }

  private Optional<ModelNode> nodeOf(String podId) {
    return Optional.ofNullable(byPod.get(podId)).map(Nomination::node);
  }
}
