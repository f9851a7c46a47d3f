package io.nodekeel.simulator.internal.world;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.engine.Cluster;
import io.nodekeel.simulator.ReplayEvent;
import io.nodekeel.simulator.internal.cloud.Machine;
import io.nodekeel.simulator.internal.workload.Job;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Nodes, pods and a scheduler in virtual time. Not thread-safe. */
public final class SimulatedCluster implements Cluster, Machine.Observer {
  private static final Duration RESTART_TIME = Duration.ofSeconds(30);

  /** About how long a kubelet takes to turn ready after it has registered. */
  private static final Duration STARTING_TIME = Duration.ofSeconds(10);

  private final VirtualTime time;
  private final ClusterState empty;
  private final QueueUsage queues;
  private final Consumer<ReplayEvent> events;
  private final LaggingWatch watch;
  private final Set<String> booting = new HashSet<>();
  private final Map<String, SimulatedNode> nodes = new HashMap<>();

  /** Every change walks all nodes, which is several times faster in an array than in a map. */
  private final List<SimulatedNode> oldestFirst = new ArrayList<>();

  private final Map<String, SimulatedNode> byProviderId = new HashMap<>();
  private final Map<String, SimulatedPod> unfinished = new HashMap<>();
  private final Set<SimulatedPod> pending = new TreeSet<>(SimulatedPod.SCHEDULING_ORDER);
  private final List<String> violations = new ArrayList<>();
  private final Set<String> groupsWithDeadlines = new HashSet<>();

  /** Machines whose bill has ended, and of which the log says nothing more. */
  private final Set<String> preempted = new HashSet<>();

  private Pod.Scoring scoring = Pod.Scoring.PACK;
  private boolean showsStartingNodes;
  private long submittedPods;
  private int podsToArrive;
  private boolean schedulerDue;
  private Instant lastPodEvent = VirtualTime.START;

  /** Creates an empty cluster. If there are queues, every queue that a job names is among them. */
  public SimulatedCluster(VirtualTime time, List<Queue> queues, Consumer<ReplayEvent> events) {
    this.time = time;
    this.events = events;
    this.queues = new QueueUsage(queues);
    empty = ClusterState.EMPTY.withQueues(queues);
    watch = new LaggingWatch(time, empty, this::currentState);
  }

  /** Chooses the scheduler of the jobs that arrive from now on. It packs by default. */
  public void scheduleBy(Pod.Scoring scoring) {
    this.scoring = scoring;
  }

  /** Has nodes register shortly before they are ready, so that pods can be nominated for them. */
  public void showStartingNodes() {
    showsStartingNodes = true;
  }

  /** Makes the job arrive at its submit time. */
  public void submit(Job job) {
    podsToArrive += job.replicas();
    time.at(
        VirtualTime.START.plus(job.submit()),
        VirtualTime.Phase.ARRIVALS,
        () -> {
          List<Pod> pods = job.pods(VirtualTime.START, !empty.queues().isEmpty());
          List<SimulatedPod> replicas = new ArrayList<>(pods.size());
          for (Pod pod : pods) {
            replicas.add(
                new SimulatedPod(
                    job,
                    replicas,
                    submittedPods++,
                    pod.toBuilder()
                        .scoring(scoring)
                        .steerable(scoring == Pod.Scoring.SPREAD)
                        .build()));
          }
          replicas.forEach(this::arrive);
        });
  }

  /** Notes that the user has set a deadline, past which any pod of the group may be ended. */
  public void allowOverridesIn(String group) {
    groupsWithDeadlines.add(group);
  }

  /** Whether no pod runs or is still to arrive. Some may be pending. */
  public boolean isIdle() {
    return podsToArrive == 0 && unfinished.size() == pending.size();
  }

  public boolean hasPendingPods() {
    return !pending.isEmpty();
  }

  /** When a pod last arrived, started or ended. */
  public Instant lastPodEvent() {
    return lastPodEvent;
  }

  /** Deletes the pending pods, and returns their ids by job. */
  public Map<Job, List<String>> cancelPending() {
    Map<Job, List<String>> cancelled = new LinkedHashMap<>();
    for (SimulatedPod pod : pending) {
      cancelled.computeIfAbsent(pod.job, job -> new ArrayList<>()).add(pod.pending.id());
      pod.nominateFor(null);
      unfinished.remove(pod.pending.id());
    }
    pending.clear();
    watch.noteChange();
    return cancelled;
  }

  /** What the autoscaler did that it must never do. */
  public List<String> violations() {
    return List.copyOf(violations);
  }

  /** The cluster as it is, without the watch's lag. */
  public ClusterState currentState() {
    ImmutableList.Builder<Node> described = ImmutableList.builderWithExpectedSize(nodes.size());
    oldestFirst.forEach(node -> described.add(node.describe()));
    return empty
        .withNodes(described.build())
        .withPendingPods(pending.stream().map(SimulatedPod::describe).collect(toImmutableList()));
  }

  @Override
  public void requested(Machine machine) {
    booting.add(machine.name());
    log(ReplayEvent.Kind.REQUEST, machine);
    if (showsStartingNodes) {
      time.at(
          Comparators.max(time.instant(), machine.readyAt().minus(STARTING_TIME)),
          VirtualTime.Phase.NODES_READY,
          () -> {
            if (booting.contains(machine.name()) && machine.registers()) {
              register(machine).setStatus(SimulatedNode.Status.STARTING);
              watch.noteChange();
            }
          });
    }
    time.at(
        machine.readyAt(),
        VirtualTime.Phase.NODES_READY,
        () -> {
          if (booting.remove(machine.name()) && machine.registers()) {
            nodeOf(machine)
                .orElseGet(() -> register(machine))
                .setStatus(SimulatedNode.Status.RUNNING);
            log(ReplayEvent.Kind.READY, machine);
            changed();
          }
        });
  }

  @Override
  public void removed(Machine machine) {
    booting.remove(machine.name());
    byProviderId.remove(machine.providerId());
    SimulatedNode node = nodes.remove(machine.name());
    if (node != null) {
      oldestFirst.remove(node);
      List.copyOf(node.nominees).forEach(pod -> pod.nominateFor(null));
      // Growth may be withdrawn at any time before its machine has booted.
      if (!node.podIds().isEmpty()
          || (!node.isClosed() && node.status() != SimulatedNode.Status.STARTING)) {
        violations.add(
            "node " + machine.name() + " was deleted untainted or with pods " + node.podIds());
      }
      watch.noteChange();
    }
    log(ReplayEvent.Kind.REMOVE, machine);
    preempted.remove(machine.name());
  }

  @Override
  public void outdated(Machine machine) {
    log(ReplayEvent.Kind.OUTDATED, machine);
  }

  @Override
  public void noticed(Machine machine) {
    log(ReplayEvent.Kind.NOTICE, machine);
    nodeOf(machine).ifPresent(node -> node.hasNotice = true);
  }

  @Override
  public void preempted(Machine machine) {
    log(ReplayEvent.Kind.PREEMPT, machine);
    booting.remove(machine.name());
    nodeOf(machine).ifPresent(node -> stop(node, SimulatedNode.Status.PREEMPTED));
    log(ReplayEvent.Kind.REMOVE, machine);
    preempted.add(machine.name());
  }

  @Override
  public void restarted(Machine machine) {
    log(ReplayEvent.Kind.RESTART, machine);
    nodeOf(machine)
        .filter(node -> node.status() != SimulatedNode.Status.STARTING)
        .ifPresent(
            node -> {
              stop(node, SimulatedNode.Status.RESTARTING);
              time.at(
                  time.instant().plus(machine.group().boot()),
                  VirtualTime.Phase.NODES_READY,
                  () -> {
                    if (nodeOf(machine).isPresent()
                        && node.status() == SimulatedNode.Status.RESTARTING) {
                      node.setStatus(SimulatedNode.Status.RUNNING);
                      log(ReplayEvent.Kind.READY, machine);
                      changed();
                    }
                  });
            });
  }

  @Override
  public Optional<ClusterState> observe() {
    return Optional.of(watch.visible());
  }

  @Override
  public Subscription watch(Runnable onChange) {
    return watch.subscribe(onChange);
  }

  @Override
  public Optional<Node> readNode(String providerId) {
    return Optional.ofNullable(byProviderId.get(providerId)).map(SimulatedNode::describe);
  }

  @Override
  public void taint(String nodeName, Taint taint) {
    retaint(nodeName, taint.key(), List.of(taint));
  }

  @Override
  public void untaint(String nodeName, String key) {
    retaint(nodeName, key, List.of());
  }

  @Override
  public boolean evict(Pod victim) {
    SimulatedPod pod = unfinished.get(victim.id());
    if (pod == null || pod.binding == null) {
      return true;
    }
    SimulatedNode node = pod.binding.node();
    if (pod.job.movable() && pod.job.replicas() == 1) {
      restart(pod, ReplayEvent.Kind.EVICT);
    } else if (node.hasNotice || groupsWithDeadlines.contains(node.machine.group().name())) {
      interrupt(pod);
    } else {
      violations.add("the eviction of pod " + victim + " was asked for");
      return false;
    }
    return true;
  }

  @Override
  public boolean nominate(Pod nominee, String nodeName) {
    SimulatedPod pod = unfinished.get(nominee.id());
    SimulatedNode node = nodes.get(nodeName);
    if (pod == null || pod.binding != null || node == null || preempted.contains(nodeName)) {
      return false;
    }
    if (!pod.pending.steerable()) {
      violations.add("pod " + nominee + " of the packing scheduler was nominated");
    }
    if (!node.equals(pod.nominatedNode())) {
      withdrawNomination(nominee);
      pod.nominateFor(node);
      watch.noteChange();
      events.accept(
          new ReplayEvent(
              time.elapsed(),
              ReplayEvent.Kind.NOMINATE,
              nodeName,
              node.machine.group().name(),
              pod.job.name(),
              pod.replica,
              ImmutableList.of()));
    }
    return true;
  }

  @Override
  public void withdrawNomination(Pod nominee) {
    SimulatedPod pod = unfinished.get(nominee.id());
    SimulatedNode node = pod == null ? null : pod.nominatedNode();
    if (pod != null && node != null) {
      pod.nominateFor(null);
      if (node.status() == SimulatedNode.Status.RUNNING) {
        changed();
      } else {
        watch.noteChange();
      }
    }
  }

  private SimulatedNode register(Machine machine) {
    SimulatedNode node = new SimulatedNode(machine, time.instant());
    nodes.put(machine.name(), node);
    oldestFirst.add(node);
    byProviderId.put(machine.providerId(), node);
    return node;
  }

  private Optional<SimulatedNode> nodeOf(Machine machine) {
    return Optional.ofNullable(nodes.get(machine.name()));
  }

  private void stop(SimulatedNode node, SimulatedNode.Status status) {
    node.setStatus(status);
    node.podIds()
        .forEach(podId -> Optional.ofNullable(unfinished.get(podId)).ifPresent(this::interrupt));
    changed();
  }

  /** A gang cannot go on without one of its pods. */
  private void interrupt(SimulatedPod victim) {
    victim.replicas.forEach(pod -> restart(pod, ReplayEvent.Kind.INTERRUPT));
  }

  /** Only a movable job keeps its progress. */
  private void restart(SimulatedPod pod, ReplayEvent.Kind why) {
    if (pod.job.movable()) {
      pod.remaining =
          pod.remaining.minus(
              Duration.between(requireNonNull(pod.binding).since(), time.instant()));
    }
    unbind(pod, why);
    podsToArrive++;
    time.at(time.instant().plus(RESTART_TIME), VirtualTime.Phase.ARRIVALS, () -> arrive(pod));
  }

  private void retaint(String nodeName, String key, List<Taint> replacement) {
    SimulatedNode node = nodes.get(nodeName);
    if (node != null) {
      boolean wasClosed = node.isClosed();
      node.replaceTaints(key, replacement);
      if (node.isClosed() != wasClosed) {
        log(wasClosed ? ReplayEvent.Kind.OPEN : ReplayEvent.Kind.CLOSE, node.machine);
      }
      changed();
    }
  }

  private void arrive(SimulatedPod pod) {
    podsToArrive--;
    unfinished.put(pod.pending.id(), pod);
    pending.add(pod);
    lastPodEvent = time.instant();
    changed();
  }

  private void bind(Scheduler.PodPlacement choice) {
    SimulatedPod pod = choice.pod();
    SimulatedPod.Binding binding =
        new SimulatedPod.Binding(choice.node(), choice.running(), time.instant());
    pending.remove(pod);
    pod.binding = binding;
    log(ReplayEvent.Kind.BIND, pod, binding);
    time.at(
        time.instant().plus(pod.remaining),
        VirtualTime.Phase.FINISHES,
        () -> {
          if (binding.equals(pod.binding)) {
            unbind(pod, ReplayEvent.Kind.FINISH);
          }
        });
  }

  private void unbind(SimulatedPod pod, ReplayEvent.Kind why) {
    SimulatedPod.Binding binding = requireNonNull(pod.binding);
    pod.binding = null;
    unfinished.remove(pod.pending.id());
    binding.node().remove(binding.running());
    queues.book(binding.running(), -1);
    log(why, pod, binding);
    changed();
  }

  private void changed() {
    watch.noteChange();
    if (!schedulerDue) {
      schedulerDue = true;
      time.at(
          time.instant(),
          VirtualTime.Phase.SCHEDULER,
          () -> {
            schedulerDue = false;
            boolean anyNominated = pending.stream().anyMatch(pod -> pod.nominatedNode() != null);
            Scheduler.schedule(pending, oldestFirst, queues).forEach(this::bind);
            // Room that was kept in vain is free now, also for the pods that were tried earlier.
            if (anyNominated) {
              Scheduler.schedule(pending, oldestFirst, queues).forEach(this::bind);
            }
          });
    }
  }

  private void log(ReplayEvent.Kind kind, Machine machine) {
    if (preempted.contains(machine.name())) {
      return;
    }
    events.accept(
        new ReplayEvent(
            time.elapsed(),
            kind,
            machine.name(),
            machine.group().name(),
            "",
            -1,
            ImmutableList.of()));
  }

  private void log(ReplayEvent.Kind kind, SimulatedPod pod, SimulatedPod.Binding binding) {
    lastPodEvent = time.instant();
    Machine machine = binding.node().machine;
    events.accept(
        new ReplayEvent(
            time.elapsed(),
            kind,
            machine.name(),
            machine.group().name(),
            pod.job.name(),
            pod.replica,
            binding.running().devices()));
  }
}
