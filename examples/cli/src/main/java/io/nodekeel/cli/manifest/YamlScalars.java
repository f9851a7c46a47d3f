package io.nodekeel.cli.manifest;

import java.math.BigInteger;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gives an unquoted scalar the type that kubectl gives it. That is YAML 1.1, in which {@code yes}
 * is a boolean and {@code 010} is 8; the parser's own rules are those of YAML 1.2.
 */
final class YamlScalars {
  private static final Pattern NULL = Pattern.compile("|~|null|Null|NULL");
  private static final Pattern TRUE = Pattern.compile("y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON");
  private static final Pattern FALSE =
      Pattern.compile("n|N|no|No|NO|false|False|FALSE|off|Off|OFF");
  private static final Pattern NOT_FINITE =
      Pattern.compile("[-+]?\\.(inf|Inf|INF)|\\.(nan|NaN|NAN)");
  private static final Pattern INTEGER =
      Pattern.compile(
          "(?i)([-+]?)(?:0x(\\p{XDigit}{1,16})|0b([01]{1,64})|0o?([0-7]{1,22})|(\\d{1,20}))");
  private static final Pattern DECIMAL =
      Pattern.compile("[-+]?(\\.\\d++|\\d++(\\.\\d*+)?)([eE][-+]?\\d++)?");

  /** After a leading digit or sign, an underscore may stand anywhere; otherwise only here. */
  private static final Pattern BETWEEN_DIGITS = Pattern.compile("(?<=\\d)_(?=\\d)");

  /** The radix of each group of digits in {@link #INTEGER}. */
  private static final Map<Integer, Integer> RADIX_BY_GROUP = Map.of(2, 16, 3, 2, 4, 8, 5, 10);

  private YamlScalars() {}

  static @Nullable Object resolve(String text) {
    if (NULL.matcher(text).matches()) {
      return null;
    }
    if (TRUE.matcher(text).matches() || FALSE.matcher(text).matches()) {
      return TRUE.matcher(text).matches();
    }
    if (NOT_FINITE.matcher(text).matches()) {
      return Double.NaN;
    }
    String digits =
        text.startsWith("_") || text.startsWith(".")
            ? BETWEEN_DIGITS.matcher(text).replaceAll("")
            : text.replace("_", "");
    Matcher integer = INTEGER.matcher(digits);
    if (integer.matches()) {
      for (Map.Entry<Integer, Integer> radix : RADIX_BY_GROUP.entrySet()) {
        if (integer.group(radix.getKey()) != null) {
          return new BigInteger(integer.group(1) + integer.group(radix.getKey()), radix.getValue());
        }
      }
    }
    // A number beyond the range of a double, such as the hash 12e4567, stays a string.
    if (DECIMAL.matcher(digits).matches() && Double.isFinite(Double.parseDouble(digits))) {
      return Double.valueOf(digits);
    }
    return text;
  }
}
