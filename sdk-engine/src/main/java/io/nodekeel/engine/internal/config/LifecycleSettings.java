package io.nodekeel.engine.internal.config;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.base.Ascii;
import com.google.common.base.CaseFormat;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.provider.ConditionRule;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A group's settings for rotation, repair, notices and disruption budgets.
 *
 * @param listedConditions those of {@code repair.conditions}
 * @param noticeTaints by key, the time that a node has left once it gets the taint
 * @param noticeConditions likewise, with that time as the tolerance
 */
public record LifecycleSettings(
    ZoneId timeZone,
    ImmutableList<BudgetRule> budgets,
    boolean drift,
    Optional<Duration> maxAge,
    Optional<Duration> rotationDeadline,
    boolean repair,
    ImmutableList<ConditionRule> listedConditions,
    Optional<Duration> repairDeadline,
    boolean replaceAtMaximum,
    ImmutableMap<String, Duration> noticeTaints,
    ImmutableList<ConditionRule> noticeConditions,
    Duration noticeLeadTime) {

  /** Not being ready is left to {@code unhealthy-time}. */
  private static final ImmutableList<ConditionRule> KUBELET_CONDITIONS =
      Stream.of("DiskPressure", "MemoryPressure", "PIDPressure", "NetworkUnavailable")
          .map(type -> ConditionRule.of(type, "True", Duration.ofMinutes(30)))
          .collect(toImmutableList());

  private static final Setting<ZoneId> TIME_ZONE =
      Setting.of(
              "time-zone",
              "The zone of the group's schedules.",
              "a time zone such as UTC or Europe/Berlin",
              ZoneId::of)
          .withDefault("UTC");
  private static final Setting<ImmutableList<BudgetRule>> BUDGETS =
      Setting.of(
          "disruption-budgets",
          "Further limits on removals, by reason and by schedule.",
          BudgetRule.EXPECTED,
          BudgetRule::parseAll);
  private static final Setting<Boolean> DRIFT =
      Setting.flag("rotation.drift", "Whether nodes that the provider calls outdated are replaced.")
          .withDefault("false");
  private static final Setting<Duration> MAX_AGE =
      Setting.duration(
          "rotation.max-age",
          "The age by which a node is due for replacement.",
          Duration.ofMinutes(1));
  private static final Setting<Duration> ROTATION_DEADLINE =
      Setting.duration(
          "rotation.deadline",
          "How long protections may hold a node that is due for rotation.",
          Duration.ofSeconds(1));
  private static final Setting<Boolean> REPAIR =
      Setting.flag("repair.enabled", "Whether nodes are replaced for their conditions.");
  private static final Setting<ImmutableList<ConditionRule>> REPAIR_CONDITIONS =
      Setting.of(
          "repair.conditions",
          "The conditions for which a node is replaced, and how long each is tolerated.",
          "a list of TYPE=STATUS for DURATION, such as 'DiskPressure=True for 30m'",
          LifecycleSettings::parseConditions);
  private static final Setting<Duration> REPAIR_DEADLINE =
      Setting.duration(
          "repair.deadline",
          "How long protections may hold a node that is due for repair.",
          Duration.ofSeconds(1));
  private static final Setting<Boolean> REPLACE_AT_MAXIMUM =
      Setting.flag(
              "replace-at-maximum",
              "Whether a group that cannot grow may delete a node before it buys the next.")
          .withDefault("false");
  private static final Setting<ImmutableMap<String, Duration>> NOTICE_TAINTS =
      Setting.of(
          "notice.taints",
          "Taints that announce a node's end, and the time that is then left.",
          "a list of KEY for DURATION, such as 'example.com/preempting for 30s'",
          LifecycleSettings::parseTaints);
  private static final Setting<ImmutableList<ConditionRule>> NOTICE_CONDITIONS =
      Setting.of(
          "notice.conditions",
          "Conditions that announce a node's end, and the time that is then left.",
          "a list of TYPE=STATUS for DURATION, such as 'TerminationScheduled=True for 2m'",
          LifecycleSettings::parseConditions);
  private static final Setting<Duration> NOTICE_LEAD_TIME =
      Setting.duration(
              "notice.lead-time",
              "How long before a notice's deadline the node is replaced.",
              Duration.ZERO)
          .withDefault("1h");

  private static final Setting<Duration> ITEM_DURATION =
      Setting.duration("duration", "The time in one item of a list.", Duration.ZERO);

  static final ImmutableList<Setting<?>> ALL =
      ImmutableList.of(
          TIME_ZONE,
          BUDGETS,
          DRIFT,
          MAX_AGE,
          ROTATION_DEADLINE,
          REPAIR,
          REPAIR_CONDITIONS,
          REPAIR_DEADLINE,
          REPLACE_AT_MAXIMUM,
          NOTICE_TAINTS,
          NOTICE_CONDITIONS,
          NOTICE_LEAD_TIME);

  static LifecycleSettings of(Settings own) {
    ZoneId zone = own.get(TIME_ZONE);
    ImmutableList<ConditionRule> conditions =
        own.find(REPAIR_CONDITIONS).orElse(ImmutableList.of());
    return new LifecycleSettings(
        zone,
        own.find(BUDGETS).orElse(ImmutableList.of()).stream()
            .map(rule -> rule.in(zone))
            .collect(toImmutableList()),
        own.get(DRIFT),
        own.find(MAX_AGE),
        own.find(ROTATION_DEADLINE),
        own.find(REPAIR).orElse(!conditions.isEmpty()),
        conditions,
        own.find(REPAIR_DEADLINE),
        own.get(REPLACE_AT_MAXIMUM),
        own.find(NOTICE_TAINTS).orElse(ImmutableMap.of()),
        own.find(NOTICE_CONDITIONS).orElse(ImmutableList.of()),
        own.get(NOTICE_LEAD_TIME));
  }

  public static LifecycleSettings of(GroupView group) {
    return ((GroupSettings) group.options()).lifecycle();
  }

  /** The conditions for which a node is replaced, given those that its cloud names. */
  public Iterable<ConditionRule> repairConditions(List<ConditionRule> ofTheCloud) {
    return !repair
        ? List.of()
        : listedConditions.isEmpty()
            ? Iterables.concat(ofTheCloud, KUBELET_CONDITIONS)
            : listedConditions;
  }

  private static ImmutableList<ConditionRule> parseConditions(String text) {
    ImmutableList.Builder<ConditionRule> rules = ImmutableList.builder();
    parseDurations(text)
        .forEach(
            (condition, duration) -> {
              List<String> pair = Splitter.on('=').trimResults().splitToList(condition);
              checkArgument(pair.size() == 2 && isName(pair.get(0)));
              String status =
                  CaseFormat.UPPER_UNDERSCORE.to(
                      CaseFormat.UPPER_CAMEL, Ascii.toUpperCase(pair.get(1)));
              rules.add(ConditionRule.of(pair.get(0), status, duration));
            });
    return rules.build();
  }

  private static ImmutableMap<String, Duration> parseTaints(String text) {
    ImmutableMap<String, Duration> taints = parseDurations(text);
    checkArgument(
        taints.keySet().stream().allMatch(key -> isName(key) && !key.equals(Taint.OWN_KEY)));
    return taints;
  }

  private static boolean isName(String text) {
    return text.matches("[\\w./-]+");
  }

  private static ImmutableMap<String, Duration> parseDurations(String text) {
    Map<String, String> items =
        Splitter.on(',')
            .trimResults()
            .omitEmptyStrings()
            .withKeyValueSeparator(Splitter.on(" for ").trimResults())
            .split(text);
    return ImmutableMap.copyOf(
        Maps.transformValues(
            items, time -> Settings.of(Map.of(ITEM_DURATION.key(), time)).get(ITEM_DURATION)));
  }
}
