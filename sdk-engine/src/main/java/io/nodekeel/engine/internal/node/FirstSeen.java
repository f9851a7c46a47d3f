package io.nodekeel.engine.internal.node;

import com.google.common.collect.Comparators;
import io.nodekeel.engine.internal.state.Journal;
import io.nodekeel.engine.internal.state.Row;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * When each sign that a node has to be replaced was first seen. Deadlines count from there, so
 * losing these times can only put a deadline off.
 */
final class FirstSeen {
  private static final String ROW = "seen";

  /** By provider ID, then by sign. */
  private final Map<String, Map<String, Instant>> times = new LinkedHashMap<>();

  /** One look at a node. The signs that it does not ask about are forgotten. */
  final class Look {
    private final String providerId;
    private final Instant now;
    private final Map<String, Instant> present = new LinkedHashMap<>();

    private Look(String providerId, Instant now) {
      this.providerId = providerId;
      this.now = now;
    }

    Instant since(String sign) {
      Instant first =
          Comparators.min(now, times.getOrDefault(providerId, Map.of()).getOrDefault(sign, now));
      present.put(sign, first);
      return first;
    }

    void end() {
      if (present.isEmpty()) {
        times.remove(providerId);
      } else {
        times.put(providerId, present);
      }
    }
  }

  Look lookAt(String providerId, Instant now) {
    return new Look(providerId, now);
  }

  /** The times of nodes that are gone are dropped. {@code onRestored} gets a provider ID. */
  Journal.Section section(Predicate<String> isRegistered, Consumer<String> onRestored) {
    return new Journal.Section() {
      @Override
      public void save(Consumer<Row> rows) {
        FirstSeen.this.save(isRegistered, rows);
      }

      @Override
      public Runnable parse(Row row) {
        return FirstSeen.this.parse(row, onRestored);
      }
    };
  }

  private void save(Predicate<String> isRegistered, Consumer<Row> rows) {
    times.keySet().removeIf(isRegistered.negate());
    times.forEach(
        (providerId, signs) ->
            signs.forEach((sign, time) -> rows.accept(Row.of(ROW, providerId, sign, time))));
  }

  private Runnable parse(Row row, Consumer<String> onRestored) {
    if (!row.type().equals(ROW)) {
      return () -> {};
    }
    String providerId = row.text(0);
    String sign = row.text(1);
    Instant time = row.instant(2);
    return () -> {
      times
          .computeIfAbsent(providerId, id -> new LinkedHashMap<>())
          .merge(sign, time, Comparators::min);
      onRestored.accept(providerId);
    };
  }
}
