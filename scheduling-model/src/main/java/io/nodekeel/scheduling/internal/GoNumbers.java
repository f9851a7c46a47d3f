package io.nodekeel.scheduling.internal;

import java.math.BigDecimal;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.regex.Pattern;

/**
 * Parses numbers as Go's {@code strconv} does. Java's parsers also take spaces, a suffix such as
 * {@code f}, and digits of other scripts.
 */
public final class GoNumbers {
  private static final Pattern INTEGER = Pattern.compile("[+-]?\\d++");
  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?(\\d++\\.?+\\d*+|\\.\\d++)([eE][+-]?\\d++)?");
  private static final Pattern HEXADECIMAL =
      Pattern.compile("(?i)[+-]?0x(\\p{XDigit}++\\.?+\\p{XDigit}*+|\\.\\p{XDigit}++)p[+-]?\\d++");

  /** Go lets an underscore stand between two digits of a float, or after its {@code 0x}. */
  private static final Pattern DECIMAL_SPACER = Pattern.compile("(?<=\\d)_(?=\\d)");

  private static final Pattern HEXADECIMAL_SPACER =
      Pattern.compile("(?i)(?<=[\\p{XDigit}x])_(?=\\p{XDigit})");

  private GoNumbers() {}

  public static OptionalLong tryParseLong(String text) {
    try {
      return INTEGER.matcher(text).matches()
          ? OptionalLong.of(Long.parseLong(text))
          : OptionalLong.empty();
    } catch (NumberFormatException outOfRange) {
      return OptionalLong.empty();
    }
  }

  /** Unlike Go it refuses {@code NaN} and {@code Inf}, which are no amount of anything. */
  public static OptionalDouble tryParseDouble(String text) {
    boolean hexadecimal = text.contains("x") || text.contains("X");
    String plain = (hexadecimal ? HEXADECIMAL_SPACER : DECIMAL_SPACER).matcher(text).replaceAll("");
    if (!(hexadecimal ? HEXADECIMAL : DECIMAL).matcher(plain).matches()) {
      return OptionalDouble.empty();
    }
    double value = Double.parseDouble(plain);
    return Double.isFinite(value) ? OptionalDouble.of(value) : OptionalDouble.empty();
  }

  /** The shortest spelling without an exponent: {@code 1}, not {@code 1.0}. */
  public static String format(double value) {
    return Double.isFinite(value) ? format(BigDecimal.valueOf(value)) : Double.toString(value);
  }

  public static String format(BigDecimal value) {
    return value.stripTrailingZeros().toPlainString();
  }
}
