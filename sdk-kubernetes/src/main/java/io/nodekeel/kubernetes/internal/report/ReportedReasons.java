package io.nodekeel.kubernetes.internal.report;

import io.nodekeel.api.policy.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Remembers which waiting pods, or kept nodes, have an event with their present reason. Not
 * thread-safe.
 */
final class ReportedReasons {
  /** The API server keeps an event for an hour. */
  private static final Duration REPEAT_AFTER = Duration.ofMinutes(45);

  private record Reported(Reason.Code code, Instant at) {}

  private final BiFunction<String, Reason, Optional<PendingEvent>> events;
  private final Map<String, Reported> reported = new HashMap<>();

  ReportedReasons(BiFunction<String, Reason, Optional<PendingEvent>> events) {
    this.events = events;
  }

  /**
   * Takes up to {@code most} events that are due, and marks them as reported. The others come in
   * later calls.
   */
  List<PendingEvent> takeDue(Map<String, Reason> reasons, Instant now, int most) {
    reported.keySet().retainAll(reasons.keySet());
    List<PendingEvent> due = new ArrayList<>();
    for (Map.Entry<String, Reason> standing : reasons.entrySet()) {
      if (due.size() >= most) {
        break;
      }
      Reason reason = standing.getValue();
      Reported last = reported.get(standing.getKey());
      if (last == null
          || last.code() != reason.code()
          || !now.isBefore(last.at().plus(REPEAT_AFTER))) {
        events
            .apply(standing.getKey(), reason)
            .ifPresent(
                happening -> {
                  due.add(happening);
                  reported.put(standing.getKey(), new Reported(reason.code(), now));
                });
      }
    }
    return due;
  }
}
