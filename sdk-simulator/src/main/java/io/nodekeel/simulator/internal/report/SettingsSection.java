package io.nodekeel.simulator.internal.report;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.TreeBasedTable;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.internal.config.EngineSettings;
import io.nodekeel.engine.internal.config.PolicyPlugins;
import io.nodekeel.simulator.internal.cloud.SimulatedProviderFactory;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The settings that the replays were given. A report is passed on, so it shows only keys that
 * affect a replay and are no secrets.
 */
final class SettingsSection {
  private static final int MOST_ROWS = 60;
  private static final int LONGEST_VALUE = 200;
  private static final Setting<String> ANY_KEY = Setting.text("*", "Any key.");

  private final Html html;
  private final List<NamedReplay> replays;

  /** The values by key, and by the position of the replay. */
  private final TreeBasedTable<String, Integer, String> given = TreeBasedTable.create();

  private final Map<String, String> defaults = new HashMap<>();

  SettingsSection(Html html, List<NamedReplay> replays) {
    this.html = html;
    this.replays = replays;
    replays.forEach(this::collect);
  }

  void draw() {
    html.element("h2", "Settings");
    html.element(
        "p", "Those that were given, with differences first. All others have their defaults.");
    List<String> keys =
        ImmutableList.sortedCopyOf(
            Comparator.comparing(key -> Set.copyOf(values(key)).size() == 1), given.rowKeySet());
    html.element(
        "table",
        () -> {
          html.element("thead", () -> html.element("tr", this::drawHeadings));
          html.element("tbody", () -> keys.stream().limit(MOST_ROWS).forEach(this::drawRow));
        },
        "id",
        "settings");
    if (keys.size() > MOST_ROWS) {
      html.element("p", "Further settings: " + Numbers.whole(keys.size() - MOST_ROWS));
    }
  }

  private void drawHeadings() {
    html.element("th", "Setting", "scope", "col");
    replays.forEach(
        each ->
            html.element("th", () -> Page.key(html, each.colour(), each.name()), "scope", "col"));
  }

  private void drawRow(String key) {
    html.element(
        "tr",
        () -> {
          html.element("th", key, "scope", "row");
          values(key)
              .forEach(value -> html.element("td", Ascii.truncate(value, LONGEST_VALUE, "...")));
        });
  }

  private List<String> values(String key) {
    return replays.stream()
        .map(
            each ->
                given.row(key).getOrDefault(each.position(), defaults.getOrDefault(key, "not set")))
        .toList();
  }

  private void collect(NamedReplay replay) {
    Settings settings = replay.inputs().settings();
    given.put(
        "--scheduler", replay.position(), Ascii.toLowerCase(replay.inputs().scoring().name()));
    List<String> groups =
        replay.inputs().groups().stream()
            .map(GroupSpec::name)
            .filter(name -> settings.section("groups." + name).find(ANY_KEY).isPresent())
            .toList();
    for (Setting<?> setting : shownKeys(settings)) {
      if (setting.key().startsWith("groups.*.")) {
        groups.forEach(name -> collect(replay, setting.key().replace("*", name)));
      } else if (!setting.key().contains("*")) {
        collect(replay, setting.key());
        setting.defaultText().ifPresent(text -> defaults.put(setting.key(), text));
      }
    }
  }

  private void collect(NamedReplay replay, String key) {
    replay
        .inputs()
        .settings()
        .find(Setting.text(key, "As it was written."))
        .ifPresent(
            text -> given.put(key, replay.position(), text.replaceAll(",(?=\\D)\\s*", ", ")));
  }

  private static List<Setting<?>> shownKeys(Settings settings) {
    List<Setting<?>> keys = new ArrayList<>(EngineSettings.ALL);
    keys.removeAll(List.of(EngineSettings.PROVIDER, EngineSettings.DRY_RUN));
    keys.add(SimulatedProviderFactory.OUTAGES.under("provider."));
    keys.add(SimulatedProviderFactory.EVENTS.under("provider."));
    keys.addAll(
        new PolicyPlugins(Thread.currentThread().getContextClassLoader()).keysFor(settings));
    keys.removeIf(Setting::isSecret);
    return keys;
  }
}
