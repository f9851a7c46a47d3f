package io.nodekeel.api.config;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The declaration of one configuration key. Immutable, and thread-safe if its parser is.
 *
 * <p>A parser gets the value without surrounding white space. If it refuses a number with a decimal
 * comma, or a whole number with a point, it is asked again with {@code 0.75} for {@code 0,75} and
 * {@code 12} for {@code 12.0}; but never for one such as {@code 1,500}, which has two meanings.
 *
 * @param <T> the type of its value
 */
public final class Setting<T> {
  private final String key;
  private final String expected;
  private final Function<String, T> parser;
  private final String description;
  private final @Nullable String defaultText;
  private final boolean secret;

  private Setting(
      String key,
      String expected,
      Function<String, T> parser,
      String description,
      @Nullable String defaultText,
      boolean secret) {
    checkArgument(!key.isBlank(), "a setting needs a key");
    this.key = key;
    this.expected = requireNonNull(expected);
    this.parser = requireNonNull(parser);
    this.description = requireNonNull(description);
    this.defaultText = defaultText;
    this.secret = secret;
  }

  /**
   * A setting of any type.
   *
   * @param key words joined by hyphens, in sections joined by dots; one {@code *} stands for any
   *     name
   * @param expected completes "the value must be …"
   * @param parser throws an unchecked exception for a bad value
   */
  public static <T> Setting<T> of(
      String key, String description, String expected, Function<String, T> parser) {
    return new Setting<>(key, expected, parser, description, null, false);
  }

  /** Any text. */
  public static Setting<String> text(String key, String description) {
    return of(key, description, "text", Function.identity());
  }

  /** Text that is never shown. */
  public static Setting<String> secret(String key, String description) {
    return new Setting<>(key, "text", Function.identity(), description, null, true);
  }

  /** {@code true} or {@code false}, in any letter case. */
  public static Setting<Boolean> flag(String key, String description) {
    return of(key, description, "true or false", Setting::parseFlag);
  }

  /** A whole number of at least {@code min}. */
  public static Setting<Integer> integer(String key, String description, int min) {
    String expected = "a whole number" + (min == Integer.MIN_VALUE ? "" : " of at least " + min);
    return of(
        key,
        description,
        expected,
        text -> {
          int value = Integer.parseInt(text);
          checkArgument(value >= min);
          return value;
        });
  }

  /** A length of time, such as {@code 90s} or {@code 1h30m}, from {@code min} up to ten years. */
  public static Setting<Duration> duration(String key, String description, Duration min) {
    String expected =
        "a duration such as 90s, 10m or 1h30m"
            + (min.isZero() ? "" : ", of at least " + min.toMillis() + "ms");
    return of(
        key,
        description,
        expected,
        text -> {
          Duration value = DurationText.parse(text);
          checkArgument(value.compareTo(min) >= 0);
          return value;
        });
  }

  /**
   * A copy with a default, written as a user would write it.
   *
   * @throws IllegalArgumentException if the parser refuses it
   * @throws IllegalStateException if this is a secret
   */
  public Setting<T> withDefault(String text) {
    checkState(!secret, "secret setting %s cannot have a default", key);
    checkArgument(parse(text).isPresent(), "the default of %s must be %s", key, expected);
    return new Setting<>(key, expected, parser, description, text, false);
  }

  /** The same setting under {@code prefix}, which usually ends with a dot. */
  public Setting<T> under(String prefix) {
    return new Setting<>(prefix + key, expected, parser, description, defaultText, secret);
  }

  /** As declared, with any prefix of {@link #under}. */
  public String key() {
    return key;
  }

  /** A sentence for the user. */
  public String description() {
    return description;
  }

  /** The default as a user would write it; empty if there is none. */
  public Optional<String> defaultText() {
    return Optional.ofNullable(defaultText);
  }

  /** Whether whoever shows settings must hide its value. */
  public boolean isSecret() {
    return secret;
  }

  String expected() {
    return expected;
  }

  /** Drops the parser's exception, whose message may quote the value. */
  Optional<T> parse(String text) {
    try {
      return Optional.of(parser.apply(text.strip()));
    } catch (RuntimeException badValue) {
      return Optional.empty();
    }
  }

  private static boolean parseFlag(String text) {
    checkArgument(Ascii.equalsIgnoreCase(text, "true") || Ascii.equalsIgnoreCase(text, "false"));
    return Boolean.parseBoolean(text);
  }

  @Override
  public String toString() {
    return key;
  }
}
