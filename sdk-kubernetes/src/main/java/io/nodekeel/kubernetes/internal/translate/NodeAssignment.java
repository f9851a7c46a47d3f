package io.nodekeel.kubernetes.internal.translate;

import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.source.Binding;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The node whose resources a pod occupies, whether it is bound, being bound or nominated.
 *
 * @param node empty if it holds none
 * @param until when it stops holding it, if it has not been bound by then
 * @param hindrance why no other node would get it started
 */
record NodeAssignment(String node, @Nullable Instant until, @Nullable String hindrance) {
  /** A binder may have to wait for volumes and devices, and tries several times. */
  private static final Duration LONGEST_BINDING = Duration.ofMinutes(10);

  private static final NodeAssignment NONE = new NodeAssignment("", null, null);

  /** A pod that is on its way to a node holds room there, unless the node is gone. */
  static NodeAssignment of(
      PodInfo pod, Optional<Binding> binding, boolean nominationHolds, Lister lister, Instant now) {
    if (pod.stage() == PodInfo.Stage.BOUND || pod.deletedAt() != null) {
      return new NodeAssignment(pod.nodeName(), null, null);
    }
    String target = binding.map(Binding::node).orElse(nominationHolds ? pod.nominatedNode() : "");
    if (target.isEmpty() || lister.find(Kinds.NODE, target).isEmpty()) {
      return NONE;
    }
    Instant requested = binding.map(Binding::createdAt).orElse(null);
    Instant until = requested == null ? null : requested.plus(LONGEST_BINDING);
    if (until == null || now.isBefore(until)) {
      return new NodeAssignment(target, until, null);
    }
    Binding hung = binding.orElseThrow();
    return new NodeAssignment(
        "",
        null,
        "its %s for node %s has hung since %s, and %s tries no other node while that exists; check %s's binder, or delete the request"
            .formatted(hung.kind(), target, requested, hung.source(), hung.source()));
  }
}
