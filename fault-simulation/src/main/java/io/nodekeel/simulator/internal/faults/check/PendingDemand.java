package io.nodekeel.simulator.internal.faults.check;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.Scenario;
import io.nodekeel.simulator.internal.faults.world.Workload;
import io.nodekeel.simulator.internal.faults.world.World;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The pending work in one state of the cluster, and how much of it could start on new nodes. */
final class PendingDemand {
  private final Scenario scenario;
  private final Multiset<Workload> pending = LinkedHashMultiset.create();
  private final List<Pod> running;

  PendingDemand(World world, ClusterState state) {
    scenario = world.scenario();
    state.pendingPods().forEach(pod -> pending.add(world.cluster().workloads().workOf(pod)));
    running = state.nodes().stream().flatMap(node -> node.pods().stream()).toList();
  }

  Set<Workload> work() {
    return pending.elementSet();
  }

  /** The pending pods that fit a node with so many GPUs. */
  int pods(int gpus) {
    return work().stream().filter(work -> work.gpus() <= gpus).mapToInt(pending::count).sum();
  }

  /** Those of them that may be evicted. */
  int unprotectedPods(int gpus) {
    return work().stream()
        .filter(work -> work.gpus() <= gpus && !work.isProtected())
        .mapToInt(pending::count)
        .sum();
  }

  /** The most of the pods that could start, were there nodes. */
  int admissiblePods(int gpus) {
    Map<String, Integer> left = new HashMap<>();
    int admitted = 0;
    for (Workload work :
        ImmutableList.sortedCopyOf(Comparator.comparingInt(Workload::gpus), work())) {
      if (work.gpus() <= gpus && isAdmissible(work)) {
        // This is an upper bound: taking small pods first and splitting gangs admits at least as
        // many pods as any scheduler would.
        int quota = left.computeIfAbsent(work.queue(), this::quotaLeft);
        int count = Math.min(pending.count(work), quota / work.gpus());
        left.put(work.queue(), quota - count * work.gpus());
        admitted += count;
      }
    }
    return admitted;
  }

  /** Whether one pod of the work, or the whole of a gang, has its pods and its quota. */
  boolean isAdmissible(Workload work) {
    int step = Math.max(1, work.gangMinimum());
    return pending.count(work) >= step
        && step * work.gpus() <= quotaLeft(work.queue())
        && (!work.isGang() || fitsSomeZone(work));
  }

  private boolean fitsSomeZone(Workload gang) {
    // Someone else may have taken a group one node beyond its maximum.
    return scenario.pools().stream()
        .collect(
            Collectors.groupingBy(
                Pool::zone,
                Collectors.summingInt(pool -> (pool.max() + 1) * (pool.gpus() / gang.gpus()))))
        .values()
        .stream()
        .anyMatch(places -> places >= gang.gangMinimum());
  }

  private int quotaLeft(String queue) {
    return Math.max(0, scenario.quotas().left(queue, running));
  }
}
