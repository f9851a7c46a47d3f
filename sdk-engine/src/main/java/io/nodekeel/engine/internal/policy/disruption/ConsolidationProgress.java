package io.nodekeel.engine.internal.policy.disruption;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import java.time.Instant;

/**
 * How far the search for cheaper nodes has come. It is handed from one pass to the next.
 *
 * @param retryAt for each node from which the search found nothing, when that node is tried again
 * @param queued nodes that are part of a replacement and wait for their group's disruption budget.
 *     Each has the reason for which it goes
 * @param ahead the nodes that use up a budget for which others wait. The search goes on as soon as
 *     they are drained
 */
record ConsolidationProgress(
    Instant nextSearchAt,
    ImmutableMap<String, Instant> retryAt,
    ImmutableMap<String, Reason> queued,
    ImmutableSet<String> ahead) {
  private static final ConsolidationProgress NONE =
      new ConsolidationProgress(
          Instant.MIN, ImmutableMap.of(), ImmutableMap.of(), ImmutableSet.of());

  static ConsolidationProgress of(PlanState plan) {
    return plan.recall(ConsolidationProgress.class).orElse(NONE);
  }

  ConsolidationProgress withQueued(ImmutableMap<String, Reason> waiting) {
    return new ConsolidationProgress(nextSearchAt, retryAt, waiting, ahead);
  }
}
