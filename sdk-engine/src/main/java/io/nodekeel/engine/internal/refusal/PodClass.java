package io.nodekeel.engine.internal.refusal;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import java.util.Optional;

/** Pending pods that the scheduler would, as far as we can tell, treat alike. */
sealed interface PodClass {
  static PodClass of(Pod pod) {
    return pod.gang()
        .<PodClass>map(gang -> new OfGang(gang.id()))
        .orElseGet(() -> new Loose(pod.shape(), pod.priority(), pod.queue()));
  }

  /** The pods of one gang, which are tried as a set. */
  record OfGang(String id) implements PodClass {}

  /** Interchangeable pods, of which one is tried for all. */
  record Loose(PodShape shape, int priority, Optional<String> queue) implements PodClass {}
}
