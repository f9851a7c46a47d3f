package io.nodekeel.engine.internal.policy.quota;

import com.google.common.base.Suppliers;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Evictions;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  public Readmission(ClusterSnapshot snapshot) {
    this.snapshot = snapshot;
    ledger = Suppliers.memoize(() -> new QuotaLedger(snapshot));
  }

  /**
   * Why some pod of the node could not come back. Those of a node that is not ready are lost
   * anyway.
   */
  public Optional<Reason> obstacle(Node node) {
    if (!node.ready() || node.pods().stream().allMatch(pod -> pod.queue().isEmpty())) {
      return Optional.empty();
    }
    return byNode.computeIfAbsent(node.name(), name -> check(node));
  }

  private Optional<Reason> check(Node node) {
    List<Pod> queued =
        Evictions.podsToHouse(node).stream().filter(pod -> pod.queue().isPresent()).toList();
    if (queued.isEmpty()) {
      return Optional.empty();
    }
    List<List<Pod>> waiting = waitingForQuota.get();
    queued.forEach(pod -> ledger.get().release(pod, node, 1));
    Optional<Reason> obstacle =
        refusalOf(queued)
            .map(refusal -> notAdmitted(queued.get(0), refusal))
            .or(() -> rival(queued, waiting));
    queued.forEach(pod -> ledger.get().release(pod, node, -1));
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
    for (List<Pod> job :
        WaitingJobs.of(
            snapshot.cluster().pendingPods().stream()
                .filter(pod -> pod.queue().isPresent())
                .toList())) {
      List<Pod> step = WaitingJobs.firstStep(job);
      Pod first = step.get(0);
      kinds.putIfAbsent(
          List.of(
              first.queue(),
              first.priority(),
              first.preemptible(),
              first.shape().requests(),
              first.shape().gpus(),
              step.size()),
          step);
    }
    return kinds.values().stream().filter(step -> refusalOf(step).isPresent()).toList();
  }
}
