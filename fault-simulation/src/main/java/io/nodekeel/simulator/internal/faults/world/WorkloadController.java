package io.nodekeel.simulator.internal.faults.world;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.simulator.internal.world.VirtualTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The controllers: they make pods, have the scheduler bind them, and replace those that end. */
public final class WorkloadController {
  /** One replica of some work. It has no pod for a moment after it has lost one. */
  private static final class Replica {
    @Nullable Pod pod;
    @Nullable ModelNode node;
  }

  private final SimulationContext context;
  private final Scheduler scheduler;
  private final Collection<ModelNode> nodes;
  private final Runnable onChange;
  private final ModelNominations nominations;
  private final Map<Workload, List<Replica>> active = new LinkedHashMap<>();
  private final Map<String, Workload> workByPod = new HashMap<>();

  WorkloadController(
      SimulationContext context, Quotas quotas, Collection<ModelNode> nodes, Runnable onChange) {
    this.context = context;
    scheduler = new Scheduler(quotas, nodes);
    this.nodes = nodes;
    this.onChange = onChange;
    nominations = new ModelNominations(context, nodes, onChange);
  }

  /** The work of any pod that there has been, but a DaemonSet's. */
  public Workload workOf(Pod pod) {
    return requireNonNull(workByPod.get(pod.id()));
  }

  public Scheduler scheduler() {
    return scheduler;
  }

  public ModelNominations nominations() {
    return nominations;
  }

  /**
   * Sets or clears the nomination that the pod shows. False if it has another, or is not pending.
   */
  boolean nominate(Pod seen, Optional<ModelNode> node) {
    if (nominations.hasChanged(seen)
        || pending().stream().noneMatch(pod -> pod.id().equals(seen.id()))) {
      return false;
    }
    node.ifPresentOrElse(
        each -> nominations.nominate(seen, each),
        () -> nominations.erase(seen.id()).ifPresent(freed -> onChange.run()));
    return true;
  }

  public void endAll() {
    List.copyOf(active.keySet()).forEach(this::end);
  }

  public void submit(Workload work) {
    context.log("work %s arrives", work);
    if (context.maybeInject(Fault.REFUSED_WORK, 0.06, work.name())) {
      scheduler.refuse(work);
    }
    List<Replica> replicas = Stream.generate(Replica::new).limit(work.replicas()).toList();
    active.put(work, replicas);
    replicas.forEach(replica -> create(work, replica, VirtualTime.START.plus(work.submit())));
  }

  void end(Workload work) {
    List<Replica> replicas = active.remove(work);
    if (replicas != null) {
      context.log("work %s ends", work.name());
      replicas.forEach(this::terminate);
      onChange.run();
    }
  }

  List<Pod> pending() {
    List<Pod> pending = new ArrayList<>();
    active
        .values()
        .forEach(
            replicas ->
                waiting(replicas)
                    .forEach(
                        replica -> pending.add(nominations.shownOn(requireNonNull(replica.pod)))));
    return pending;
  }

  Map<String, Integer> evictionsAllowed() {
    Map<String, Integer> allowed = new LinkedHashMap<>();
    for (Workload work : active.keySet()) {
      if (work.unavailable().isPresent()) {
        allowed.put(work.name(), evictionsAllowed(work));
      }
    }
    return allowed;
  }

  /** The Eviction API, which knows budgets and no other protection. */
  boolean evict(Pod pod) {
    Workload work = workByPod.get(pod.id());
    for (Replica replica : active.getOrDefault(work, List.of())) {
      if (replica.pod != null && replica.pod.id().equals(pod.id()) && replica.node != null) {
        if (evictionsAllowed(requireNonNull(work)) == 0) {
          return false;
        }
        // A gang cannot go on without one of its pods.
        (work.isGang() ? requireNonNull(active.get(work)) : List.of(replica))
            .forEach(each -> restart(work, each));
      }
    }
    return true;
  }

  /** Restarts the pods of a machine that has stopped, and the whole of their gangs. */
  void lose(ModelNode node) {
    active.forEach(
        (work, replicas) -> {
          List<Replica> lost =
              replicas.stream().filter(replica -> node.equals(replica.node)).toList();
          (work.isGang() && !lost.isEmpty() ? replicas : lost)
              .forEach(replica -> restart(work, replica));
        });
  }

  /** Binds what fits, oldest work first. */
  void schedule() {
    active.forEach(
        (work, replicas) -> {
          List<Replica> waiting = waiting(replicas);
          if (!work.isGang()) {
            waiting.forEach(replica -> attempt(work, replica));
          } else if (waiting.size() >= work.gangMinimum()) {
            for (String zone : nodes.stream().map(node -> node.pool().zone()).distinct().toList()) {
              if (bindAll(
                  work, waiting, node -> node.isOpen() && node.pool().zone().equals(zone))) {
                break;
              }
            }
          }
        });
  }

  /** Binds a pod that was decided on before the node was tainted. Says whether there was one. */
  boolean bindLate(ModelNode node) {
    for (Map.Entry<Workload, List<Replica>> entry : active.entrySet()) {
      List<Replica> waiting = waiting(entry.getValue());
      if (!entry.getKey().isGang()
          && !waiting.isEmpty()
          && node.works()
          && bindAll(entry.getKey(), waiting.subList(0, 1), node::equals)) {
        return true;
      }
    }
    return false;
  }

  /**
   * The nominated node is tried first. An attempt uses the nomination up, unless it is preempting.
   */
  private void attempt(Workload work, Replica replica) {
    String podId = requireNonNull(replica.pod).id();
    if (nominations.isPreemptions(podId)) {
      return;
    }
    Optional<ModelNode> nominated = nominations.erase(podId).filter(ModelNode::isOpen);
    if ((nominated.isEmpty() || !bindAll(work, List.of(replica), nominated.get()::equals))
        && !bindAll(work, List.of(replica), ModelNode::isOpen)
        && nominated.isPresent()) {
      // The room that it kept is free for the pods that were tried before it.
      context.after(Duration.ofSeconds(1), onChange);
    }
  }

  private boolean bindAll(Workload work, List<Replica> replicas, Predicate<ModelNode> usable) {
    List<ModelNode> candidates = nodes.stream().filter(usable).toList();
    if (!scheduler.admits(work, replicas.size(), candidates)) {
      return false;
    }
    for (Replica replica : replicas) {
      ModelNode node = scheduler.choose(work, candidates);
      Pod pod =
          requireNonNull(replica.pod).toBuilder()
              .devices(node.devicesFor(work.requirements().gpus()))
              .build();
      nominations.erase(pod.id());
      replica.pod = pod;
      replica.node = node;
      node.put(pod);
      context.log("pod %s starts on %s", pod, node);
    }
    return true;
  }

  private int evictionsAllowed(Workload work) {
    long down =
        requireNonNull(active.get(work)).stream().filter(replica -> replica.node == null).count();
    return (int) Math.max(0, work.unavailable().orElse(Integer.MAX_VALUE) - down);
  }

  private void restart(Workload work, Replica replica) {
    terminate(replica);
    context.after(Duration.ofSeconds(2), () -> create(work, replica, context.now()));
  }

  private void create(Workload work, Replica replica, Instant createdAt) {
    if (active.containsKey(work)) {
      replica.pod = work.newPod(workByPod.size() + 1, createdAt);
      if (context.isSteered() && !work.isGang()) {
        // Gangs have another scheduler. Priority would change who gets a queue's quota.
        int priority = work.queue().isEmpty() ? work.name().hashCode() & 1 : 0;
        replica.pod = replica.pod.toBuilder().steerable(true).priority(priority).build();
      }
      workByPod.put(replica.pod.id(), work);
      onChange.run();
    }
  }

  private void terminate(Replica replica) {
    Pod pod = replica.pod;
    ModelNode node = replica.node;
    replica.pod = null;
    replica.node = null;
    if (pod != null) {
      nominations.erase(pod.id());
    }
    if (pod != null && node != null) {
      node.put(pod.toBuilder().mobility(Pod.Mobility.TERMINATING).build());
      confirmEnd(pod, node);
    }
  }

  /** Only a kubelet that can be reached confirms the end of a pod. */
  private void confirmEnd(Pod pod, ModelNode node) {
    context.after(
        context.random().seconds(3, 30),
        () -> {
          if (node.isReady()) {
            node.remove(pod.id());
            detachVolume(pod, node);
          } else if (nodes.contains(node)) {
            confirmEnd(pod, node);
          }
        });
  }

  private void detachVolume(Pod pod, ModelNode node) {
    if (context.maybeInject(Fault.SLOW_DETACH, 0.3, pod)) {
      node.startDetaching(pod.id(), context.now());
      context.after(context.random().seconds(10, 200), () -> node.detached(pod.id()));
    }
  }

  private static List<Replica> waiting(List<Replica> replicas) {
    return replicas.stream()
        .filter(replica -> replica.pod != null && replica.node == null)
        .toList();
  }
}
