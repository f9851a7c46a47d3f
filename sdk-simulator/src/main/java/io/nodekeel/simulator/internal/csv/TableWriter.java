package io.nodekeel.simulator.internal.csv;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.QuoteMode;

/**
 * Writes CSV in which text stays text, for {@link Table} and for a spreadsheet. Not thread-safe.
 */
public final class TableWriter {
  private static final CSVFormat USUAL = CSVFormat.RFC4180;
  private static final CSVFormat QUOTED = USUAL.builder().setQuoteMode(QuoteMode.ALL).get();

  /** A spreadsheet may split on these as well. */
  private static final CharMatcher OTHER_DELIMITERS = CharMatcher.anyOf(";\t");

  private final Appendable out;

  /** Writes the header at once. */
  public TableWriter(Appendable out, List<String> header) throws IOException {
    this.out = out;
    row(header.toArray());
  }

  /** Writes a number without an exponent, a duration as seconds, and all else as text. */
  public void row(Object... cells) throws IOException {
    for (int i = 0; i < cells.length; i++) {
      String cell = format(cells[i]);
      (OTHER_DELIMITERS.matchesAnyOf(cell) ? QUOTED : USUAL).print(cell, out, i == 0);
    }
    out.append('\n');
  }

  private static String format(Object cell) {
    if (cell instanceof Duration time) {
      return format(BigDecimal.valueOf(time.toMillis(), 3));
    } else if (cell instanceof Number) {
      return new BigDecimal(cell.toString()).stripTrailingZeros().toPlainString();
    }
    return FormulaEscaping.guard(cell.toString());
  }
}
