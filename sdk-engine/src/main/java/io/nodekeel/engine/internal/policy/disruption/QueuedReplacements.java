package io.nodekeel.engine.internal.policy.disruption;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.config.DisruptionCause;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.DisruptionBudgets;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Finishes the consolidations that have begun. Nodes that share a replacement follow one another
 * onto it as their group's disruption budget allows, and meanwhile keep their room on it.
 */
public final class QueuedReplacements implements DisruptionMethod {
  /** A busy cluster may never settle enough to show that a node's room is gone for good. */
  private static final Duration LONGEST_WAIT_FOR_ROOM = Duration.ofHours(1);

  private final PlanState plan;

  public QueuedReplacements(PlanState plan) {
    this.plan = plan;
  }

  @Override
  public void propose(Disruptor disruptor) {
    ConsolidationProgress progress = ConsolidationProgress.of(plan);
    if (progress.queued().isEmpty()) {
      return;
    }
    Rehousing rehousing =
        node ->
            plan.fleet()
                .vacate(
                    node,
                    to ->
                        to.exists()
                            ? !progress.queued().containsKey(to.name())
                            : !plan.purchases().isBought(to));
    boolean roomMayCome =
        !Consolidation.isSettled(plan)
            && !plan.hasLasted("queued-replacements", LONGEST_WAIT_FOR_ROOM);
    Map<String, Reason> waiting = new LinkedHashMap<>();
    progress
        .queued()
        .forEach(
            (name, reason) -> {
              Bin bin =
                  plan.fleet()
                      .named(name)
                      .filter(
                          node ->
                              node.isManaged()
                                  && node.isOpen()
                                  && plan.retention(node).isEmpty()
                                  && DisruptionBudgets.freeze(
                                          node.group(), DisruptionCause.CONSOLIDATION)
                                      .isEmpty())
                      .orElse(null);
              if (bin == null) {
                return;
              }
              boolean goes =
                  disruptor.remove(new Consolidation.Replace(bin, rehousing, reason)).isEmpty();
              // It stays in the queue until its removal has begun, which a wrapping policy may put
              // off.
              if (goes || !bin.isOpen() || roomMayCome) {
                waiting.put(name, reason);
              }
            });
    plan.remember(ConsolidationProgress.class, progress.withQueued(ImmutableMap.copyOf(waiting)));
  }
}
