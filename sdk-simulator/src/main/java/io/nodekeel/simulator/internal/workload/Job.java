package io.nodekeel.simulator.internal.workload;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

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
    boolean colocated,
    Metadata metadata) {
  /** What a policy can see of its pods, and what decides nothing about where they fit. */
  public record Metadata(
      String namespace, ImmutableMap<String, String> labels, Optional<Pod.Owner> owner) {
    public static final Metadata NONE = new Metadata("", ImmutableMap.of(), Optional.empty());

    public static Metadata of(Pod pod) {
      return new Metadata(pod.namespace(), pod.labels(), pod.owner());
    }
  }

  /** A job without metadata. */
  public Job(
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
    this(
        name,
        queue,
        submit,
        duration,
        replicas,
        shape,
        movable,
        priority,
        preemptible,
        spot,
        colocated,
        Metadata.NONE);
  }

  /** A job of pods like this one, named by its id. */
  public static Job like(Pod pod, int replicas, Duration submit, Duration duration) {
    return new Job(
        pod.id(),
        pod.queue().orElse(""),
        submit,
        duration,
        replicas,
        pod.shape(),
        pod.mobility() == Pod.Mobility.MOVABLE,
        pod.priority(),
        pod.preemptible(),
        spotOf(pod),
        pod.gang().map(gang -> !gang.topologyKeys().isEmpty()).orElse(true),
        Metadata.of(pod));
  }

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
              .spot(spot)
              .namespace(metadata.namespace())
              .labels(metadata.labels());
      metadata.owner().ifPresent(pod::owner);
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

  /** A member's own opt-in counts only if its gang has one too. */
  private static Pod.Spot spotOf(Pod pod) {
    Optional<Gang> gang = pod.gang().filter(each -> each.hasSeveralPods() || each.spotAllowed());
    if (gang.isEmpty() || pod.spot() == Pod.Spot.FORBIDDEN) {
      return pod.spot();
    }
    return gang.get().spotAllowed() ? Pod.Spot.ALLOWED : Pod.Spot.UNSTATED;
  }
}
