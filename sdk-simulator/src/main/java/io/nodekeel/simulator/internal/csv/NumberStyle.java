package io.nodekeel.simulator.internal.csv;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How one file writes numbers. {@code 1,234} is read only when the file shows elsewhere whether its
 * comma marks decimals or thousands.
 */
final class NumberStyle {
  private static final Pattern PLAIN =
      Pattern.compile("[+-]?(\\d{1,30}([.,]\\d{0,30})?|[.,]\\d{1,30})([eE][+-]?\\d{1,3})?");
  private static final Pattern AMBIGUOUS = Pattern.compile("[+-]?[1-9]\\d{0,2}[.,]\\d{3}");
  private static final Pattern GROUPED =
      Pattern.compile(
          "[+-]?[1-9]\\d{0,2}([., '\u2019\u00A0\u202F])\\d{3}(\\1\\d{3}){0,8}((?!\\1)[.,]\\d{1,30})?");

  /** What spreadsheets write in some languages. */
  private static final char MINUS_SIGN = '\u2212';

  private final char delimiter;
  private boolean decimalPoint;
  private boolean decimalComma;

  NumberStyle(char delimiter) {
    this.delimiter = delimiter;
  }

  static boolean isNumber(String cell) {
    return PLAIN.matcher(cell).matches();
  }

  /** Notes what a cell of a numeric column shows about the decimal mark. */
  void learnFrom(String cell) {
    if ((cell.indexOf('.') < 0 && cell.indexOf(',') < 0) || AMBIGUOUS.matcher(cell).matches()) {
      return;
    }
    Matcher grouped = GROUPED.matcher(cell);
    if (grouped.matches()) {
      String decimals = Strings.nullToEmpty(grouped.group(3));
      decimalPoint |= grouped.group(1).equals(",") || decimals.startsWith(".");
      decimalComma |= grouped.group(1).equals(".") || decimals.startsWith(",");
    } else if (PLAIN.matcher(cell).matches()) {
      decimalPoint |= cell.contains(".");
      decimalComma |= cell.contains(",");
    }
  }

  /**
   * Reads a number, or throws {@link IllegalArgumentException} with the cause.
   *
   * @param whole whether the column holds whole numbers, in which three decimals are unlikely
   */
  BigDecimal parse(String typed, boolean whole) {
    String cell = typed.replace(MINUS_SIGN, '-');
    if (AMBIGUOUS.matcher(cell).matches()) {
      boolean thousands = marksThousands(cell, whole);
      return new BigDecimal(CharMatcher.anyOf(".,").replaceFrom(cell, thousands ? "" : "."));
    }
    if (PLAIN.matcher(cell).matches()) {
      return new BigDecimal(cell.replace(',', '.'));
    }
    Matcher grouped = GROUPED.matcher(cell);
    checkArgument(
        grouped.matches(), "expected a number of ordinary size, without a unit or currency sign");
    return new BigDecimal(cell.replace(grouped.group(1), "").replace(',', '.'));
  }

  private boolean marksThousands(String cell, boolean whole) {
    boolean comma = cell.contains(",");
    boolean sameIsDecimal = comma ? decimalComma : decimalPoint;
    boolean otherIsDecimal = comma ? decimalPoint : decimalComma;
    if (otherIsDecimal && !sameIsDecimal) {
      return true;
    }
    boolean usualDecimalMark = sameIsDecimal || (!comma && delimiter != ';');
    checkArgument(
        !whole && !otherIsDecimal && usualDecimalMark,
        "the %s could mark thousands or decimals; leave thousands unmarked and use a point for decimals",
        comma ? "comma" : "point");
    return false;
  }
}
