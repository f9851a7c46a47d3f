package io.nodekeel.api.config;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numbers as people and other programs write them, where that differs from what parsers take. */
final class NumberText {
  private static final Pattern AMBIGUOUS = Pattern.compile("[+-]?[1-9]\\d{0,2}[.,]\\d{3}\\D*+");
  private static final Pattern DECIMAL_COMMA = Pattern.compile("([+-]?\\d++),(\\d++\\p{Alpha}*+)");
  private static final Pattern WHOLE_WITH_POINT = Pattern.compile("([+-]?\\d++)\\.0++");

  private NumberText() {}

  /** Whether it has a mark that could be for thousands or for decimals, as in {@code 1,500}. */
  static boolean isAmbiguous(String text) {
    return AMBIGUOUS.matcher(text).matches();
  }

  /** {@code 0.75} for {@code 0,75}, and {@code 12} for {@code 12.0}; otherwise empty. */
  static Optional<String> respell(String text) {
    if (isAmbiguous(text)) {
      return Optional.empty();
    }
    Matcher comma = DECIMAL_COMMA.matcher(text);
    if (comma.matches()) {
      return Optional.of(comma.group(1) + "." + comma.group(2));
    }
    Matcher whole = WHOLE_WITH_POINT.matcher(text);
    return whole.matches() ? Optional.of(whole.group(1)) : Optional.empty();
  }
}
