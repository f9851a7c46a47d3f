package io.nodekeel.engine.internal.node;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;

/**
 * The removals and closings that one plan began. None evicts before all are tainted, or the
 * scheduler would put the pods of the first nodes on the last.
 */
final class RemovalBatch {
  private final Deque<BooleanSupplier> untainted = new ArrayDeque<>();

  void add(BooleanSupplier awaitsTaint) {
    untainted.add(awaitsTaint);
  }

  boolean isTainted() {
    while (!untainted.isEmpty() && !untainted.getFirst().getAsBoolean()) {
      untainted.removeFirst();
    }
    return untainted.isEmpty();
  }
}
