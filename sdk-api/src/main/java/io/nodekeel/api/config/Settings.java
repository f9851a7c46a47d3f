package io.nodekeel.api.config;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Configuration values by dotted key, each remembering where it was written. Keys are compared
 * without regard to letter case. Immutable and thread-safe; {@link #toString} shows no value.
 */
public final class Settings {
  /** No values. */
  public static final Settings EMPTY = new Settings(ImmutableList.of(), "");

  static final String ENVIRONMENT_PREFIX = "NODEKEEL_";

  /** Kubernetes injects these into every pod beside a Service whose name starts with ours. */
  private static final Pattern SERVICE_LINK =
      Pattern.compile(".*_SERVICE_(HOST|PORT(_\\w+)?)|.*_PORT_\\d+_(TCP|UDP|SCTP)(_\\w+)?");

  /** Enough to work through, and a bound on the time that suggestions take. */
  private static final int PROBLEMS_SHOWN = 50;

  /** The last value for a key wins. */
  private final ImmutableList<SettingValue> values;

  private final String section;

  private Settings(ImmutableList<SettingValue> values, String section) {
    this.values = values;
    this.section = section;
  }

  /**
   * Reads a map with dotted keys, nested maps or both. A collection is joined with commas.
   *
   * @throws ConfigException if a value is null, or two keys mean the same
   */
  public static Settings of(Map<String, ?> map) {
    Builder builder = builder();
    flatten("", map, builder);
    return builder.build();
  }

  /**
   * Reads the variables that start with {@code NODEKEEL_}. An underscore stands for a dot or a
   * hyphen: {@code NODEKEEL_LIMITS_MAX_GPUS} sets {@code limits.max-gpus}.
   */
  public static Settings fromEnvironment(Map<String, String> environment) {
    ImmutableList.Builder<SettingValue> found = ImmutableList.builder();
    new TreeMap<>(environment)
        .forEach(
            (name, text) -> {
              boolean serviceLink =
                  SERVICE_LINK.matcher(name).matches()
                      || (name.endsWith("_PORT") && text.matches("(tcp|udp|sctp)://.*"));
              if (name.startsWith(ENVIRONMENT_PREFIX) && !serviceLink) {
                String key = Ascii.toLowerCase(name.substring(ENVIRONMENT_PREFIX.length()));
                found.add(
                    new SettingValue(key, text, "", "environment variable " + name, true, false));
              }
            });
    return new Settings(found.build(), "");
  }

  /** Collects values one by one, for readers of other sources. */
  public static Builder builder() {
    return new Builder();
  }

  /** These settings, with those of {@code later} taking precedence. */
  public Settings overriddenBy(Settings later) {
    return new Settings(ImmutableList.copyOf(Iterables.concat(values, later.values)), section);
  }

  /** The values under {@code name.}, with that prefix cut off. */
  public Settings section(String name) {
    String prefix = name + ".";
    return new Settings(
        values.stream()
            .filter(value -> value.isUnder(prefix))
            .map(value -> value.within(prefix))
            .collect(toImmutableList()),
        section + prefix);
  }

  /**
   * The given value, or else the default.
   *
   * @throws ConfigException if the value is bad, or there is neither
   */
  public <T> T get(Setting<T> setting) {
    return find(setting)
        .or(() -> setting.defaultText().flatMap(setting::parse))
        .orElseThrow(
            () ->
                new ConfigException(
                    "setting '"
                        + section
                        + setting.key()
                        + "' is required: "
                        + setting.description()));
  }

  /**
   * The given value; never the default.
   *
   * @throws ConfigException if the value is bad
   */
  public <T> Optional<T> find(Setting<T> setting) {
    return valueOf(setting).map(value -> parse(setting, value));
  }

  /** Where the value that counts was written; empty if none is given. */
  public Optional<String> origin(Setting<?> setting) {
    return valueOf(setting).map(SettingValue::origin);
  }

  /**
   * Checks that every value belongs to one of the settings and suits it.
   *
   * @throws ConfigException with a line for each value that does not, up to 50; an unknown key
   *     comes with the nearest known one, and is cut off where it could be a secret
   */
  public void validate(Collection<? extends Setting<?>> declared) {
    List<String> problems = new ArrayList<>();
    for (SettingValue value : values) {
      if (problems.size() == PROBLEMS_SHOWN) {
        problems.add("the remaining settings were not checked");
        break;
      }
      Optional<? extends Setting<?>> setting =
          declared.stream().filter(known -> value.isFor(known.key())).findFirst();
      if (setting.isEmpty()) {
        problems.add(UnknownKey.describe(value, declared));
      } else if (value.readAs(setting.get()).isEmpty()) {
        problems.add(badValue(setting.get(), value));
      }
    }
    if (!problems.isEmpty()) {
      throw new ConfigException(String.join("\n", problems));
    }
  }

  /**
   * Checks the names that were written in place of the {@code *} in these settings' keys.
   *
   * @param kind what the names stand for, such as "node group"
   * @throws ConfigException for the first that is not one of {@code names}
   */
  public void validateNames(
      Collection<? extends Setting<?>> declared, String kind, Collection<String> names) {
    for (SettingValue value : values) {
      for (Setting<?> setting : declared) {
        String written = value.wildcardName(setting.key()).orElse(null);
        if (written != null
            && names.stream().map(value::spell).noneMatch(value.spell(written)::equals)) {
          throw new ConfigException(
              value.origin()
                  + ": there is no "
                  + kind
                  + " '"
                  + written
                  + "'"
                  + Spelling.suggestion(written, names));
        }
      }
    }
  }

  private Optional<SettingValue> valueOf(Setting<?> setting) {
    return values.reverse().stream().filter(value -> value.isFor(setting.key())).findFirst();
  }

  private static <T> T parse(Setting<T> setting, SettingValue value) {
    return value.readAs(setting).orElseThrow(() -> new ConfigException(badValue(setting, value)));
  }

  /** The value is not quoted: a token may have been pasted under the wrong key. */
  private static String badValue(Setting<?> setting, SettingValue value) {
    return value.origin()
        + ": setting '"
        + value.section()
        + value.key()
        + "' must be "
        + setting.expected()
        + (NumberText.isAmbiguous(value.text().strip())
            ? "; leave thousands unmarked, and use a point for decimals"
            : "");
  }

  private static void flatten(String prefix, Map<?, ?> map, Builder into) {
    map.forEach(
        (name, value) -> {
          String key = prefix + name;
          if (value instanceof Map<?, ?> nested) {
            flatten(key + ".", nested, into);
          } else if (value instanceof Collection<?> items) {
            into.putList(key, items.stream().map(String::valueOf).toList(), "settings map");
          } else if (value == null) {
            throw new ConfigException(
                "settings map: setting '" + Spelling.quotable(key) + "' has no value");
          } else {
            into.put(key, value.toString(), "settings map");
          }
        });
  }

  @Override
  public String toString() {
    return "Settings" + values;
  }

  /** Builds {@link Settings}. Not thread-safe. */
  public static final class Builder {
    private final Map<String, SettingValue> values = new LinkedHashMap<>();

    private Builder() {}

    /**
     * Adds a value.
     *
     * @param origin where it was written, such as {@code nodekeel.yaml:3:5}
     * @throws ConfigException if the key already has one
     */
    public Builder put(String key, String text, String origin) {
      return add(new SettingValue(key, text, "", origin, false, false));
    }

    /**
     * As {@link #put}, with the items joined by commas. Such a comma is never taken for a decimal
     * mark.
     */
    public Builder putList(String key, List<String> items, String origin) {
      return add(new SettingValue(key, String.join(",", items), "", origin, false, true));
    }

    private Builder add(SettingValue value) {
      SettingValue earlier = values.putIfAbsent(Ascii.toLowerCase(value.key()), value);
      if (earlier != null) {
        throw new ConfigException(
            value.origin() + ": setting '" + value + "' is already given at " + earlier.origin());
      }
      return this;
    }

    /** The values so far. The builder may go on being used. */
    public Settings build() {
      return new Settings(ImmutableList.copyOf(values.values()), "");
    }
  }
}
