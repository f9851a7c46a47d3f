package io.nodekeel.engine.internal.policy.disruption;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import java.util.List;
import java.util.Optional;

/** A {@link DisruptionMethod}'s request to remove one node. */
interface Command {
  Bin node();

  /** Where the node's pods may go. */
  Rehousing rehousing();

  /** Why the node goes. */
  Reason reason();

  /** Whether a node is bought in its place if its group would otherwise fall below its minimum. */
  default boolean replacesAtMinimum() {
    return false;
  }

  /** Why the moves that were found for its pods are not worth making, if they are not. */
  default Optional<Reason> objectionTo(List<Fleet.Placed> moves) {
    return Optional.empty();
  }

  /** Why it is too early, if it is. This is asked only once the node's pods have room. */
  default Optional<Reason> delay() {
    return Optional.empty();
  }
}
