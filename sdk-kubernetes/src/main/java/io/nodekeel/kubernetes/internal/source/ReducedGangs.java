package io.nodekeel.kubernetes.internal.source;

import io.nodekeel.api.cluster.Gang;

/**
 * Gangs that need fewer pods than they were declared with, since members have finished or are yet
 * to come.
 */
public final class ReducedGangs {
  /** No pod joins it: neither a label's value nor a task's name has a space. */
  private static final String ABSENT = "absent members";

  private ReducedGangs() {}

  /** Builds a gang whose members depend on each other, even if it requires only one of them. */
  public static Gang build(Gang.Builder gang, int declaredSize) {
    Gang built = gang.build();
    return built.hasSeveralPods() ? built : gang.optionalSet(ABSENT, declaredSize).build();
  }
}
