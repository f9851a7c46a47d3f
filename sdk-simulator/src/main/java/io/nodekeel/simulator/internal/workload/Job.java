package io.nodekeel.simulator.internal.workload;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Identical pods that start together and run for a known time.
 *
 * @param submit from the start of the workload
 * @param queue empty for none
 * @param colocated whether a gang is bought within one zone and GPU fabric
 */
public record Job(
    String name,
    String queue,
    Duration submit,
    Duration duration,
    int replicas,
    PodShape shape,
    boolean movable,
    int priority,
    boolean preemptible,
    Pod.Spot spot,
    boolean colocated) {

  /** A preemptible job of priority 0 in no queue, with a gang's usual restrictions. */
  public static Job of(
      String name,
      Duration submit,
      Duration duration,
      int replicas,
      PodShape shape,
      boolean movable) {
    return new Job(
        name, "", submit, duration, replicas, shape, movable, 0, true, Pod.Spot.UNSTATED, true);
  }

  /**
   * The job's pods, by replica. They say nothing of the duration, which a policy must not know.
   *
   * @param inQueue whether queues are configured; without them a queue's name means nothing
   */
  public List<Pod> pods(Instant start, boolean inQueue) {
    Gang.Builder gang =
        Gang.builder(name)
            .requiredSet(Gang.DEFAULT_POD_SET, replicas)
            .spotAllowed(spot == Pod.Spot.ALLOWED);
    Gang shared = replicas == 1 ? null : (colocated ? gang : gang.topologyKeys(List.of())).build();
    // Escape '#', so that a job named "a#1" differs from replica 1 of job "a".
    String id = name.replace("#", "##");
    List<Pod> pods = new ArrayList<>(replicas);
    for (int replica = 0; replica < replicas; replica++) {
      Pod.Builder pod =
          Pod.builder(shared == null ? id : id + "#" + replica, shape)
              .createdAt(start.plus(submit))
              .priority(priority)
              .preemptible(preemptible)
              .spot(spot);
      if (shared != null) {
        pod.gang(shared);
      }
      if (inQueue && !queue.isEmpty()) {
        pod.queue(queue);
      }
      pods.add((movable ? pod : pod.protectedBecause("its job is not movable")).build());
    }
    return pods;
  }
}
