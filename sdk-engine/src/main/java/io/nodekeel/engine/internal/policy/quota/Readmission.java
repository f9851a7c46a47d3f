package io.nodekeel.engine.internal.policy.quota;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Suppliers;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.explain.Diagnosis;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.NodeSummary;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Checks that the queues would admit the successors of a node's pods, since an eviction gives up
 * their quota.
 */
public final class Readmission {
  private final ClusterSnapshot snapshot;
  private final Supplier<QuotaLedger> ledger;
  private final Supplier<List<List<Pod>>> waitingForQuota =
      Suppliers.memoize(this::findWaitingForQuota);
  private final Map<String, Optional<Reason>> byNode = new HashMap<>();

  /**
   * The nodes that are being drained, or that the plan drains. Their pods' quota is free at the
   * same time.
   */
  private final List<Node> draining = new ArrayList<>();

  public Readmission(ClusterSnapshot snapshot) {
    this.snapshot = snapshot;
    ledger = Suppliers.memoize(() -> new QuotaLedger(snapshot));
    if (!snapshot.cluster().queues().isEmpty()) {
      snapshot.nodes().stream()
          .filter(view -> view.phase() == NodeView.Phase.REMOVING)
          .forEach(this::recordEviction);
    }
  }

  /**
   * Why some pod of the node could not come back. Those of a node that is not ready are lost
   * anyway.
   */
  public Optional<Reason> obstacle(NodeView view) {
    Node node = view.node();
    return NodeSummary.of(view).queued() && node.ready()
        ? byNode.computeIfAbsent(node.name(), name -> check(node))
        : Optional.empty();
  }

  public void recordEviction(NodeView view) {
    if (NodeSummary.of(view).queued()) {
      draining.add(view.node());
      byNode.clear();
    }
  }

  private Optional<Reason> check(Node node) {
    Map<Pod, Node> evicted = new LinkedHashMap<>();
    Evictions.podsToHouse(node).stream()
        .filter(pod -> pod.queue().isPresent())
        .forEach(pod -> evicted.put(pod, node));
    if (evicted.isEmpty()) {
      return Optional.empty();
    }
    Set<Queue> queues =
        evicted.keySet().stream()
            .flatMap(pod -> ledger.get().queuesOf(pod).stream())
            .collect(toImmutableSet());
    for (Node other : draining) {
      Evictions.podsToHouse(other).stream()
          .filter(pod -> !Collections.disjoint(queues, ledger.get().queuesOf(pod)))
          .forEach(pod -> evicted.putIfAbsent(pod, other));
    }
    List<List<Pod>> waiting = waitingForQuota.get();
    List<Pod> pods = List.copyOf(evicted.keySet());
    evicted.forEach((pod, from) -> ledger.get().release(pod, from, 1));
    Optional<Reason> obstacle =
        refusalOf(pods)
            .map(refusal -> notAdmitted(pods.get(0), refusal))
            .or(() -> rival(pods, waiting));
    evicted.forEach((pod, from) -> ledger.get().release(pod, from, -1));
    return obstacle;
  }

  /**
   * A waiting job that would be served before the successors, and leave too little quota for them.
   */
  private Optional<Reason> rival(List<Pod> evicted, List<List<Pod>> waiting) {
    for (List<Pod> job : waiting) {
      Pod first = job.get(0);
      if (evicted.stream()
              .allMatch(
                  pod -> pod.queue().equals(first.queue()) && pod.priority() > first.priority())
          || ledger.get().admit(job).isPresent()) {
        continue;
      }
      boolean leavesTooLittle = refusalOf(evicted).isPresent();
      ledger.get().refund(job);
      if (leavesTooLittle) {
        return Optional.of(
            Reason.of(
                Reason.Code.QUEUE_LIMIT,
                "Pod "
                    + evicted.get(0)
                    + " is not evicted, since waiting pod "
                    + first
                    + " would take the quota that its successor needs; raise the limit of their queue."));
      }
    }
    return Optional.empty();
  }

  private Optional<Reason> refusalOf(List<Pod> pods) {
    Optional<Reason> refusal = ledger.get().admit(pods);
    if (refusal.isEmpty()) {
      ledger.get().refund(pods);
    }
    return refusal;
  }

  private Reason notAdmitted(Pod example, Reason refusal) {
    return Reason.of(
        refusal.code(),
        "Its pods, among them "
            + example
            + ", are not evicted, since their successors would not be admitted. "
            + refusal.message());
  }

  /** One job of each kind that its queue holds back now. */
  private List<List<Pod>> findWaitingForQuota() {
    Map<List<?>, List<Pod>> kinds = new LinkedHashMap<>();
    Map<PodShape, Boolean> startable = new HashMap<>();
    for (List<Pod> job :
        WaitingJobs.of(
            snapshot.cluster().pendingPods().stream()
                .filter(pod -> pod.queue().isPresent())
                .toList())) {
      List<Pod> step = WaitingJobs.firstStep(job);
      Pod first = step.get(0);
      List<?> kind =
          List.of(
              first.queue(),
              first.priority(),
              first.preemptible(),
              first.shape().requests(),
              first.shape().gpus(),
              step.size());
      if (!kinds.containsKey(kind)
          && refusalOf(step).isPresent()
          && step.stream()
              .allMatch(pod -> startable.computeIfAbsent(pod.shape(), this::couldStart))) {
        kinds.put(kind, step);
      }
    }
    return List.copyOf(kinds.values());
  }

  /** A pod that suits no node and no group never takes quota. */
  private boolean couldStart(PodShape shape) {
    return shape.unevaluatedConstraint().isPresent()
        || snapshot.groups().values().stream().anyMatch(group -> Diagnosis.suits(group, shape))
        || snapshot.nodes().stream()
            .anyMatch(view -> NodeSummary.of(view).room().vacated().accepts(shape));
  }
}
