package io.nodekeel.engine.internal.refusal;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import java.util.Optional;

/** Pending pods that the scheduler would, as far as we can tell, treat alike. */
sealed interface EquivalenceGroup {
  static EquivalenceGroup of(Pod pod) {
    return pod.gang()
        .<EquivalenceGroup>map(gang -> new OfGang(gang.id()))
        .orElseGet(() -> new OfShape(pod.shape(), pod.priority(), pod.queue()));
  }

  /** The pods of one gang, which are tried as a set. */
  record OfGang(String id) implements EquivalenceGroup {}

  /** Interchangeable pods, of which one is tried for all. */
  record OfShape(PodShape shape, int priority, Optional<String> queue)
      implements EquivalenceGroup {}
}
