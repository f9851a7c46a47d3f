package io.nodekeel.engine.internal.node;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.Stream;

/** Pods that were evicted a moment ago, whose replacements the cluster may not show yet. */
final class DisplacedPods {
  private static final Duration REPLACED_WITHIN = Duration.ofSeconds(30);

  private record Evicted(Pod pod, Instant until) {}

  private final Deque<Evicted> recent = new ArrayDeque<>();

  void evicted(Pod pod, Instant now) {
    recent.add(new Evicted(pod, now.plus(REPLACED_WITHIN)));
  }

  Stream<Pod> current(Pass pass) {
    while (!recent.isEmpty() && pass.isDue(recent.getFirst().until())) {
      recent.removeFirst();
    }
    return recent.stream().map(Evicted::pod);
  }
}
