package io.nodekeel.simulator.internal.csv;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Recognizes the row of sums under a spreadsheet's table, so that it is not read as data. */
final class TotalsRow {
  private static final Pattern LABEL = Pattern.compile("(?i)(grand |sub)?(totals?|sum):?");

  private final Set<String> numeric;
  private final Map<String, BigDecimal> sums = new HashMap<>();
  private int rows;

  TotalsRow(Set<String> numeric) {
    this.numeric = numeric;
  }

  static boolean isLabel(String cell) {
    return LABEL.matcher(cell).matches();
  }

  void add(TableRow row) {
    rows++;
    for (String column : numeric) {
      row.numberIfAny(column).ifPresent(number -> sums.merge(column, number, BigDecimal::add));
    }
  }

  /** Whether the row has numbers, and each is the sum of its column so far. */
  boolean areIn(TableRow row) {
    return rows > 1
        && numeric.stream().anyMatch(row::has)
        && numeric.stream().filter(row::has).allMatch(column -> isSum(row, column));
  }

  private boolean isSum(TableRow row, String column) {
    BigDecimal sum = sums.getOrDefault(column, BigDecimal.ZERO);
    return row.numberIfAny(column).filter(number -> number.compareTo(sum) == 0).isPresent();
  }
}
