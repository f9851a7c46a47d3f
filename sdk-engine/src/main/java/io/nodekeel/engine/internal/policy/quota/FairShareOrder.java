package io.nodekeel.engine.internal.policy.quota;

import com.google.common.collect.Lists;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.engine.internal.placement.Evictions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Orders waiting jobs as a fair-share scheduler takes them: down the queue tree, each time from the
 * sibling that has had the least of its share of the GPUs. The order decides who gets nodes when
 * not all can.
 */
public final class FairShareOrder {
  private static final double ROUNDING = 1e-6;

  private static final Comparator<Branch> FIRST_SERVED =
      Comparator.<Branch, Boolean>comparing(
              branch -> branch.allocated > branch.fairShare + ROUNDING)
          .thenComparing(branch -> branch.withNextJob() > branch.guarantee + ROUNDING)
          .thenComparingInt(branch -> -branch.queue.priority())
          .thenComparingDouble(branch -> branch.shareOf(branch.withNextJob()))
          .thenComparingDouble(branch -> branch.shareOf(branch.allocated))
          .thenComparing(branch -> branch.nextJob().pods().get(0), Evictions.SCHEDULING_ORDER)
          .thenComparingInt(branch -> branch.serial);

  private record Job(List<Pod> pods, double gpus, List<Branch> path) {}

  /** A queue with the jobs that wait in it and below it. Amounts are in GPUs. */
  private static final class Branch {
    final Queue queue;
    final int serial;
    final double guarantee;
    final Set<Branch> children = new LinkedHashSet<>();

    /** The children that have waiting jobs, the first to be served on top. */
    final PriorityQueue<Branch> turns = new PriorityQueue<>(FIRST_SERVED);

    final Deque<Job> jobs = new ArrayDeque<>();
    double allocated;
    double requested;
    double fairShare;
    int waiting;
    @Nullable Job next;

    Branch(Queue queue, int serial, double allocated) {
      this.serial = serial;
      this.queue = queue;
      this.allocated = allocated;
      requested = allocated;
      guarantee = queue.guarantee().map(Quota::gpus).orElse(0.0);
    }

    Job nextJob() {
      if (next == null) {
        next = jobs.isEmpty() ? turns.element().nextJob() : jobs.getFirst();
      }
      return next;
    }

    double withNextJob() {
      return allocated + nextJob().gpus();
    }

    double shareOf(double gpus) {
      return gpus / Math.max(fairShare, ROUNDING);
    }

    /** How much more than its fair share so far it could use. */
    double unmet() {
      return Math.min(requested, queue.limit().gpus()) - fairShare;
    }
  }

  private final QuotaLedger ledger;
  private final Branch root = new Branch(Queue.named(""), 0, 0);
  private final Map<String, Branch> branches = new HashMap<>();

  private FairShareOrder(QuotaLedger ledger) {
    this.ledger = ledger;
  }

  /** Whether the pod's queue is ordered by fair share. */
  public static boolean appliesTo(Pod pod, ClusterState cluster, QuotaLedger ledger) {
    return pod.queue().map(cluster.queues()::get).flatMap(Queue::guarantee).isPresent()
        && ledger.isValid(pod.queue().orElseThrow());
  }

  /**
   * Returns the pods in that order, each gang's together.
   *
   * @param pods to which it {@linkplain #appliesTo applies}, by priority and age
   * @param totalGpus what the cluster has or can get
   */
  public static List<Pod> sort(
      List<Pod> pods, ClusterState cluster, QuotaLedger ledger, double totalGpus) {
    FairShareOrder order = new FairShareOrder(ledger);
    cluster.queues().values().stream()
        .filter(queue -> queue.guarantee().isPresent() && ledger.isValid(queue.name()))
        .forEach(queue -> order.pathOf(ledger.lineageOf(queue.name())));
    WaitingJobs.of(pods).forEach(order::add);
    divide(totalGpus, order.root.children);
    lineUp(order.root);
    List<Pod> sorted = new ArrayList<>(pods.size());
    while (order.root.waiting > 0) {
      sorted.addAll(take(order.root.nextJob()));
    }
    return sorted;
  }

  private void add(List<Pod> pods) {
    List<Branch> path = pathOf(ledger.queuesOf(pods.get(0)));
    path.get(path.size() - 1)
        .jobs
        .add(
            new Job(
                pods,
                WaitingJobs.firstStep(pods).stream().mapToDouble(ledger::gpusOf).sum(),
                path));
    double gpus = pods.stream().mapToDouble(ledger::gpusOf).sum();
    for (Branch branch : path) {
      branch.requested += gpus;
      branch.waiting++;
    }
  }

  /** The branches from the root down to the first of these queues. */
  private List<Branch> pathOf(List<Queue> lineage) {
    List<Branch> path = Lists.newArrayList(root);
    for (Queue queue : Lists.reverse(lineage)) {
      Branch branch = branches.get(queue.name());
      if (branch == null) {
        branch = new Branch(queue, branches.size(), ledger.gpusInUse(queue));
        branches.put(queue.name(), branch);
        path.get(path.size() - 1).children.add(branch);
      }
      path.add(branch);
    }
    return path;
  }

  private static List<Pod> take(Job job) {
    boolean admitted =
        job.path().stream()
            .allMatch(
                branch -> branch.allocated + job.gpus() <= branch.queue.limit().gpus() + ROUNDING);
    job.path().get(job.path().size() - 1).jobs.removeFirst();
    List<Branch> path = job.path();
    path.subList(0, path.size() - 1).forEach(parent -> parent.turns.remove());
    for (int level = path.size() - 1; level >= 0; level--) {
      Branch branch = path.get(level);
      branch.allocated += admitted ? job.gpus() : 0;
      branch.waiting--;
      branch.next = null;
      if (level > 0 && branch.waiting > 0) {
        path.get(level - 1).turns.add(branch);
      }
    }
    return job.pods();
  }

  /** A branch's turn depends on its next job, so its own children are lined up first. */
  private static void lineUp(Branch branch) {
    for (Branch child : branch.children) {
      if (child.waiting > 0) {
        lineUp(child);
        branch.turns.add(child);
      }
    }
  }

  /**
   * Gives each sibling its guarantee, then the rest by priority, and within one priority by weight.
   */
  private static void divide(double gpus, Set<Branch> siblings) {
    double left = gpus;
    Map<Integer, List<Branch>> byPriority = new TreeMap<>(Comparator.reverseOrder());
    for (Branch branch : siblings) {
      branch.fairShare = Math.min(branch.guarantee, branch.unmet());
      left -= branch.fairShare;
      if (branch.queue.weight() > 0) {
        byPriority
            .computeIfAbsent(branch.queue.priority(), priority -> new ArrayList<>())
            .add(branch);
      }
    }
    for (List<Branch> equals : byPriority.values()) {
      // Those that need the least go first, so that what they leave is shared by the others.
      equals.sort(Comparator.comparingDouble(branch -> branch.unmet() / branch.queue.weight()));
      double weights = equals.stream().mapToDouble(branch -> branch.queue.weight()).sum();
      for (Branch branch : equals) {
        double more = Math.min(branch.unmet(), Math.max(0, left) * branch.queue.weight() / weights);
        branch.fairShare += more;
        left -= more;
        weights -= branch.queue.weight();
      }
    }
    siblings.forEach(branch -> divide(branch.fairShare, branch.children));
  }
}
