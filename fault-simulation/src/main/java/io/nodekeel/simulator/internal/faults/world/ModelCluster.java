package io.nodekeel.simulator.internal.faults.world;

import com.google.common.collect.Collections2;
import com.google.common.collect.Comparators;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.cluster.Toleration;
import io.nodekeel.simulator.internal.world.VirtualTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The true state of the cluster: nodes that follow the cloud's instances, and the pods on them. */
public final class ModelCluster {
  private static final PodShape DAEMON =
      PodShape.of(Resources.ofMib(100, 100), GpuRequest.NONE)
          .withTolerations(List.of(Toleration.ALL));

  private final SimulationContext context;
  private final Cloud cloud;
  private final ClusterState empty;
  private final Map<String, ModelNode> nodes = new LinkedHashMap<>();
  private final Map<String, Cloud.State> instances = new HashMap<>();
  private final Set<String> defective = new HashSet<>();
  private final WorkloadController workloads;
  private final Watch watch;
  private boolean schedulerDue;

  /** Starts with the instances that the cloud has up as old nodes. */
  public ModelCluster(SimulationContext context, Cloud cloud, Scenario scenario) {
    this.context = context;
    this.cloud = cloud;
    empty = ClusterState.EMPTY.withQueues(scenario.quotas().queues()).withDaemons(List.of(DAEMON));
    workloads = new WorkloadController(context, scenario.quotas(), nodes.values(), this::changed);
    watch = new Watch(context, this::truth);
    for (Pool pool : scenario.pools()) {
      cloud.snapshot(pool).instances().keySet().forEach(providerId -> addOldNode(pool, providerId));
    }
    for (Workload work : scenario.work()) {
      context.after(Comparators.max(work.submit(), Duration.ZERO), () -> workloads.submit(work));
      work.end().ifPresent(end -> context.after(end, () -> workloads.end(work)));
    }
    changed();
  }

  public WorkloadController workloads() {
    return workloads;
  }

  public Watch watch() {
    return watch;
  }

  public Collection<ModelNode> nodes() {
    return Collections.unmodifiableCollection(nodes.values());
  }

  public Optional<ModelNode> nodeOf(String providerId) {
    return Optional.ofNullable(nodes.get(providerId));
  }

  public Optional<ModelNode> nodeNamed(String name) {
    return nodes.values().stream().filter(node -> node.name().equals(name)).findFirst();
  }

  public Optional<ModelNode> nodeRunning(Pod pod) {
    return nodes.values().stream()
        .filter(node -> node.pods().stream().anyMatch(other -> other.id().equals(pod.id())))
        .findFirst();
  }

  /** Whether a fault keeps the instance from becoming a working node in the usual time. */
  public boolean isDefective(String providerId) {
    return defective.contains(providerId);
  }

  public ClusterState truth() {
    return empty
        .withNodes(Collections2.transform(nodes.values(), ModelNode::describe))
        .withPendingPods(workloads.pending())
        .withDisruptionBudgets(workloads.evictionsAllowed());
  }

  public void taint(ModelNode node, Taint taint) {
    if (node.isOpen()
        && taint.effect() == Taint.Effect.NO_SCHEDULE
        && context.shouldInject(Fault.LATE_BIND, 0.3)) {
      context.after(context.random().seconds(0.1, 2), () -> bindLate(node));
    }
    node.taint(taint);
  }

  /** False if a disruption budget forbids it. */
  public boolean evict(Pod pod) {
    return workloads.evict(pod);
  }

  /** Without a node, it withdraws the nomination. Neither starts an attempt to schedule the pod. */
  public boolean nominate(Pod pod, Optional<ModelNode> node) {
    boolean made = workloads.nominate(pod, node);
    if (made) {
      watch.noteChange();
    }
    return made;
  }

  /** Has the instance's node follow it; {@code state} is null once the instance has gone. */
  public void follow(Pool pool, String providerId, Cloud.@Nullable State state) {
    Cloud.State before =
        state == null ? instances.remove(providerId) : instances.put(providerId, state);
    ModelNode node = nodes.get(providerId);
    if (node == null) {
      if (state == Cloud.State.UP) {
        boot(pool, providerId);
      }
      return;
    }
    node.setRunning(state == Cloud.State.UP);
    if (before == Cloud.State.UP) {
      workloads.lose(node);
    }
    if (state == null) {
      context.after(
          context.random().seconds(5, 45),
          () -> {
            nodes.remove(providerId);
            changed();
          });
    }
  }

  private void boot(Pool pool, String providerId) {
    String name = ModelNode.nameOf(providerId);
    if (context.maybeInject(Fault.NODE_NEVER_JOINS, 0.1, name)) {
      defective.add(providerId);
    } else if (context.maybeInject(Fault.NODE_JOINS_LATE, 0.1, name)) {
      defective.add(providerId);
      context.after(
          Scenario.PROVISION_TIMEOUT.minus(context.random().seconds(0, 120)),
          () -> join(pool, providerId));
    } else {
      join(pool, providerId);
    }
  }

  private void join(Pool pool, String providerId) {
    if (instances.get(providerId) != Cloud.State.UP || nodes.containsKey(providerId)) {
      return;
    }
    ModelNode node = register(pool, providerId, context.now());
    context.log("node %s registers", node);
    context.after(Duration.ofSeconds(8), () -> node.setReachable(true));
    if (context.maybeInject(Fault.NODE_WITHOUT_GPUS, 0.1, node)) {
      defective.add(providerId);
    } else {
      context.after(Duration.ofSeconds(15), node::showGpus);
    }
    boolean odd = context.maybeInject(Fault.ODD_NODE, 0.06, node);
    if (odd) {
      defective.add(providerId);
    }
    if (odd && pool.gpus() > 1 && context.random().chance(0.5)) {
      node.loseHalfOfTheGpus();
    } else if (odd) {
      return;
    }
    Duration latest = Scenario.PROVISION_TIMEOUT.minusSeconds(30);
    context.after(
        context.maybeInject(Fault.LATE_DEVICE, 0.3, node)
            ? context.random().seconds(60, (double) latest.toSeconds())
            : Duration.ofSeconds(20),
        node::showDevice);
  }

  private void addOldNode(Pool pool, String providerId) {
    instances.put(providerId, Cloud.State.UP);
    ModelNode node = register(pool, providerId, context.now().minus(Scenario.OLD));
    node.setReachable(true);
    node.showGpus();
    node.showDevice();
    if (!pool.optedIn() && context.random().chance(0.3)) {
      // Another autoscaler, which manages this group, is at work on it.
      node.taint(context.random().among(List.of(Taint.CLOSED, Taint.REMOVING)));
      node.setExcluded(node.ownTaint().equals(Optional.of(Taint.REMOVING)));
    }
  }

  private ModelNode register(Pool pool, String providerId, Instant createdAt) {
    ModelNode node =
        new ModelNode(providerId, pool, cloud.shapeOf(pool, providerId), createdAt, this::changed);
    nodes.put(providerId, node);
    node.put(Pod.builder("daemon-" + node, DAEMON).mobility(Pod.Mobility.NODE_BOUND).build());
    return node;
  }

  /**
   * Creates a new pod for the late bind, since one that was pending would already have been bound.
   */
  private void bindLate(ModelNode node) {
    PodRequirements requirements = new PodRequirements(GpuRequest.whole(1), false, "");
    if (node.works() && node.placesFor(requirements) > 0) {
      Workload work =
          new Workload(
              "late-" + node + "-" + context.time().elapsed().toSeconds(),
              1,
              requirements,
              0,
              context.random().chance(0.5),
              OptionalInt.empty(),
              "",
              context.time().elapsed(),
              Optional.empty());
      workloads.submit(work);
      context.after(context.random().seconds(60, 400), () -> workloads.end(work));
      if (workloads.bindLate(node)) {
        context.recordFault(Fault.LATE_BIND, node);
      }
    }
  }

  /**
   * The watch is told after the scheduler has run: only pods that it gave up on count as pending.
   */
  private void changed() {
    if (!schedulerDue) {
      schedulerDue = true;
      context
          .time()
          .at(
              context.now(),
              VirtualTime.Phase.SCHEDULER,
              () -> {
                workloads.schedule();
                schedulerDue = false;
                watch.noteChange();
              });
    }
  }
}
