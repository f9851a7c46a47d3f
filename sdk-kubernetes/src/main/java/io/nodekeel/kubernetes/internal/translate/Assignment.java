package io.nodekeel.kubernetes.internal.translate;

import io.nodekeel.kubernetes.internal.facts.Kai;
import io.nodekeel.kubernetes.internal.facts.Kind;
import io.nodekeel.kubernetes.internal.facts.Lookup;
import io.nodekeel.kubernetes.internal.facts.PodFacts;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a pod holds room.
 *
 * @param node empty if it holds none
 * @param until when it stops holding it, if it has not been bound by then
 * @param hindrance why no other node would get it started
 */
record Assignment(String node, @Nullable Instant until, @Nullable String hindrance) {
  /** A binder may have to wait for volumes and devices, and tries several times. */
  private static final Duration LONGEST_BINDING = Duration.ofMinutes(10);

  private static final Assignment NONE = new Assignment("", null, null);

  /** A pod that is on its way to a node holds room there, unless the node is gone. */
  static Assignment of(
      PodFacts pod,
      Optional<Kai.Binding> binding,
      boolean nominationHolds,
      Lookup lookup,
      Instant now) {
    if (pod.stage() == PodFacts.Stage.BOUND || pod.deletedAt() != null) {
      return new Assignment(pod.nodeName(), null, null);
    }
    String target =
        binding.map(Kai.Binding::node).orElse(nominationHolds ? pod.nominatedNode() : "");
    if (target.isEmpty() || lookup.find(Kind.NODE, target).isEmpty()) {
      return NONE;
    }
    Instant requested = binding.map(Kai.Binding::createdAt).orElse(null);
    Instant until = requested == null ? null : requested.plus(LONGEST_BINDING);
    if (until == null || now.isBefore(until)) {
      return new Assignment(target, until, null);
    }
    return new Assignment(
        "",
        null,
        "its BindRequest for node "
            + target
            + " has hung since "
            + requested
            + ", and KAI tries no other node while that exists; check KAI's binder, or delete the request");
  }
}
