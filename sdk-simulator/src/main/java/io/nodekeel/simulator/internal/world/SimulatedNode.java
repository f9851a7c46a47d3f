package io.nodekeel.simulator.internal.world;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.simulator.internal.cloud.Machine;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A ready node. It tracks its own usage, and shares no code with the planner that it tests. */
final class SimulatedNode {
  final Machine machine;
  private final Instant readyAt;
  private final Map<String, Pod> pods = new LinkedHashMap<>();
  private final int[] freeShares;
  private NodeShape shape;
  private long freeCpu;
  private long freeMemory;
  private @Nullable Node described;

  SimulatedNode(Machine machine, Instant readyAt) {
    this.machine = machine;
    this.readyAt = readyAt;
    shape = machine.group().shape();
    freeCpu = shape.allocatable().cpuMillis();
    freeMemory = shape.allocatable().memoryBytes();
    freeShares = new int[shape.gpus()];
    Arrays.fill(freeShares, GpuRequest.WHOLE);
  }

  /** A closed node takes no pod, not even one that tolerates every taint. */
  boolean fits(PodShape pod) {
    return pod.requests().cpuMillis() <= freeCpu
        && pod.requests().memoryBytes() <= freeMemory
        && pods.size() < shape.maxPods()
        && devicesWithRoom(pod).count() >= pod.gpus().devices()
        && shape.admits(pod)
        && !isClosed();
  }

  /**
   * The scheduler's order for a pod that fits: lower goes first, and {@link #secondRank} breaks
   * ties.
   */
  long firstRank(PodShape pod) {
    return pod.gpus().devices() == 0
        ? Math.min(1, freeShares.length)
        : devicesWithRoom(pod).map(device -> freeShares[device]).min().orElseThrow();
  }

  long secondRank(PodShape pod) {
    return pod.gpus().devices() == 0 ? freeCpu : Arrays.stream(freeShares).asLongStream().sum();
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
    return Set.copyOf(pods.keySet());
  }

  /** This scheduler has no preferences, so a PreferNoSchedule taint does not count. */
  boolean isClosed() {
    return shape.taints().stream()
        .anyMatch(
            taint ->
                taint.key().equals(Taint.OWN_KEY)
                    && taint.effect() != Taint.Effect.PREFER_NO_SCHEDULE);
  }

  void replaceTaints(String key, List<Taint> replacement) {
    Stream<Taint> others = shape.taints().stream().filter(taint -> !taint.key().equals(key));
    shape = shape.toBuilder().taints(Stream.concat(others, replacement.stream()).toList()).build();
    described = null;
  }

  /** The same object until the node changes. */
  Node describe() {
    if (described == null) {
      described =
          Node.builder(machine.name(), machine.providerId(), shape)
              .createdAt(readyAt)
              .pods(pods.values())
              .build();
    }
    return described;
  }

  private IntStream devicesWithRoom(PodShape pod) {
    int share = pod.gpus().shareOf(shape.gpuMemoryMib());
    return IntStream.range(0, freeShares.length).filter(device -> freeShares[device] >= share);
  }

  private void book(Pod running, int sign) {
    freeCpu += sign * running.shape().requests().cpuMillis();
    freeMemory += sign * running.shape().requests().memoryBytes();
    running
        .devices()
        .forEach(
            device ->
                freeShares[device] += sign * running.shape().gpus().shareOf(shape.gpuMemoryMib()));
    described = null;
  }
}
