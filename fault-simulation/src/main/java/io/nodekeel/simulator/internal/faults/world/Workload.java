package io.nodekeel.simulator.internal.faults.world;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Identical pods that a controller keeps going for a time. One that is evicted or lost comes back
 * under a new name.
 *
 * @param requirements what each pod asks of a node
 * @param gangMinimum 0 unless it is a gang; above {@code replicas} if some pods never come
 * @param unavailable how many pods its disruption budget lets be down; absent if it has none
 * @param queue empty for none
 * @param submit from the start of the simulation; negative for work that has long been running
 * @param end absent if it runs until the simulation ends it
 */
public record Workload(
    String name,
    int replicas,
    PodRequirements requirements,
    int gangMinimum,
    boolean isProtected,
    OptionalInt unavailable,
    String queue,
    Duration submit,
    Optional<Duration> end) {
  /** Separate pods that each take a whole node of the pool, as many as its maximum. */
  public static Workload burst(Pool pool, Duration submit) {
    return new Workload(
        "burst",
        pool.max(),
        new PodRequirements(GpuRequest.whole(pool.gpus()), false, ""),
        0,
        false,
        OptionalInt.empty(),
        "",
        submit,
        Optional.empty());
  }

  /** The devices that a pod takes, whole or in part. */
  public int gpus() {
    return requirements.gpus().devices();
  }

  /** A gang is kept within a zone, and off Spot. */
  public boolean isGang() {
    return gangMinimum > 0;
  }

  Pod newPod(int serial, Instant createdAt) {
    Pod.Builder pod =
        Pod.builder(name + "-" + serial, requirements.shapeOf(name)).createdAt(createdAt);
    if (isGang()) {
      pod.gang(Gang.of(name, gangMinimum));
    }
    if (isProtected) {
      pod.protectedBecause("its owner says so");
    }
    if (unavailable.isPresent()) {
      pod.disruptionBudgets(List.of(name));
    }
    return (queue.isEmpty() ? pod : pod.queue(queue)).build();
  }

  @Override
  public String toString() {
    return name
        + " ("
        + replicas
        + " x "
        + requirements
        + (isGang() ? ", gang of " + gangMinimum : "")
        + (isProtected ? ", protected" : "")
        + (unavailable.isPresent() ? ", " + unavailable.getAsInt() + " may be down" : "")
        + (queue.isEmpty() ? "" : ", queue " + queue)
        + ")";
  }
}
