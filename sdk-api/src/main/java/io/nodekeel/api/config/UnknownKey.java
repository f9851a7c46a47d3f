package io.nodekeel.api.config;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;

/** The message for a key that is not declared. Such a key may be a secret that was misplaced. */
final class UnknownKey {
  private static final int NAMES_TRIED = 16;
  private static final Pattern NAME = Pattern.compile("[\\w./-]{1,128}");
  private static final Pattern SHORT_NAME = Pattern.compile("[a-z0-9-]{1,40}");
  private static final Pattern RUN_TOGETHER = Pattern.compile("[:=]");

  private UnknownKey() {}

  static String describe(SettingValue value, Collection<? extends Setting<?>> declared) {
    List<String> keys =
        declared.stream()
            .flatMap(setting -> fillWildcard(setting.key(), value).stream())
            .map(key -> value.section() + key)
            .toList();
    String typed = value.section() + value.key();
    if (value.fromEnvironment()) {
      String variable = variable(value, typed);
      List<String> variables = keys.stream().map(key -> variable(value, key)).toList();
      return "environment variable "
          + Spelling.quotable(variable, variables)
          + ": unknown setting"
          + Spelling.suggestion(variable, variables);
    }
    String shown = Spelling.quotable(typed, keys);
    // The text that follows a colon or an equals sign would only mislead the suggestion.
    String meant = RUN_TOGETHER.split(typed, 2)[0];
    return value.origin()
        + ": unknown setting '"
        + shown
        + "'"
        + (shown.equals(typed) ? "" : " (not shown in full, since it could hold a secret)")
        + (meant.equals(typed) ? "" : "; put ': ' between a key and its value")
        + Spelling.suggestion(meant, keys);
  }

  private static String variable(SettingValue value, String key) {
    return Settings.ENVIRONMENT_PREFIX + Ascii.toUpperCase(value.spell(key));
  }

  /**
   * The declared key with each name that the user may have meant in place of its star. The result
   * is shown, so a name is taken only from where one belongs.
   */
  private static List<String> fillWildcard(String declaredKey, SettingValue value) {
    int star = declaredKey.indexOf('*');
    if (star < 0) {
      return List.of(declaredKey);
    }
    String typed = value.key();
    char separator = value.fromEnvironment() ? '_' : '.';
    String before = value.spell(declaredKey.substring(0, star));
    String after = value.spell(declaredKey.substring(star + 1));
    int start = 0;
    for (int words = CharMatcher.is(separator).countIn(before); words > 0; words--) {
      start = typed.indexOf(separator, start) + 1;
    }
    List<String> filled = new ArrayList<>();
    if (!isNear(typed.substring(0, start), before)) {
      return filled;
    }
    int end = typed.indexOf(separator, start + 1);
    for (int tried = 0; end >= 0 && tried < NAMES_TRIED; tried++) {
      String name = typed.substring(start, end);
      if (isNear(typed.substring(end), after)
          ? NAME.matcher(name).matches()
          : tried == 0 && SHORT_NAME.matcher(name).matches()) {
        filled.add(declaredKey.replace("*", name));
      }
      end = typed.indexOf(separator, end + 1);
    }
    return filled;
  }

  private static boolean isNear(String typed, String declared) {
    return Spelling.nearMiss(typed, List.of(declared)).isPresent();
  }
}
