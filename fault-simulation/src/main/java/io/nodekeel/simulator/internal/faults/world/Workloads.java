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
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The controllers: they make pods, have the scheduler bind them, and replace those that end. */
public final class Workloads {
  /** One replica of some work. It has no pod for a moment after it has lost one. */
  private static final class Replica {
    @Nullable Pod pod;
    @Nullable Host host;
  }

  private final Stage stage;
  private final Scheduler scheduler;
  private final Collection<Host> hosts;
  private final Runnable onChange;
  private final Map<Work, List<Replica>> active = new LinkedHashMap<>();
  private final Map<String, Work> workByPod = new HashMap<>();

  Workloads(Stage stage, Quotas quotas, Collection<Host> hosts, Runnable onChange) {
    this.stage = stage;
    scheduler = new Scheduler(quotas, hosts);
    this.hosts = hosts;
    this.onChange = onChange;
  }

  /** The work of any pod that there has been, but a DaemonSet's. */
  public Work workOf(Pod pod) {
    return requireNonNull(workByPod.get(pod.id()));
  }

  public Scheduler scheduler() {
    return scheduler;
  }

  public void endAll() {
    List.copyOf(active.keySet()).forEach(this::end);
  }

  void submit(Work work) {
    stage.log("work %s arrives", work);
    if (stage.strikes(Fault.REFUSED_WORK, 0.06, work.name())) {
      scheduler.refuse(work);
    }
    List<Replica> replicas = Stream.generate(Replica::new).limit(work.replicas()).toList();
    active.put(work, replicas);
    replicas.forEach(replica -> create(work, replica, VirtualTime.START.plus(work.submit())));
  }

  void end(Work work) {
    List<Replica> replicas = active.remove(work);
    if (replicas != null) {
      stage.log("work %s ends", work.name());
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
                waiting(replicas).forEach(replica -> pending.add(requireNonNull(replica.pod))));
    return pending;
  }

  Map<String, Integer> evictionsAllowed() {
    Map<String, Integer> allowed = new LinkedHashMap<>();
    for (Work work : active.keySet()) {
      if (work.unavailable().isPresent()) {
        allowed.put(work.name(), evictionsAllowed(work));
      }
    }
    return allowed;
  }

  /** The Eviction API, which knows budgets and no other protection. */
  boolean evict(Pod pod) {
    Work work = workByPod.get(pod.id());
    for (Replica replica : active.getOrDefault(work, List.of())) {
      if (replica.pod != null && replica.pod.id().equals(pod.id()) && replica.host != null) {
        if (evictionsAllowed(requireNonNull(work)) == 0) {
          return false;
        }
        restart(work, replica);
      }
    }
    return true;
  }

  /** Restarts the pods of a machine that has stopped, and the whole of their gangs. */
  void lose(Host host) {
    active.forEach(
        (work, replicas) -> {
          List<Replica> lost =
              replicas.stream().filter(replica -> host.equals(replica.host)).toList();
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
            waiting.forEach(replica -> bindAll(work, List.of(replica), Host::isOpen));
          } else if (waiting.size() >= work.gangMinimum()) {
            for (String zone : hosts.stream().map(host -> host.pool().zone()).distinct().toList()) {
              if (bindAll(
                  work, waiting, host -> host.isOpen() && host.pool().zone().equals(zone))) {
                break;
              }
            }
          }
        });
  }

  /** Binds a pod that was decided on before the node was tainted. Says whether there was one. */
  boolean bindLate(Host host) {
    for (Map.Entry<Work, List<Replica>> entry : active.entrySet()) {
      List<Replica> waiting = waiting(entry.getValue());
      if (!entry.getKey().isGang()
          && !waiting.isEmpty()
          && host.works()
          && bindAll(entry.getKey(), waiting.subList(0, 1), host::equals)) {
        return true;
      }
    }
    return false;
  }

  private boolean bindAll(Work work, List<Replica> replicas, Predicate<Host> usable) {
    List<Host> candidates = hosts.stream().filter(usable).toList();
    if (!scheduler.admits(work, replicas.size(), candidates)) {
      return false;
    }
    for (Replica replica : replicas) {
      Host host = scheduler.choose(work, candidates);
      Pod pod =
          requireNonNull(replica.pod).toBuilder()
              .devices(host.devicesFor(work.needs().gpus()))
              .build();
      replica.pod = pod;
      replica.host = host;
      host.put(pod);
      stage.log("pod %s starts on %s", pod, host);
    }
    return true;
  }

  private int evictionsAllowed(Work work) {
    long down =
        requireNonNull(active.get(work)).stream().filter(replica -> replica.host == null).count();
    return (int) Math.max(0, work.unavailable().orElse(Integer.MAX_VALUE) - down);
  }

  private void restart(Work work, Replica replica) {
    terminate(replica);
    stage.after(Duration.ofSeconds(2), () -> create(work, replica, stage.now()));
  }

  private void create(Work work, Replica replica, Instant createdAt) {
    if (active.containsKey(work)) {
      replica.pod = work.newPod(workByPod.size() + 1, createdAt);
      workByPod.put(replica.pod.id(), work);
      onChange.run();
    }
  }

  private void terminate(Replica replica) {
    Pod pod = replica.pod;
    Host host = replica.host;
    replica.pod = null;
    replica.host = null;
    if (pod != null && host != null) {
      host.put(pod.toBuilder().mobility(Pod.Mobility.TERMINATING).build());
      confirmEnd(pod, host);
    }
  }

  /** Only a kubelet that can be reached confirms the end of a pod. */
  private void confirmEnd(Pod pod, Host host) {
    stage.after(
        stage.dice().seconds(3, 30),
        () -> {
          if (host.isReady()) {
            host.remove(pod.id());
          } else if (hosts.contains(host)) {
            confirmEnd(pod, host);
          }
        });
  }

  private static List<Replica> waiting(List<Replica> replicas) {
    return replicas.stream()
        .filter(replica -> replica.pod != null && replica.host == null)
        .toList();
  }
}
