package io.nodekeel.engine.internal.policy.disruption;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.policy.Reason;

/**
 * How far the search for unneeded nodes has come, in a cluster too large to search in one pass. It
 * is handed from one pass to the next.
 *
 * @param verdicts by node, what was last found
 * @param done the nodes that this round has looked at
 */
record UnneededRound(ImmutableMap<String, Verdict> verdicts, ImmutableSet<String> done) {
  static final UnneededRound NONE = new UnneededRound(ImmutableMap.of(), ImmutableSet.of());

  /**
   * Why a node stays.
   *
   * @param waits whether its pods have room, so that it only waits for its time or its turn
   * @param destinations the nodes that have that room
   */
  record Verdict(Reason reason, boolean waits, ImmutableSet<String> destinations) {}
}
