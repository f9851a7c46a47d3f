package io.nodekeel.simulator;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.simulator.internal.FixedCluster;
import io.nodekeel.simulator.internal.SimulatedAutoscaler;
import io.nodekeel.simulator.internal.cloud.SimulatedCloud;
import io.nodekeel.simulator.internal.cloud.SimulatedGroup;
import io.nodekeel.simulator.internal.workload.Job;
import io.nodekeel.simulator.internal.world.VirtualTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Makes a {@link BurstPlan}. Its cluster has pending pods, and no node. */
final class BurstRun {
  /** Longer than any policy batches pods. */
  private static final Duration AGE = Duration.ofDays(1);

  private final Workload workload;
  private final Map<Job, List<Pod>> podsByJob = new LinkedHashMap<>();
  private final ClusterState state;

  BurstRun(Workload workload) {
    this.workload = workload;
    Duration lastSubmit =
        workload.jobs.stream()
            .map(Job::submit)
            .max(Comparator.naturalOrder())
            .orElse(Duration.ZERO);
    Instant start = VirtualTime.START.minus(lastSubmit).minus(AGE);
    workload.jobs.forEach(job -> podsByJob.put(job, job.pods(start, !workload.queues.isEmpty())));
    state =
        ClusterState.EMPTY
            .withQueues(workload.queues)
            .withPendingPods(podsByJob.values().stream().flatMap(List::stream).toList());
  }

  BurstPlan run(Autoscaler.Builder builder, Settings settings) {
    List<RuntimeException> defects = new ArrayList<>();
    SimulatedAutoscaler simulated =
        SimulatedAutoscaler.assemble(
            builder
                .cluster(new FixedCluster(state))
                .listener(
                    decision -> SimulatedAutoscaler.defectIn(decision).ifPresent(defects::add)),
            new VirtualTime(),
            workload.groups,
            settings);
    try (Autoscaler autoscaler = simulated.autoscaler()) {
      Stopwatch planning = Stopwatch.createStarted();
      ScalingPlan plan;
      do {
        plan = autoscaler.step().plan();
        if (!defects.isEmpty()) {
          throw defects.get(0);
        }
      } while (plan.actions().stream().anyMatch(Action.Grow.class::isInstance));
      return describe(plan, simulated.cloud(), planning.elapsed());
    }
  }

  private BurstPlan describe(ScalingPlan plan, SimulatedCloud cloud, Duration planningTime) {
    Map<String, Assignment> byPod =
        Maps.uniqueIndex(plan.assignments(), assignment -> assignment.pod().id());
    ListMultimap<Assignment.Target, BurstPlan.PlannedPod> byNode = ArrayListMultimap.create();
    List<UnplacedJob> unplaced = new ArrayList<>();
    podsByJob.forEach(
        (job, pods) -> {
          List<Pod> without = pods.stream().filter(pod -> !byPod.containsKey(pod.id())).toList();
          if (!without.isEmpty()) {
            unplaced.add(
                new UnplacedJob(
                    job.name(), requireNonNull(plan.waitingPods().get(without.get(0).id()))));
            return;
          }
          for (int replica = 0; replica < pods.size(); replica++) {
            Assignment assignment = requireNonNull(byPod.get(pods.get(replica).id()));
            byNode.put(
                assignment.target(),
                new BurstPlan.PlannedPod(job.name(), replica, assignment.devices()));
          }
        });
    List<BurstPlan.PlannedNode> nodes = new ArrayList<>();
    for (SimulatedGroup group : cloud.groups()) {
      for (int index = 0; index < group.target(); index++) {
        List<BurstPlan.PlannedPod> pods = byNode.get(new Assignment.NewNode(group.id(), index));
        nodes.add(
            new BurstPlan.PlannedNode(
                group.id(), group.spec().pricePerHour().orElse(0), ImmutableList.copyOf(pods)));
      }
    }
    return new BurstPlan(nodes, unplaced, planningTime);
  }
}
