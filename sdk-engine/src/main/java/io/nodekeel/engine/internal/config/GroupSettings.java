package io.nodekeel.engine.internal.config;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import com.google.common.math.LongMath;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.GroupOptions;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Collection;
import java.util.stream.Stream;

/**
 * One group's settings: its own under {@code groups.ID}, or else those under {@code
 * group-defaults}.
 */
public record GroupSettings(
    boolean managed,
    boolean scaleDown,
    int priority,
    int spareNodes,
    Duration unneededTime,
    Duration unhealthyTime,
    Duration provisionTimeout,
    Budget budget,
    TemplateSettings template,
    LifecycleSettings lifecycle,
    ImmutableList<ScheduledNodes> scheduledNodes)
    implements GroupOptions {

  /** A number of nodes, or a percentage of the group that is rounded up. */
  public record Budget(int amount, boolean percent) {
    static Budget parse(String text) {
      boolean percent = text.endsWith("%");
      int amount = Integer.parseInt(percent ? text.substring(0, text.length() - 1).strip() : text);
      checkArgument(amount >= 0 && (!percent || amount <= 100));
      return new Budget(amount, percent);
    }

    public int of(int groupSize) {
      return percent
          ? (int) LongMath.divide((long) groupSize * amount, 100, RoundingMode.CEILING)
          : amount;
    }
  }

  private static final Setting<Boolean> MANAGED =
      Setting.flag("managed", "Whether the group is touched at all.").withDefault("true");
  private static final Setting<Boolean> SCALE_DOWN =
      Setting.flag("scale-down", "Whether its nodes may be removed.").withDefault("true");
  private static final Setting<Integer> PRIORITY =
      Setting.integer(
              "priority",
              "Groups of higher priority are used before cheaper ones.",
              Integer.MIN_VALUE)
          .withDefault("0");
  private static final Setting<Integer> SPARE_NODES =
      Setting.integer("spare-nodes", "Empty nodes to keep ready.", 0).withDefault("0");
  private static final Setting<Duration> UNNEEDED_TIME =
      Setting.duration(
              "unneeded-time", "How long a node is unneeded before it is removed.", Duration.ZERO)
          .withDefault("10m");
  private static final Setting<Duration> UNHEALTHY_TIME =
      Setting.duration(
              "unhealthy-time",
              "How long a node is unhealthy before it is replaced.",
              Duration.ofSeconds(1))
          .withDefault("10m");
  private static final Setting<Duration> PROVISION_TIMEOUT =
      Setting.duration(
              "provision-timeout", "How long a node may take to arrive.", Duration.ofSeconds(1))
          .withDefault("15m");
  private static final Setting<Budget> BUDGET =
      Setting.of(
              "disruption-budget",
              "How many nodes may drain at once.",
              "a number of nodes or a percentage, such as 2 or 10%",
              Budget::parse)
          .withDefault("10%");

  static final ImmutableList<Setting<?>> DEFAULTS = allUnder("group-defaults.");
  static final ImmutableList<Setting<?>> PER_GROUP = allUnder("groups.*.");

  public static GroupSettings of(String groupId, Settings settings) {
    Settings own =
        settings.section("group-defaults").overriddenBy(settings.section("groups." + groupId));
    LifecycleSettings lifecycle = LifecycleSettings.of(own);
    return new GroupSettings(
        own.get(MANAGED),
        own.get(SCALE_DOWN),
        own.get(PRIORITY),
        own.get(SPARE_NODES),
        own.get(UNNEEDED_TIME),
        own.get(UNHEALTHY_TIME),
        own.get(PROVISION_TIMEOUT),
        own.get(BUDGET),
        new TemplateSettings(own),
        lifecycle,
        ScheduledNodes.of(own, lifecycle.timeZone()));
  }

  /** Throws {@link ConfigException} if there are settings for a group that is not among these. */
  public static void validateIds(Settings settings, Collection<String> groupIds) {
    settings.validateNames(PER_GROUP, "node group", groupIds);
  }

  /** By how many nodes a group at its maximum may fall below this minimum to replace some. */
  public int shortfall(int minimum) {
    return lifecycle.replaceAtMaximum() ? budget.of(minimum) : 0;
  }

  @Override
  public int disruptionBudget(int groupSize) {
    return budget.of(groupSize);
  }

  private static ImmutableList<Setting<?>> allUnder(String prefix) {
    return Streams.concat(
            Stream.of(
                MANAGED,
                SCALE_DOWN,
                PRIORITY,
                SPARE_NODES,
                ScheduledNodes.SETTING,
                UNNEEDED_TIME,
                UNHEALTHY_TIME,
                PROVISION_TIMEOUT,
                BUDGET),
            TemplateSettings.ALL.stream(),
            LifecycleSettings.ALL.stream())
        .<Setting<?>>map(setting -> setting.under(prefix))
        .collect(toImmutableList());
  }
}
