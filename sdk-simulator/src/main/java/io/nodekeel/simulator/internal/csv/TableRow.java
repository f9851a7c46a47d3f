package io.nodekeel.simulator.internal.csv;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.nodekeel.simulator.InputException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One row of a {@link Table}. Every error names its file, line and column. */
public final class TableRow {
  /**
   * A vertical bar, or a comma or semicolon typed in its place. No label, taint or toleration
   * contains one.
   */
  public static final CharMatcher LIST_SEPARATOR = CharMatcher.anyOf("|,;\r\n");

  private static final int LONGEST_QUOTE = 60;
  private static final CharMatcher USUAL_SEPARATOR = LIST_SEPARATOR.and(CharMatcher.isNot(';'));

  private final Table table;
  private final long line;
  private final List<String> cells;

  TableRow(Table table, long line, List<String> cells) {
    this.table = table;
    this.line = line;
    this.cells = cells;
  }

  public long line() {
    return line;
  }

  /** Empty if the cell is, or if the row or the file lacks the column. */
  public String text(String column) {
    int position = table.positionOf(column);
    return position < 0 || position >= cells.size()
        ? ""
        : FormulaEscaping.unguard(cells.get(position));
  }

  public boolean has(String column) {
    return !text(column).isEmpty();
  }

  /** The cell as {@code parser} reads it. An {@link IllegalArgumentException} gives the cause. */
  public <T> T value(String column, Function<String, T> parser) {
    if (!has(column)) {
      throw problem(column, "a value is needed");
    }
    try {
      return parser.apply(text(column));
    } catch (IllegalArgumentException e) {
      throw problem(column, String.valueOf(e.getMessage()));
    }
  }

  /** Items joined by a {@link #LIST_SEPARATOR}; none if the cell is empty. */
  public <T> List<T> list(String column, Function<String, T> parser) {
    return has(column) ? value(column, cell -> items(cell).map(parser).toList()) : List.of();
  }

  public long whole(String column, long min, long max) {
    return value(
        column,
        cell -> {
          BigDecimal number = table.numbers().parse(cell, true);
          checkArgument(number.stripTrailingZeros().scale() <= 0, "expected a whole number");
          return within(number, min, max).longValueExact();
        });
  }

  public BigDecimal decimal(String column, long max) {
    return value(column, cell -> within(table.numbers().parse(cell, false), 0, max));
  }

  public boolean flag(String column) {
    return value(
        column,
        cell ->
            truthOf(cell)
                .orElseThrow(() -> new IllegalArgumentException("expected true or false")));
  }

  /** Empty if the cell is no way to write true or false. */
  public static Optional<Boolean> truthOf(String cell) {
    return switch (Ascii.toLowerCase(cell)) {
      case "true", "yes", "y", "1" -> Optional.of(true);
      case "false", "no", "n", "0" -> Optional.of(false);
      default -> Optional.empty();
    };
  }

  public InputException problem(String column, String cause) {
    String shown = shown(text(column));
    return table.problem(
        line,
        table.positionOf(column),
        column
            + (shown.isEmpty() ? "" : " '" + shown + "'")
            + ": "
            + CharMatcher.javaIsoControl().replaceFrom(cause, ' '));
  }

  boolean hasCell(Predicate<String> test) {
    return cells.stream().anyMatch(test);
  }

  /** Empty unless the cell can be read as a number. */
  Optional<BigDecimal> numberIfAny(String column) {
    try {
      return Optional.of(table.numbers().parse(text(column), false));
    } catch (IllegalArgumentException reportedOnConversion) {
      return Optional.empty();
    }
  }

  /** Text from the file, made fit for one line of a message. */
  static String shown(String text) {
    return CharMatcher.javaIsoControl()
        .replaceFrom(Ascii.truncate(text, LONGEST_QUOTE, "..."), ' ');
  }

  /** Splits a list. A semicolon separates items only in a cell that has no other separator. */
  private static Stream<String> items(String cell) {
    return Splitter.on(USUAL_SEPARATOR.matchesAnyOf(cell) ? USUAL_SEPARATOR : LIST_SEPARATOR)
        .trimResults(Cells.BLANK)
        .omitEmptyStrings()
        .splitToStream(cell);
  }

  private static BigDecimal within(BigDecimal number, long min, long max) {
    checkArgument(number.compareTo(BigDecimal.valueOf(min)) >= 0, "must be at least %s", min);
    checkArgument(number.compareTo(BigDecimal.valueOf(max)) <= 0, "must be at most %s", max);
    return number;
  }
}
