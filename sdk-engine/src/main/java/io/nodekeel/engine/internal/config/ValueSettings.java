package io.nodekeel.engine.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import io.nodekeel.api.config.Setting;
import java.util.Set;

/** The settings by which money is weighed against waiting and evictions. */
public final class ValueSettings {

  public static final Setting<String> PREFERENCE =
      Setting.of(
              "value.preference",
              "What waiting and evictions are worth, unless that is given in money.",
              "cost, balanced or latency",
              ValueSettings::parsePreference)
          .withDefault("balanced");
  public static final Setting<Double> WAITING_MINUTE =
      money("value.waiting-minute", "What one minute of one pod's waiting is worth.");
  public static final Setting<Double> EVICTION =
      money("value.eviction", "What one eviction is worth.");
  public static final Setting<Integer> MOVES_PER_DAY =
      Setting.integer(
              "scale-down.moves-per-day", "How often a pod may be moved for savings in a day.", 0)
          .withDefault("2");

  static final ImmutableList<Setting<?>> ALL =
      ImmutableList.of(PREFERENCE, WAITING_MINUTE, EVICTION, MOVES_PER_DAY);

  private ValueSettings() {}

  static Setting<Double> money(String key, String description) {
    return Setting.of(
        key,
        description,
        "an amount in the currency of the nodes' prices, such as 0.25",
        ValueSettings::parseMoney);
  }

  static double parseMoney(String text) {
    checkArgument(text.matches("\\d{1,12}(\\.\\d{1,12})?"));
    return Double.parseDouble(text);
  }

  private static String parsePreference(String text) {
    String name = Ascii.toLowerCase(text);
    checkArgument(Set.of("cost", "balanced", "latency").contains(name));
    return name;
  }
}
