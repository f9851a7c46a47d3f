package io.nodekeel.api.policy;

import io.nodekeel.api.cluster.Pod;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * A scratch copy of the ready and upcoming nodes. It packs as a bin-packing scheduler does, GPU
 * shares per device and neighbour rules included, but knows nothing of gangs or queues. Not
 * thread-safe. Implemented by the engine only.
 */
public interface Placement {
  /** Puts the pod on the node that it fills best; empty if it fits none. */
  Optional<Assignment> place(Pod pod);

  /**
   * Adds an empty node of the group, if that stays within the group's and the cluster's limits.
   *
   * @return false if the group cannot grow
   */
  boolean addNode(String groupId);

  /**
   * Takes the node away, if all of its movable pods find room on the others.
   *
   * @return false, with nothing changed, if they do not
   */
  boolean removeNode(String nodeName);

  /** Runs {@code attempt}, and undoes all that it did here if it returns false. */
  boolean allOrNothing(BooleanSupplier attempt);
}
