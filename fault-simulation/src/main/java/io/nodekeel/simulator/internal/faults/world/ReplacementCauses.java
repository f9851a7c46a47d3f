package io.nodekeel.simulator.internal.faults.world;

import com.google.common.base.Ascii;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The true record of why, and since when, each machine should be replaced. */
public final class ReplacementCauses {
  /** A reason for a replacement, named as budgets name it. */
  public enum Cause {
    DRIFT,
    EXPIRY,
    REQUEST,
    REPAIR,
    NOTICE;

    @Override
    public String toString() {
      return Ascii.toLowerCase(name());
    }
  }

  /**
   * When a cause held.
   *
   * @param until {@link Instant#MAX} while it still does
   */
  public record Span(Instant since, Instant until) {}

  private final SimulationContext context;
  private final Table<String, Cause, Span> spans = HashBasedTable.create();
  private final Map<String, Instant> noticeDeadlines = new HashMap<>();

  ReplacementCauses(SimulationContext context) {
    this.context = context;
  }

  /** A cause that the machine has already keeps its time. */
  public void begin(String providerId, Cause cause) {
    spans.row(providerId).putIfAbsent(cause, new Span(context.now(), Instant.MAX));
  }

  public void end(String providerId, Cause cause) {
    spans.put(
        providerId, cause, new Span(span(providerId, cause).orElseThrow().since(), context.now()));
  }

  /** Notes that the cloud will take the machine then. */
  public void notice(String providerId, Instant deadline) {
    begin(providerId, Cause.NOTICE);
    noticeDeadlines.put(providerId, deadline);
  }

  /** Notes that the cloud takes the machine now and for good, whatever notice it has given. */
  public void preempted(String providerId) {
    notice(providerId, context.now());
    spans.put(
        providerId,
        Cause.NOTICE,
        new Span(span(providerId, Cause.NOTICE).orElseThrow().since(), Instant.MAX));
  }

  public Optional<Span> span(String providerId, Cause cause) {
    return Optional.ofNullable(spans.get(providerId, cause));
  }

  public boolean holds(String providerId, Cause cause) {
    return span(providerId, cause).filter(span -> span.until().equals(Instant.MAX)).isPresent();
  }

  public Optional<Instant> noticeDeadline(String providerId) {
    return Optional.ofNullable(noticeDeadlines.get(providerId));
  }

  /** When the last machine that has had a notice is taken. */
  public Optional<Instant> lastNoticeDeadline() {
    return noticeDeadlines.values().stream().max(Comparator.naturalOrder());
  }
}
