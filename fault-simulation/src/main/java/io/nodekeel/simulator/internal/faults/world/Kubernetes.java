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

/** The cluster as it really is: nodes that follow the cloud's instances, and the work on them. */
public final class Kubernetes {
  private static final PodShape DAEMON =
      PodShape.of(Resources.ofMib(100, 100), GpuRequest.NONE)
          .withTolerations(List.of(Toleration.ALL));

  private final Stage stage;
  private final Cloud cloud;
  private final ClusterState empty;
  private final Map<String, Host> hosts = new LinkedHashMap<>();
  private final Map<String, Cloud.State> instances = new HashMap<>();
  private final Set<String> defective = new HashSet<>();
  private final Workloads workloads;
  private final Watch watch;
  private boolean schedulerDue;

  /** Starts with the instances that the cloud has up as old nodes. */
  public Kubernetes(Stage stage, Cloud cloud, Scenario scenario) {
    this.stage = stage;
    this.cloud = cloud;
    empty = ClusterState.EMPTY.withQueues(scenario.quotas().queues()).withDaemons(List.of(DAEMON));
    workloads = new Workloads(stage, scenario.quotas(), hosts.values(), this::changed);
    watch = new Watch(stage, this::truth);
    for (Pool pool : scenario.pools()) {
      cloud.census(pool).instances().keySet().forEach(providerId -> addOldNode(pool, providerId));
    }
    for (Work work : scenario.work()) {
      stage.after(Comparators.max(work.submit(), Duration.ZERO), () -> workloads.submit(work));
      work.end().ifPresent(end -> stage.after(end, () -> workloads.end(work)));
    }
    changed();
  }

  public Workloads workloads() {
    return workloads;
  }

  public Watch watch() {
    return watch;
  }

  public Collection<Host> hosts() {
    return Collections.unmodifiableCollection(hosts.values());
  }

  public Optional<Host> hostOf(String providerId) {
    return Optional.ofNullable(hosts.get(providerId));
  }

  public Optional<Host> hostNamed(String name) {
    return hosts.values().stream().filter(host -> host.name().equals(name)).findFirst();
  }

  public Optional<Host> hostRunning(Pod pod) {
    return hosts.values().stream()
        .filter(host -> host.pods().stream().anyMatch(other -> other.id().equals(pod.id())))
        .findFirst();
  }

  /** Whether a fault keeps the instance from becoming a working node in the usual time. */
  public boolean isDefective(String providerId) {
    return defective.contains(providerId);
  }

  public ClusterState truth() {
    return empty
        .withNodes(Collections2.transform(hosts.values(), Host::describe))
        .withPendingPods(workloads.pending())
        .withDisruptionBudgets(workloads.evictionsAllowed());
  }

  public void taint(Host host, Taint taint) {
    if (host.isOpen()
        && taint.effect() == Taint.Effect.NO_SCHEDULE
        && stage.tempts(Fault.LATE_BIND, 0.3)) {
      stage.after(stage.dice().seconds(0.1, 2), () -> bindLate(host));
    }
    host.taint(taint);
  }

  /** False if a disruption budget forbids it. */
  public boolean evict(Pod pod) {
    return workloads.evict(pod);
  }

  /** Has the instance's node follow it; {@code state} is null once the instance has gone. */
  public void follow(Pool pool, String providerId, Cloud.@Nullable State state) {
    Cloud.State before =
        state == null ? instances.remove(providerId) : instances.put(providerId, state);
    Host host = hosts.get(providerId);
    if (host == null) {
      if (state == Cloud.State.UP) {
        boot(pool, providerId);
      }
      return;
    }
    host.setRunning(state == Cloud.State.UP);
    if (before == Cloud.State.UP) {
      workloads.lose(host);
    }
    if (state == null) {
      stage.after(
          stage.dice().seconds(5, 45),
          () -> {
            hosts.remove(providerId);
            changed();
          });
    }
  }

  private void boot(Pool pool, String providerId) {
    String name = Host.nameOf(providerId);
    if (stage.strikes(Fault.NODE_NEVER_JOINS, 0.1, name)) {
      defective.add(providerId);
    } else if (stage.strikes(Fault.NODE_JOINS_LATE, 0.1, name)) {
      defective.add(providerId);
      stage.after(
          Scenario.PROVISION_TIMEOUT.minus(stage.dice().seconds(0, 120)),
          () -> join(pool, providerId));
    } else {
      join(pool, providerId);
    }
  }

  private void join(Pool pool, String providerId) {
    if (instances.get(providerId) != Cloud.State.UP || hosts.containsKey(providerId)) {
      return;
    }
    Host host = register(pool, providerId, stage.now());
    stage.log("node %s registers", host);
    stage.after(Duration.ofSeconds(8), () -> host.setReachable(true));
    if (stage.strikes(Fault.NODE_WITHOUT_GPUS, 0.1, host)) {
      defective.add(providerId);
    } else {
      stage.after(Duration.ofSeconds(15), host::showGpus);
    }
    boolean odd = stage.strikes(Fault.ODD_NODE, 0.06, host);
    if (odd) {
      defective.add(providerId);
    }
    if (odd && pool.gpus() > 1 && stage.dice().chance(0.5)) {
      host.loseHalfOfTheGpus();
    } else if (odd) {
      return;
    }
    Duration latest = Scenario.PROVISION_TIMEOUT.minusSeconds(30);
    stage.after(
        stage.strikes(Fault.LATE_DEVICE, 0.3, host)
            ? stage.dice().seconds(60, (double) latest.toSeconds())
            : Duration.ofSeconds(20),
        host::showDevice);
  }

  private void addOldNode(Pool pool, String providerId) {
    instances.put(providerId, Cloud.State.UP);
    Host host = register(pool, providerId, stage.now().minus(Scenario.OLD));
    host.setReachable(true);
    host.showGpus();
    host.showDevice();
    if (!pool.optedIn() && stage.dice().chance(0.3)) {
      // Another autoscaler, which manages this group, is at work on it.
      host.taint(stage.dice().among(List.of(Taint.CLOSED, Taint.REMOVING)));
    }
  }

  private Host register(Pool pool, String providerId, Instant createdAt) {
    Host host =
        new Host(providerId, pool, cloud.shapeOf(pool, providerId), createdAt, this::changed);
    hosts.put(providerId, host);
    host.put(Pod.builder("daemon-" + host, DAEMON).mobility(Pod.Mobility.NODE_BOUND).build());
    return host;
  }

  /** The pod comes with the bind, since a pending one would have taken the room before. */
  private void bindLate(Host host) {
    Needs needs = new Needs(GpuRequest.whole(1), false, "");
    if (host.works() && host.placesFor(needs) > 0) {
      Work work =
          new Work(
              "late-" + host + "-" + stage.time().elapsed().toSeconds(),
              1,
              needs,
              0,
              stage.dice().chance(0.5),
              OptionalInt.empty(),
              "",
              stage.time().elapsed(),
              Optional.empty());
      workloads.submit(work);
      stage.after(stage.dice().seconds(60, 400), () -> workloads.end(work));
      if (workloads.bindLate(host)) {
        stage.fire(Fault.LATE_BIND, host);
      }
    }
  }

  /**
   * The watch is told after the scheduler has run: only pods that it gave up on count as pending.
   */
  private void changed() {
    if (!schedulerDue) {
      schedulerDue = true;
      stage
          .time()
          .at(
              stage.now(),
              VirtualTime.Phase.SCHEDULER,
              () -> {
                workloads.schedule();
                schedulerDue = false;
                watch.noteChange();
              });
    }
  }
}
