package io.nodekeel.api.config;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.util.Optional;

/**
 * One value as the user gave it.
 *
 * @param key the key within the current section
 * @param section the sections that were cut from the front of the key, for messages
 * @param origin where it was written
 * @param fromEnvironment whether the key is spelled with underscores for dots and hyphens alike
 * @param isList whether the text is items that were joined with commas
 */
record SettingValue(
    String key,
    String text,
    String section,
    String origin,
    boolean fromEnvironment,
    boolean isList) {
  private static final CharMatcher PUNCTUATION =
      CharMatcher.inRange('a', 'z')
          .or(CharMatcher.inRange('0', '9'))
          .or(CharMatcher.is('*'))
          .negate();

  /** Empty if the value does not suit the setting. */
  <T> Optional<T> readAs(Setting<T> setting) {
    return setting
        .parse(text)
        .or(
            () ->
                isList
                    ? Optional.empty()
                    : NumberText.respell(text.strip()).flatMap(setting::parse));
  }

  boolean isFor(String declaredKey) {
    return spell(key).equals(spell(declaredKey)) || wildcardName(declaredKey).isPresent();
  }

  /** The part of this key that the declared key's {@code *} stands for. */
  Optional<String> wildcardName(String declaredKey) {
    int star = declaredKey.indexOf('*');
    int after = declaredKey.length() - star - 1;
    if (star < 0
        || key.length() < declaredKey.length()
        || !isUnder(declaredKey.substring(0, star))
        || !spell(key).endsWith(spell(declaredKey.substring(star + 1)))) {
      return Optional.empty();
    }
    return Optional.of(key.substring(star, key.length() - after));
  }

  boolean isUnder(String prefix) {
    return spell(key).startsWith(spell(prefix));
  }

  SettingValue within(String prefix) {
    return new SettingValue(
        key.substring(prefix.length()), text, section + prefix, origin, fromEnvironment, isList);
  }

  /** A key as this value's source would write it. Keeps the length. */
  String spell(String anyKey) {
    String lower = Ascii.toLowerCase(anyKey);
    return fromEnvironment ? PUNCTUATION.replaceFrom(lower, '_') : lower;
  }

  /** Shows only the part of the key that cannot be a misplaced secret. */
  @Override
  public String toString() {
    return Spelling.quotable(section + key);
  }
}
