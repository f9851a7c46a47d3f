package io.nodekeel.engine.internal.state;

import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** When each of the policy's timers started. */
public final class Timers implements Journal.Section {
  private static final String ROW = "timer";

  private static final class Timer {
    final Instant start;
    final Supplier<Row> row;

    Timer(String name, Instant start) {
      this.start = start;
      row = Suppliers.memoize(() -> Row.of(ROW, name, start));
    }
  }

  private Map<String, Timer> started = new LinkedHashMap<>();

  /** {@code now} for a timer that does not run, or that a backward jump of the clock left ahead. */
  public Instant since(String timer, Instant now) {
    Timer running = started.get(timer);
    return running == null ? now : Comparators.min(running.start, now);
  }

  /** Whether the name of some running timer has this prefix. */
  public boolean anyStartsWith(String prefix) {
    return started.keySet().stream().anyMatch(name -> name.startsWith(prefix));
  }

  /** Keeps or starts these timers and resets all others. */
  public void keepOnly(Set<String> running, Instant now) {
    Map<String, Timer> kept = Maps.newLinkedHashMapWithExpectedSize(running.size());
    for (String name : running) {
      Timer timer = started.get(name);
      kept.put(name, timer == null || timer.start.isAfter(now) ? new Timer(name, now) : timer);
    }
    started = kept;
  }

  @Override
  public void save(Consumer<Row> rows) {
    started.values().forEach(timer -> rows.accept(timer.row.get()));
  }

  @Override
  public Runnable parse(Row row) {
    if (!row.type().equals(ROW)) {
      return () -> {};
    }
    String timer = row.text(0);
    Instant time = row.instant(1);
    return () -> started.put(timer, new Timer(timer, time));
  }
}
