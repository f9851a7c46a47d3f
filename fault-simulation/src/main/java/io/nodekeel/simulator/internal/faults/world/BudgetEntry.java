package io.nodekeel.simulator.internal.faults.world;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import java.time.ZonedDateTime;

/**
 * One entry of {@code disruption-budgets}, whose window opens once an hour. It works its times out
 * by itself, and shares no code with the schedules that it tests.
 *
 * @param reasons as the setting spells them, with {@code rotation} written out
 * @param opensAt the minute of each local hour at which the window opens
 * @param minutes how long the window is open; 0 if the entry always applies
 * @param outside whether it applies while the window is closed
 */
public record BudgetEntry(
    int nodes, ImmutableSet<String> reasons, int opensAt, int minutes, boolean outside) {
  private static final ImmutableList<ImmutableSet<String>> REASONS =
      ImmutableList.of(
          ImmutableSet.of("drift", "expiry", "request"),
          ImmutableSet.of("drift", "expiry", "request", "notice", "empty", "consolidation"),
          ImmutableSet.of("drift", "repair"),
          ImmutableSet.of("consolidation", "expiry"),
          ImmutableSet.of("empty", "consolidation"));

  /** One that allows no removal always has a window, or the cluster would never come to rest. */
  static BudgetEntry draw(SeededRandom random) {
    int nodes = random.chance(0.7) ? 0 : 1;
    return new BudgetEntry(
        nodes,
        random.among(REASONS),
        random.between(0, 59),
        nodes > 0 && random.chance(0.5) ? 0 : random.between(20, 40),
        random.chance(0.5));
  }

  public boolean applies(String reason, ZonedDateTime time) {
    return reasons.contains(reason)
        && (minutes == 0 || (Math.floorMod(time.getMinute() - opensAt, 60) < minutes) != outside);
  }

  @Override
  public String toString() {
    return nodes
        + " for "
        + String.join(", ", reasons)
        + (minutes == 0
            ? ""
            : (outside ? " outside " : " during ") + opensAt + " * * * * for " + minutes + "m");
  }
}
