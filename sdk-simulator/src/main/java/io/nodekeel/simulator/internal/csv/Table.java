package io.nodekeel.simulator.internal.csv;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import io.nodekeel.api.config.Spelling;
import io.nodekeel.simulator.InputException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A CSV file with a header. The delimiter may be a comma, semicolon or tab; the names may have any
 * case and order; a title and blank rows are skipped.
 */
public final class Table {
  /** If more columns than this are missing, report a wrong file instead of suggesting spellings. */
  private static final int MOST_TYPOS = 2;

  private final Path file;
  private final Columns columns;
  private final String text;
  private final Header header;
  private final Map<String, Integer> positions = new HashMap<>();
  private final NumberStyle numbers;

  /** The lines of the rows that have a cell such as "Total". */
  private final Set<Long> labelledAsTotals = new HashSet<>();

  private Table(Path file, Columns columns) {
    this.file = file;
    this.columns = columns;
    text = TextFile.read(file);
    header = Header.find(text, columns.known());
    numbers = new NumberStyle(header.delimiter());
    findColumns();
    refuseRowsAboveHeader();
  }

  /**
   * Converts each row of a file.
   *
   * @throws InputException naming the file, line, column and cause
   */
  public static <T> ImmutableList<T> read(
      Path file, Columns columns, Function<TableRow, T> convert) {
    Table table = new Table(file, columns);
    table.forEachRow(table::survey);
    table.refuseTotals();
    ImmutableList.Builder<T> converted = ImmutableList.builder();
    table.forEachRow(row -> converted.add(convert.apply(row)));
    return converted.build();
  }

  NumberStyle numbers() {
    return numbers;
  }

  /** -1 for an optional column that the file lacks. */
  int positionOf(String column) {
    return positions.getOrDefault(column, -1);
  }

  InputException problem(long line, int position, String cause) {
    return new InputException(file + ":" + line + ":" + (position + 1) + ": " + cause);
  }

  private void findColumns() {
    List<String> names = header.names();
    if (names.isEmpty()) {
      throw problem(
          1,
          0,
          (text.isBlank()
                  ? "the file is empty"
                  : "there is no header in the first " + Header.LINES_SEARCHED + " lines")
              + "; expected the columns "
              + String.join(",", columns.required()));
    }
    Set<String> absent = Sets.difference(columns.known(), Set.copyOf(names));
    List<String> missing = columns.required().stream().filter(absent::contains).toList();
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      if (columns.known().contains(name)) {
        if (positions.put(name, i) != null) {
          throw problem(header.line(), i, "there are two columns named " + name);
        }
      } else if (missing.size() <= MOST_TYPOS && Spelling.nearMiss(name, absent).isPresent()) {
        throw problem(
            header.line(),
            i,
            "unknown column '" + TableRow.shown(name) + "'" + Spelling.suggestion(name, absent));
      }
    }
    if (!missing.isEmpty()) {
      throw problem(header.line(), names.size(), "the header lacks " + String.join(", ", missing));
    }
  }

  /**
   * Refuses data rows above the header, which sorting or joining files leaves. They would otherwise
   * be skipped as a title.
   */
  private void refuseRowsAboveHeader() {
    List<String> numeric = columns.required().stream().filter(columns.numeric()::contains).toList();
    List<String> lines = text.substring(0, header.offset()).lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      TableRow row = new TableRow(this, i + 1, header.split(lines.get(i)));
      long numbers = numeric.stream().map(row::text).filter(NumberStyle::isNumber).count();
      if (numbers * 2 > numeric.size()) {
        throw problem(
            row.line(),
            0,
            "this row stands above the header on line "
                + header.line()
                + "; move it below, or delete it");
      }
    }
  }

  private void survey(TableRow row) {
    columns.numeric().forEach(column -> numbers.learnFrom(row.text(column)));
    if (row.hasCell(TotalsRow::isLabel)) {
      labelledAsTotals.add(row.line());
    }
  }

  /**
   * Refuses a row of totals. A label such as "Total" that several rows have is a real name, as of a
   * root queue.
   */
  private void refuseTotals() {
    if (labelledAsTotals.size() != 1) {
      return;
    }
    TotalsRow totals = new TotalsRow(columns.numeric());
    forEachRow(
        row -> {
          if (labelledAsTotals.contains(row.line()) && totals.areIn(row)) {
            throw problem(row.line(), 0, "this row adds up those above it; delete it");
          }
          totals.add(row);
        });
  }

  private void forEachRow(Consumer<TableRow> action) {
    RowReader rows = new RowReader(text, header.offset(), header.delimiter());
    while (true) {
      long line = header.line() + rows.linesRead();
      List<String> cells;
      try {
        cells = rows.next().orElse(null);
      } catch (IllegalArgumentException e) {
        throw problem(line, 0, String.valueOf(e.getMessage()));
      }
      if (cells == null) {
        return;
      } else if (line > header.line() && !cells.stream().allMatch(String::isEmpty)) {
        checkLongEnough(cells, line);
        checkShortEnough(cells, line);
        action.accept(new TableRow(this, line, cells));
      }
    }
  }

  /** A footnote, or a file that was cut off, must not pass for a row of empty cells. */
  private void checkLongEnough(List<String> cells, long line) {
    for (String column : columns.required()) {
      if (positionOf(column) >= cells.size()) {
        throw problem(
            line,
            positionOf(column),
            "the row ends before the column " + column + "; complete it or delete it");
      }
    }
  }

  private void checkShortEnough(List<String> cells, long line) {
    int named = header.names().size();
    for (int i = named; i < cells.size(); i++) {
      if (!cells.get(i).isEmpty() || (i == header.width() && mayHaveSpilled(cells, named - 1))) {
        throw problem(
            line,
            i,
            "the row has more values than the header has columns; quote values that contain '"
                + header.delimiter()
                + "'");
      }
    }
  }

  /**
   * Whether an unquoted decimal comma may have split a cell and shifted the rest of the row. If the
   * last column holds notes, the only signs are a number there and one empty cell too many.
   */
  private boolean mayHaveSpilled(List<String> cells, int last) {
    return header.delimiter() == ','
        && !positions.containsValue(last)
        && NumberStyle.isNumber(cells.get(last));
  }
}
