package io.nodekeel.engine.internal.config;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.nodekeel.engine.internal.schedule.Schedule;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One entry of {@code disruption-budgets}.
 *
 * @param outside whether it applies while the schedule is not active, rather than while it is
 */
public record BudgetRule(
    GroupSettings.Budget nodes,
    ImmutableSet<DisruptionCause> causes,
    Optional<Schedule> schedule,
    boolean outside) {
  static final String EXPECTED =
      "a list of NODES [for REASONS] [during|outside SCHEDULE], such as '0 for rotation, consolidation during Mon-Fri 09:00-17:00' or '20% for empty outside 0 9 * * 1-5 for 8h'; the reasons are empty, consolidation, rotation, drift, expiry, request, notice and repair";

  private static final int MOST_RULES = 50;
  private static final Pattern FORM =
      Pattern.compile("(?i)(\\d+ ?%?)(?: for ([a-z, ]+?))?(?: (during|outside) (.+))?");
  private static final Pattern START =
      Pattern.compile("(?i)\\d+ ?%?(?: (?:for|during|outside) .*)?");
  private static final Pattern SCHEDULE_WORD = Pattern.compile("(?i) (?:during|outside) ");

  /** A list arrives joined by commas, which also stand between reasons and within schedules. */
  static ImmutableList<BudgetRule> parseAll(String text) {
    List<List<String>> entries = new ArrayList<>();
    boolean inSchedule = false;
    boolean mayEnd = true;
    for (String piece :
        Splitter.on(',')
            .trimResults()
            .omitEmptyStrings()
            .split(CharMatcher.whitespace().collapseFrom(text, ' '))) {
      if (entries.isEmpty() || (mayEnd && START.matcher(piece).matches())) {
        entries.add(new ArrayList<>());
        inSchedule = false;
      }
      entries.get(entries.size() - 1).add(piece);
      Matcher word = SCHEDULE_WORD.matcher(piece);
      boolean opensSchedule = word.find();
      inSchedule |= opensSchedule;
      mayEnd =
          !inSchedule || Schedule.endsWindow(opensSchedule ? piece.substring(word.end()) : piece);
    }
    checkArgument(entries.size() <= MOST_RULES);
    return entries.stream()
        .map(pieces -> parse(String.join(",", pieces)))
        .collect(toImmutableList());
  }

  private static BudgetRule parse(String text) {
    Matcher form = FORM.matcher(text);
    checkArgument(form.matches());
    return new BudgetRule(
        GroupSettings.Budget.parse(form.group(1)),
        // A freeze of working hours is not meant to keep broken nodes.
        Sets.immutableEnumSet(
            form.group(2) == null
                ? EnumSet.complementOf(EnumSet.of(DisruptionCause.REPAIR))
                : parseCauses(form.group(2))),
        Optional.ofNullable(form.group(4)).map(Schedule::parse),
        Ascii.equalsIgnoreCase("outside", String.valueOf(form.group(3))));
  }

  private static Set<DisruptionCause> parseCauses(String text) {
    Set<DisruptionCause> causes = EnumSet.noneOf(DisruptionCause.class);
    for (String name : Splitter.on(',').trimResults().split(Ascii.toUpperCase(text))) {
      causes.addAll(
          name.equals("ROTATION")
              ? DisruptionCause.ROTATION
              : Set.of(DisruptionCause.valueOf(name)));
    }
    return causes;
  }

  BudgetRule in(ZoneId zone) {
    return new BudgetRule(nodes, causes, schedule.map(times -> times.in(zone)), outside);
  }

  public boolean appliesAt(Instant time) {
    return schedule.map(times -> times.isActive(time) != outside).orElse(true);
  }
}
