package io.nodekeel.engine.internal.classic;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.Reason;
import java.time.Instant;

/**
 * What Cluster Autoscaler remembers between loops.
 *
 * @param hints where each pod fitted in the last simulation
 * @param unremovable nodes that are not looked at again for a while
 */
record ClassicMemory(
    Instant lastScaleUp,
    ImmutableMap<String, Assignment.Target> hints,
    ImmutableMap<String, Verdict> unremovable) {
  static final ClassicMemory EMPTY =
      new ClassicMemory(Instant.MIN, ImmutableMap.of(), ImmutableMap.of());

  record Verdict(Reason reason, Instant recheckAt) {}
}
