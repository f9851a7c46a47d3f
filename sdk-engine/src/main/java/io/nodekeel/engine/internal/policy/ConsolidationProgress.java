package io.nodekeel.engine.internal.policy;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.engine.internal.placement.Bin;
import java.time.Instant;

/**
 * How far the search for cheaper nodes has come. It is handed from one pass to the next.
 *
 * @param retryAt for each node from which the search found nothing, when that node is tried again
 * @param queued nodes that are part of a replacement and wait for their group's disruption budget.
 *     They are drained once their pods have room, however well they are used
 * @param ahead the nodes that use up a budget for which others wait. The search goes on as soon as
 *     they are drained
 */
record ConsolidationProgress(
    Instant nextSearchAt,
    ImmutableMap<String, Instant> retryAt,
    ImmutableSet<String> queued,
    ImmutableSet<String> ahead) {
  static final ConsolidationProgress NONE =
      new ConsolidationProgress(
          Instant.MIN, ImmutableMap.of(), ImmutableSet.of(), ImmutableSet.of());

  boolean hasQueued(Bin bin) {
    return !queued.isEmpty() && queued.contains(bin.name());
  }
}
