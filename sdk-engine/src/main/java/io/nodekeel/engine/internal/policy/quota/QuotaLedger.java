package io.nodekeel.engine.internal.policy.quota;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.explain.Diagnosis;
import io.nodekeel.engine.internal.explain.Wording;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What each queue has in use: its running pods, and the pending ones that this pass has planned.
 */
public final class QuotaLedger {
  private static final double ROUNDING = 1e-6;

  /** Unlike a {@link Quota}, a sum may fall a little below 0 by rounding. */
  private record Amounts(double cpuMillis, double memoryBytes, double gpus) {}

  private static final Amounts NOTHING = new Amounts(0, 0, 0);

  private static final ImmutableList<Kind> KINDS = ImmutableList.copyOf(Kind.values());

  private enum Kind {
    CPU("CPUs", 1000),
    MEMORY("GiB of memory", 1 << 30),
    GPU("GPUs", 1);

    final String unit;
    final double perUnit;

    Kind(String unit, double perUnit) {
      this.unit = unit;
      this.perUnit = perUnit;
    }

    double in(Amounts amounts) {
      return among(amounts.cpuMillis(), amounts.memoryBytes(), amounts.gpus());
    }

    double in(Quota quota) {
      return among(quota.cpuMillis(), quota.memoryBytes(), quota.gpus());
    }

    private double among(double cpuMillis, double memoryBytes, double gpus) {
      return this == CPU ? cpuMillis : this == MEMORY ? memoryBytes : gpus;
    }
  }

  /** Amounts by {@link Kind}: of all pods, and of those that are not preemptible. */
  private static final class Usage {
    Amounts all = NOTHING;
    Amounts nonPreemptible = NOTHING;

    void add(Amounts charge, boolean preemptible, int sign) {
      all = sum(all, charge, sign);
      nonPreemptible = preemptible ? nonPreemptible : sum(nonPreemptible, charge, sign);
    }

    private static Amounts sum(Amounts sum, Amounts charge, int sign) {
      return new Amounts(
          sum.cpuMillis() + sign * charge.cpuMillis(),
          sum.memoryBytes() + sign * charge.memoryBytes(),
          sum.gpus() + sign * charge.gpus());
    }
  }

  /** A queue and its ancestors, as far as they could be followed. */
  private record Lineage(List<Queue> queues, @Nullable Reason flaw) {}

  private final Map<String, Queue> queues;
  private final Map<String, Lineage> lineages = new HashMap<>();
  private final Map<String, Usage> used = new HashMap<>();

  private final ClusterSnapshot snapshot;
  private final Map<PodShape, Long> deviceMemories = new HashMap<>();

  public QuotaLedger(ClusterSnapshot snapshot) {
    this.snapshot = snapshot;
    queues = snapshot.cluster().queues();
    if (!queues.isEmpty()) {
      for (Node node : snapshot.cluster().nodes()) {
        for (Pod pod : node.pods()) {
          if (pod.mobility() != Pod.Mobility.TERMINATING) {
            book(pod, node.shape().gpuMemoryMib(), 1, used);
          }
        }
      }
    }
  }

  /** Charges all of the pods, or none of them and says why. */
  public Optional<Reason> admit(List<Pod> pods) {
    if (pods.size() == 1 && pods.get(0).queue().isEmpty()) {
      return Optional.empty();
    }
    Map<String, Usage> wanted = new LinkedHashMap<>();
    for (Pod pod : pods) {
      Reason flaw = pod.queue().isPresent() ? lineage(pod.queue().get()).flaw() : null;
      if (flaw != null) {
        return Optional.of(flaw);
      }
      book(pod, deviceMemoryFor(pod), 1, wanted);
    }
    Optional<Reason> refusal =
        firstExcess(wanted, "limit", Queue::limit, usage -> usage.all)
            .or(
                () ->
                    firstExcess(
                        wanted,
                        "non-preemptible limit",
                        Queue::nonPreemptibleLimit,
                        usage -> usage.nonPreemptible));
    if (refusal.isEmpty()) {
      pods.forEach(pod -> book(pod, deviceMemoryFor(pod), 1, used));
    }
    return refusal;
  }

  /** Charges pods that have been planned already, whatever the limits. */
  public void charge(List<Pod> pods) {
    pods.forEach(pod -> book(pod, deviceMemoryFor(pod), 1, used));
  }

  /**
   * Takes back the charge for a running pod that is expected to end; a negative count restores it.
   */
  public void release(Pod pod, Node node, int count) {
    book(pod, node.shape().gpuMemoryMib(), -count, used);
  }

  /** The pod's queue and its ancestors, the nearest first. */
  public List<Queue> queuesOf(Pod pod) {
    return pod.queue().map(this::lineageOf).orElse(List.of());
  }

  /** Whether the queue would be within its guarantee in every resource with these pods too. */
  public boolean isWithinGuarantee(Queue queue, List<Pod> more) {
    Map<String, Usage> wanted = new HashMap<>();
    more.forEach(pod -> book(pod, deviceMemoryFor(pod), 1, wanted));
    Usage inUse = used.getOrDefault(queue.name(), new Usage());
    Usage added = wanted.getOrDefault(queue.name(), new Usage());
    return queue
        .guarantee()
        .filter(
            guarantee ->
                KINDS.stream()
                    .allMatch(
                        kind ->
                            kind.in(inUse.all) + kind.in(added.all)
                                <= kind.in(guarantee) + ROUNDING))
        .isPresent();
  }

  List<Queue> lineageOf(String queueName) {
    return lineage(queueName).queues();
  }

  boolean isValid(String queueName) {
    return lineage(queueName).flaw() == null;
  }

  double gpusInUse(Queue queue) {
    return used.getOrDefault(queue.name(), new Usage()).all.gpus();
  }

  double gpusOf(Pod pending) {
    return gpusOf(pending, deviceMemoryFor(pending));
  }

  /** Takes back the charge for admitted pods that found no node. */
  public void refund(List<Pod> pods) {
    pods.forEach(pod -> book(pod, deviceMemoryFor(pod), -1, used));
  }

  private Optional<Reason> firstExcess(
      Map<String, Usage> wanted,
      String bound,
      Function<Queue, Quota> limit,
      Function<Usage, Amounts> amounts) {
    for (Map.Entry<String, Usage> entry : wanted.entrySet()) {
      Queue queue = requireNonNull(queues.get(entry.getKey()));
      Usage inUse = used.computeIfAbsent(queue.name(), name -> new Usage());
      Optional<Reason> refusal =
          excess(
              queue,
              bound,
              limit.apply(queue),
              amounts.apply(inUse),
              amounts.apply(entry.getValue()));
      if (refusal.isPresent()) {
        return refusal;
      }
    }
    return Optional.empty();
  }

  /**
   * A request for GPU memory is charged as a share of the smallest device that might be bought for
   * it, so that no choice of node takes the queue past its limit.
   */
  private long deviceMemoryFor(Pod pod) {
    if (!pod.shape().gpus().isByMemory()) {
      return 0;
    }
    return deviceMemories.computeIfAbsent(
        pod.shape(),
        shape ->
            snapshot.groups().values().stream()
                .filter(group -> Diagnosis.suits(group, shape))
                .mapToLong(group -> group.template().orElseThrow().gpuMemoryMib())
                .min()
                .orElseGet(
                    () ->
                        snapshot.cluster().nodes().stream()
                            .mapToLong(node -> node.shape().gpuMemoryMib())
                            .max()
                            .orElse(0)));
  }

  private static double gpusOf(Pod pod, long gpuMemoryMib) {
    GpuRequest gpus = pod.shape().gpus();
    double share = Math.min(1.0, (double) gpus.shareOf(gpuMemoryMib) / GpuRequest.WHOLE);
    // Memory is charged in hundredths of a device, rounded up.
    return pod.gpuCharge()
        .orElse(
            gpus.devices() * (gpus.isByMemory() ? Math.ceil(share * 100 - ROUNDING) / 100 : share));
  }

  private static Optional<Reason> excess(
      Queue queue, String bound, Quota limit, Amounts inUse, Amounts wanted) {
    for (Kind kind : KINDS) {
      double more = kind.in(wanted) / kind.perUnit;
      double taken = kind.in(inUse) / kind.perUnit;
      double most = kind.in(limit) / kind.perUnit;
      if (more > 0 && taken + more > most + ROUNDING) {
        return Optional.of(
            Reason.lazy(
                Reason.Code.QUEUE_LIMIT,
                () ->
                    String.format(
                        Locale.ROOT,
                        "Queue %s has a %s of %s %s, with %s in use or planned and %s more wanted; raise it, or wait for its jobs to end.",
                        queue,
                        bound,
                        Wording.number(most),
                        kind.unit,
                        Wording.number(taken),
                        Wording.number(more))));
      }
    }
    return Optional.empty();
  }

  private void book(Pod pod, long gpuMemoryMib, int sign, Map<String, Usage> into) {
    if (pod.queue().isEmpty()) {
      return;
    }

    Resources requests = pod.shape().requests();
    Amounts charge =
        new Amounts(
            (double) requests.cpuMillis(),
            (double) requests.memoryBytes(),
            gpusOf(pod, gpuMemoryMib));
    for (Queue queue : lineage(pod.queue().get()).queues()) {
      into.computeIfAbsent(queue.name(), name -> new Usage()).add(charge, pod.preemptible(), sign);
    }
  }

  private Lineage lineage(String queueName) {
    return lineages.computeIfAbsent(queueName, this::followParents);
  }

  private Lineage followParents(String queueName) {
    Map<String, Queue> chain = new LinkedHashMap<>();
    for (String name = queueName; name != null; ) {
      Queue queue = queues.get(name);
      if (queue == null || chain.putIfAbsent(name, queue) != null) {
        String flaw =
            queue == null
                ? "Queue " + name + " does not exist; create it."
                : "Queue " + name + " is its own ancestor; correct its parent.";
        return new Lineage(List.copyOf(chain.values()), Reason.of(Reason.Code.QUEUE_INVALID, flaw));
      }
      name = queue.parent().orElse(null);
    }
    return new Lineage(List.copyOf(chain.values()), null);
  }
}
