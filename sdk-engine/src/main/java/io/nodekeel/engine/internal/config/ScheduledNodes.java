package io.nodekeel.engine.internal.config;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.engine.internal.schedule.Schedule;
import java.time.ZoneId;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One entry of {@code scheduled-nodes}: a group has so many ready nodes during a schedule. */
public record ScheduledNodes(int nodes, Schedule schedule) {
  private static final int MOST_ENTRIES = 50;

  private static final Pattern FORM = Pattern.compile("(?i)(\\d+) during (.+)");

  /** A list arrives joined by commas, which also stand within schedules. */
  private static final Splitter ENTRIES =
      Splitter.on(Pattern.compile("(?i),(?= ?\\d+ during )")).trimResults().omitEmptyStrings();

  static final Setting<ImmutableList<ScheduledNodes>> SETTING =
      Setting.of(
          "scheduled-nodes",
          "How many nodes are ready, and when.",
          "a list of NODES during SCHEDULE, such as '4 during Mon-Fri 09:00-17:00' or '2 during 0 2 1 * * for 6h'",
          ScheduledNodes::parseAll);

  static ImmutableList<ScheduledNodes> of(Settings own, ZoneId zone) {
    return own.find(SETTING).orElse(ImmutableList.of()).stream()
        .map(entry -> new ScheduledNodes(entry.nodes, entry.schedule.in(zone)))
        .collect(toImmutableList());
  }

  public static ImmutableList<ScheduledNodes> of(GroupView group) {
    return group.options() instanceof GroupSettings settings
        ? settings.scheduledNodes()
        : ImmutableList.of();
  }

  private static ImmutableList<ScheduledNodes> parseAll(String text) {
    List<String> entries = ENTRIES.splitToList(CharMatcher.whitespace().collapseFrom(text, ' '));
    checkArgument(entries.size() <= MOST_ENTRIES);
    return entries.stream().map(ScheduledNodes::parse).collect(toImmutableList());
  }

  private static ScheduledNodes parse(String text) {
    Matcher form = FORM.matcher(text);
    checkArgument(form.matches());
    return new ScheduledNodes(Integer.parseInt(form.group(1)), Schedule.parse(form.group(2)));
  }
}
