package io.nodekeel.engine.internal.state;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** When each of the policy's timers started. */
public final class Timers implements Journal.Section {
  private static final String ROW = "timer";

  private Map<String, Instant> started = new LinkedHashMap<>();

  /** {@code now} for a timer that does not run, or that a backward jump of the clock left ahead. */
  public Instant since(String timer, Instant now) {
    return Comparators.min(started.getOrDefault(timer, now), now);
  }

  /** Keeps or starts these timers and resets all others. */
  public void keepOnly(Set<String> running, Instant now) {
    Map<String, Instant> kept = Maps.newLinkedHashMapWithExpectedSize(running.size());
    running.forEach(timer -> kept.put(timer, since(timer, now)));
    started = kept;
  }

  @Override
  public void save(Consumer<Row> rows) {
    started.forEach((timer, time) -> rows.accept(Row.of(ROW, timer, time)));
  }

  @Override
  public Runnable parse(Row row) {
    if (!row.type().equals(ROW)) {
      return () -> {};
    }
    String timer = row.text(0);
    Instant time = row.instant(1);
    return () -> started.put(timer, time);
  }
}
