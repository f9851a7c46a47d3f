package io.nodekeel.cli.serve;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import java.util.function.Predicate;

/**
 * Refuses the engine's settings that forbid something. The bridge cannot enforce them, and ignoring
 * one would let Cluster Autoscaler do what the file rules out.
 */
final class UnsupportedSettings {
  private static final ImmutableList<Setting<?>> RULES =
      ImmutableList.of(
          only("dry-run", "false"),
          only("group-defaults.managed", "true"),
          only("groups.*.managed", "true"),
          only("group-defaults.scale-down", "true"),
          only("groups.*.scale-down", "true"),
          rule("group-defaults.disruption-budgets", "left out", text -> false),
          rule("groups.*.disruption-budgets", "left out", text -> false),
          rule("limits.*", "left out", text -> false),
          Setting.text("*", "Any other key."));

  private UnsupportedSettings() {}

  static void refuseAny(Settings settings) {
    settings.validate(RULES);
  }

  private static Setting<String> only(String key, String harmless) {
    return rule(key, harmless, text -> Ascii.equalsIgnoreCase(text, harmless));
  }

  private static Setting<String> rule(String key, String expected, Predicate<String> isHarmless) {
    return Setting.of(
        key,
        "A safeguard of the engine.",
        expected + " here, since Cluster Autoscaler would not heed it; use its flags",
        text -> {
          checkArgument(isHarmless.test(text));
          return text;
        });
  }
}
