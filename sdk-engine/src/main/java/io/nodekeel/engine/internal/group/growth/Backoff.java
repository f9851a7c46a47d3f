package io.nodekeel.engine.internal.group.growth;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Comparators;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.internal.config.EngineSettings;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.state.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Exponential backoff for a group that failed to scale up. It resets after some hours without a
 * failure.
 */
public final class Backoff {
  static final String ROW = "backoff";

  private static final Duration FORGOTTEN_AFTER = Duration.ofHours(3);

  private record Period(Instant since, Duration length, String cause) {
    Instant until() {
      return since.plus(length);
    }
  }

  private final String groupId;
  private final Duration first;
  private final Duration longest;
  private @Nullable Period period;
  private Instant lastDelivery = Instant.MIN;

  Backoff(String groupId, Settings settings) {
    this.groupId = groupId;
    first = settings.get(EngineSettings.BACKOFF);
    longest = settings.get(EngineSettings.MAX_BACKOFF);
  }

  /**
   * Starts a backoff. A failure during a backoff restarts it without doubling, since both have the
   * same cause.
   *
   * @param mayDouble false if the next request will differ from the one that failed
   */
  public void fail(Reason cause, boolean mayDouble, Pass pass) {
    Instant now = pass.now();
    Period last = period;
    Duration length = first;
    if (last != null && last.until().plus(FORGOTTEN_AFTER).isAfter(now)) {
      length =
          last.until().isAfter(now) || !mayDouble
              ? last.length()
              : Comparators.min(last.length().multipliedBy(2), longest);
    }
    period = new Period(now, length, cause.message());
    if (last == null || !last.since().equals(now)) {
      pass.announce(Decision.Kind.BACK_OFF, groupId, 0, cause);
    }
  }

  /** Notes that a node which registered at this time has started. */
  public void delivered(Instant registeredAt) {
    lastDelivery = Comparators.max(lastDelivery, registeredAt);
  }

  /**
   * When the group last failed; empty if a node has registered since that backoff ended, or it
   * ended long ago.
   */
  public Optional<Instant> failedAt(Instant now) {
    return Optional.ofNullable(period)
        .filter(
            last ->
                lastDelivery.isBefore(last.until())
                    && last.until().plus(FORGOTTEN_AFTER).isAfter(now))
        .map(Period::since);
  }

  public Optional<Reason> reason(Pass pass) {
    Period current = period;
    if (current == null || pass.isDue(current.until())) {
      return Optional.empty();
    }
    return Optional.of(
        Reason.of(
            Reason.Code.BACKED_OFF,
            "Group " + groupId + " rests until " + current.until() + ". " + current.cause()));
  }

  void save(Consumer<Row> rows) {
    if (period != null) {
      rows.accept(Row.of(ROW, groupId, period.since(), period.length(), period.cause()));
    }
  }

  static Consumer<Backoff> parse(Row row) {
    Period stored = new Period(row.instant(1), Duration.parse(row.text(2)), row.text(3));
    checkArgument(
        !stored.length().isNegative()
            && stored
                    .length()
                    .compareTo(Duration.between(stored.since(), Instant.MAX.minus(FORGOTTEN_AFTER)))
                < 0,
        "a backoff of %s",
        stored.length());
    return backoff -> backoff.period = requireNonNullElse(backoff.period, stored);
  }
}
