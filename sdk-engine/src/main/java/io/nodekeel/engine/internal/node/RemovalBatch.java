package io.nodekeel.engine.internal.node;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The removals that one plan began. None evicts before all are tainted, or the scheduler would put
 * the pods of the first nodes on the last.
 */
final class RemovalBatch {
  private final Deque<Removal> untainted = new ArrayDeque<>();

  void add(Removal removal) {
    untainted.add(removal);
  }

  boolean isTainted() {
    while (!untainted.isEmpty() && !untainted.getFirst().awaitsFirstTaint()) {
      untainted.removeFirst();
    }
    return untainted.isEmpty();
  }
}
