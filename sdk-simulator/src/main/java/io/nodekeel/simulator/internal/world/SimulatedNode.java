package io.nodekeel.simulator.internal.world;

import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.simulator.internal.cloud.Machine;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node that has registered. It tracks its own usage, and shares no code with the planner that it
 * tests.
 */
final class SimulatedNode {
  /** Whether its machine runs. */
  enum Status {
    /** Registered, and not ready yet. */
    STARTING,
    RUNNING,
    RESTARTING,
    PREEMPTED
  }

  final Machine machine;

  /** The pending pods that are nominated for it, in the order in which they were. */
  final Set<SimulatedPod> nominees = new LinkedHashSet<>();

  private final Instant registeredAt;
  private final Map<String, Pod> pods = new LinkedHashMap<>();
  private final int[] freeShares;

  /** Whether the cloud has announced its end, which lets the autoscaler end any pod on it. */
  boolean hasNotice;

  private Status status = Status.RUNNING;
  private NodeShape shape;
  private long freeCpu;
  private long freeMemory;
  private long freeGpuShare;
  private boolean closed;
  private @Nullable Node described;

  SimulatedNode(Machine machine, Instant registeredAt) {
    this.machine = machine;
    this.registeredAt = registeredAt;
    shape = machine.group().shape();
    freeCpu = shape.allocatable().cpuMillis();
    freeMemory = shape.allocatable().memoryBytes();
    freeShares = new int[shape.gpus()];
    Arrays.fill(freeShares, GpuRequest.WHOLE);
    freeGpuShare = (long) freeShares.length * GpuRequest.WHOLE;
    closed = hasClosingTaint();
  }

  /** A closed node takes no pod, not even one that tolerates every taint. */
  boolean fits(PodShape pod) {
    return status == Status.RUNNING
        && pod.requests().cpuMillis() <= freeCpu
        && pod.requests().memoryBytes() <= freeMemory
        && pods.size() < shape.maxPods()
        && hasDevicesFor(pod)
        && shape.admits(pod)
        && !isClosed();
  }

  /** Whether the pod fits beside the nominated pods of at least its priority. */
  boolean fitsBesideNominees(Pod pod) {
    if (nominees.isEmpty() || !fits(pod.shape())) {
      return fits(pod.shape());
    }
    Node unchanged = described;
    List<Pod> kept = new ArrayList<>();
    for (SimulatedPod nominee : nominees) {
      if (nominee.pending.priority() >= pod.priority() && fits(nominee.pending.shape())) {
        kept.add(add(nominee.pending));
      }
    }
    boolean fits = fits(pod.shape());
    kept.forEach(this::remove);
    described = unchanged;
    return fits;
  }

  /**
   * The packing scheduler's order for a pod that fits: lower goes first, and {@link #secondRank}
   * breaks ties.
   */
  long firstRank(PodShape pod) {
    return pod.gpus().devices() == 0 ? Math.min(1, freeShares.length) : leastFreeWithRoom(pod);
  }

  long secondRank(PodShape pod) {
    return pod.gpus().devices() == 0 ? freeCpu : freeGpuShare;
  }

  /**
   * kube-scheduler's default score for a pod that fits; the highest goes first. GPUs play no part.
   */
  double spreadScore(PodShape pod) {
    double cpu = (double) (freeCpu - pod.requests().cpuMillis()) / shape.allocatable().cpuMillis();
    double memory =
        (double) (freeMemory - pod.requests().memoryBytes()) / shape.allocatable().memoryBytes();
    return (cpu + memory) / 2 - Math.abs(cpu - memory) / 2;
  }

  /** Adds a pod that fits, on the fullest devices with room, and returns it as it runs. */
  Pod add(Pod pod) {
    List<Integer> devices =
        devicesWithRoom(pod.shape())
            .boxed()
            .sorted(Comparator.comparingInt(device -> freeShares[device]))
            .limit(pod.shape().gpus().devices())
            .toList();
    Pod running = pod.toBuilder().devices(devices).build();
    pods.put(pod.id(), running);
    book(running, -1);
    return running;
  }

  void remove(Pod running) {
    pods.remove(running.id());
    book(running, 1);
  }

  Set<String> podIds() {
    return ImmutableSet.copyOf(pods.keySet());
  }

  Status status() {
    return status;
  }

  void setStatus(Status next) {
    status = next;
    hasNotice = false;
    described = null;
  }

  boolean isClosed() {
    return closed;
  }

  /** This scheduler has no preferences, so a PreferNoSchedule taint does not count. */
  private boolean hasClosingTaint() {
    return shape.taints().stream()
        .anyMatch(
            taint ->
                taint.key().equals(Taint.OWN_KEY)
                    && taint.effect() != Taint.Effect.PREFER_NO_SCHEDULE);
  }

  void replaceTaints(String key, List<Taint> replacement) {
    Stream<Taint> others = shape.taints().stream().filter(taint -> !taint.key().equals(key));
    shape = shape.toBuilder().taints(Stream.concat(others, replacement.stream()).toList()).build();
    closed = hasClosingTaint();
    described = null;
  }

  /** The same object until the node changes. */
  Node describe() {
    if (described == null) {
      described =
          Node.builder(machine.name(), machine.providerId(), shape)
              .createdAt(registeredAt)
              .ready(status == Status.RUNNING)
              .pods(pods.values())
              .build();
    }
    return described;
  }

  private boolean hasDevicesFor(PodShape pod) {
    int share = pod.gpus().shareOf(shape.gpuMemoryMib());
    int missing = pod.gpus().devices();
    for (int device = 0; device < freeShares.length && missing > 0; device++) {
      missing -= freeShares[device] >= share ? 1 : 0;
    }
    return missing == 0;
  }

  private int leastFreeWithRoom(PodShape pod) {
    int share = pod.gpus().shareOf(shape.gpuMemoryMib());
    int least = Integer.MAX_VALUE;
    for (int free : freeShares) {
      least = free >= share ? Math.min(least, free) : least;
    }
    return least;
  }

  private IntStream devicesWithRoom(PodShape pod) {
    int share = pod.gpus().shareOf(shape.gpuMemoryMib());
    return IntStream.range(0, freeShares.length).filter(device -> freeShares[device] >= share);
  }

  private void book(Pod running, int sign) {
    freeCpu += sign * running.shape().requests().cpuMillis();
    freeMemory += sign * running.shape().requests().memoryBytes();
    freeGpuShare +=
        (long) sign
            * running.devices().size()
            * running.shape().gpus().shareOf(shape.gpuMemoryMib());
    running
        .devices()
        .forEach(
            device ->
                freeShares[device] += sign * running.shape().gpus().shareOf(shape.gpuMemoryMib()));
    described = null;
  }
}
