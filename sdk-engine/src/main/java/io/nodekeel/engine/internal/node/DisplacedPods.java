package io.nodekeel.engine.internal.node;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.engine.internal.placement.EvictionSuccessors;
import io.nodekeel.engine.internal.placement.NodeSummary;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Pods that were evicted a moment ago. Each needs room until its successor shows, which is taken to
 * be the first new pod of its shape.
 */
final class DisplacedPods {
  private static final Duration REPLACED_WITHIN = Duration.ofSeconds(30);

  private static final class Eviction {
    final Pod pod;
    final Instant at;
    @Nullable String successorId;

    Eviction(Pod pod, Instant at) {
      this.pod = pod;
      this.at = at;
    }

    /** The API server gives creation times in whole seconds. */
    Instant earliestSuccessor() {
      return at.truncatedTo(ChronoUnit.SECONDS);
    }
  }

  private final Deque<Eviction> recent = new ArrayDeque<>();

  /**
   * @param at when the eviction was asked for
   */
  void evicted(Pod pod, Instant at) {
    recent.add(new Eviction(pod, at));
  }

  boolean hasRecentEvictions(Pass pass) {
    while (!recent.isEmpty() && pass.isDue(recent.getFirst().at.plus(REPLACED_WITHIN))) {
      recent.removeFirst();
    }
    return !recent.isEmpty();
  }

  /** Matches new pods to the evictions that have no successor yet, and returns all successors. */
  EvictionSuccessors findSuccessors(List<Pod> pending, List<NodeView> nodes, Pass pass) {
    if (!hasRecentEvictions(pass)) {
      return EvictionSuccessors.NONE;
    }
    Set<String> successors = new HashSet<>();
    ListMultimap<PodShape, Eviction> open = MultimapBuilder.hashKeys().linkedListValues().build();
    Instant earliest = Instant.MAX;
    for (Eviction eviction : recent) {
      if (eviction.successorId != null) {
        successors.add(eviction.successorId);
      } else {
        open.put(eviction.pod.shape(), eviction);
        earliest = Comparators.min(earliest, eviction.earliestSuccessor());
      }
    }
    for (Pod pod : createdSince(earliest, pending, nodes)) {
      List<Eviction> alike = open.get(pod.shape());
      if (!alike.isEmpty()
          && !pod.createdAt().isBefore(alike.get(0).earliestSuccessor())
          && successors.add(pod.id())) {
        alike.remove(0).successorId = pod.id();
      }
    }
    return new EvictionSuccessors(ImmutableSet.copyOf(successors));
  }

  Stream<Pod> withoutSuccessor() {
    return recent.stream()
        .filter(eviction -> eviction.successorId == null)
        .map(eviction -> eviction.pod);
  }

  private static List<Pod> createdSince(Instant time, List<Pod> pending, List<NodeView> nodes) {
    Stream<Pod> bound =
        nodes.stream()
            .filter(view -> !NodeSummary.of(view).newestPod().isBefore(time))
            .flatMap(view -> view.node().pods().stream());
    return Stream.concat(pending.stream(), bound)
        .filter(
            pod -> !pod.createdAt().isBefore(time) && pod.mobility() != Pod.Mobility.TERMINATING)
        .sorted(Comparator.comparing(Pod::createdAt))
        .toList();
  }
}
