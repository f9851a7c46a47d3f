package io.nodekeel.engine.internal.node;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import io.nodekeel.engine.internal.placement.ReplacementNeed;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Keeps the nodes' needs for replacement up to date without looking at every node in every pass.
 */
final class NeedTracker {
  private final FirstSeen firstSeen = new FirstSeen();

  /** The nodes whose needs depend on the time, and when each next changes. */
  private final Map<TrackedNode, Instant> changes = new LinkedHashMap<>();

  private Instant earliestChange = Instant.MAX;
  private Instant lastPass = Instant.MIN;

  FirstSeen firstSeen() {
    return firstSeen;
  }

  ImmutableList<ReplacementNeed> assess(TrackedNode tracked, Pass pass) {
    changes.remove(tracked);
    if (tracked.member().isEmpty()) {
      return ImmutableList.of();
    }
    NeedAssessment assessment =
        new NeedAssessment(tracked.node(), tracked.member().get(), firstSeen, pass.now());
    ImmutableList<ReplacementNeed> needs = assessment.needs();
    if (!needs.isEmpty() || !assessment.changesAt().equals(Instant.MAX)) {
      changes.put(tracked, assessment.changesAt());
      earliestChange = Comparators.min(earliestChange, assessment.changesAt());
      pass.wakeAt(earliestChange);
    }
    return needs;
  }

  /**
   * Hands over the nodes that have to be assessed again: all of them if the clock has gone back.
   */
  void takeOutdated(Pass pass, Consumer<TrackedNode> outdated) {
    boolean wentBack = pass.now().isBefore(lastPass);
    lastPass = pass.now();
    if (!pass.isDue(earliestChange) && !wentBack) {
      return;
    }
    earliestChange = Instant.MAX;
    changes.forEach(
        (tracked, time) -> {
          if (wentBack || pass.isDue(time)) {
            outdated.accept(tracked);
          } else {
            earliestChange = Comparators.min(earliestChange, time);
          }
        });
  }

  void forget(TrackedNode tracked) {
    changes.remove(tracked);
  }
}
