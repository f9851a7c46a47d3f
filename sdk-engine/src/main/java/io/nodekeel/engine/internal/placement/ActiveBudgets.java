package io.nodekeel.engine.internal.placement;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.engine.internal.config.BudgetRule;
import io.nodekeel.engine.internal.config.DisruptionCause;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The entries of a group's {@code disruption-budgets} that apply just now. */
public record ActiveBudgets(ImmutableList<Entry> entries) {
  public static final ActiveBudgets NONE = new ActiveBudgets(ImmutableList.of());

  /** An entry, and when it stops applying. */
  public record Entry(BudgetRule rule, Optional<Instant> until) {}

  /** A group view that carries them. */
  public interface Carrier {
    ActiveBudgets activeBudgets();
  }

  public static ActiveBudgets of(GroupView group) {
    return group instanceof Carrier carrier ? carrier.activeBudgets() : NONE;
  }

  /** {@code onChange} is told of each time at which a schedule next changes. */
  public static ActiveBudgets at(Instant now, List<BudgetRule> rules, Consumer<Instant> onChange) {
    if (rules.isEmpty()) {
      return NONE;
    }
    ImmutableList.Builder<Entry> entries = ImmutableList.builder();
    for (BudgetRule rule : rules) {
      Optional<Instant> change = rule.schedule().flatMap(schedule -> schedule.nextChange(now));
      change.ifPresent(onChange);
      if (rule.appliesAt(now)) {
        entries.add(new Entry(rule, change));
      }
    }
    return new ActiveBudgets(entries.build());
  }

  /** The entry that allows the fewest nodes, and of those the one that lasts longest. */
  Optional<Entry> tightest(DisruptionCause cause, int groupSize) {
    return entries.isEmpty()
        ? Optional.empty()
        : entries.stream()
            .filter(entry -> entry.rule().causes().contains(cause))
            .min(
                Comparator.<Entry>comparingInt(entry -> entry.rule().nodes().of(groupSize))
                    .thenComparing(
                        entry -> entry.until().orElse(Instant.MAX), Comparator.reverseOrder()));
  }
}
