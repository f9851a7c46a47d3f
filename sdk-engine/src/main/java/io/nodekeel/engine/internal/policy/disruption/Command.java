package io.nodekeel.engine.internal.policy.disruption;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.RemovalTerms;
import java.util.List;
import java.util.Optional;

/** A {@link DisruptionMethod}'s request to remove one node. */
interface Command {
  Bin node();

  /** Where the node's pods may go. */
  Rehousing rehousing();

  /** Why the node goes. */
  Reason reason();

  default RemovalTerms terms() {
    return RemovalTerms.ordinary(node().view());
  }

  /** Whether its group has to get a ready node first, wherever its pods go. */
  default boolean needsSuccessor() {
    return false;
  }

  /** Whether it may go although its group then has fewer working nodes than its minimum. */
  default boolean waivesWorkingMinimum() {
    return false;
  }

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
