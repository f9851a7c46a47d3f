package io.nodekeel.simulator.internal.csv;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import io.nodekeel.api.config.Spelling;
import io.nodekeel.simulator.InputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/**
 * A CSV file with a header. The delimiter may be a comma, semicolon or tab; the names may have any
 * case and order; a title and blank rows are skipped.
 */
public final class Table {
  /** With more columns missing, it is the wrong file rather than a misspelt one. */
  private static final int MOST_SLIPS = 2;

  private final Path file;
  private final String text;
  private final Header header;
  private final Map<String, Integer> positions = new HashMap<>();
  private final NumberStyle numbers;

  private Table(Path file, Columns columns) {
    this.file = file;
    text = TextFile.read(file);
    header = Header.find(text, columns.known());
    numbers = new NumberStyle(header.delimiter());
    findColumns(columns);
  }

  /**
   * Converts each row of a file.
   *
   * @throws InputException naming the file, line, column and cause
   */
  public static <T> ImmutableList<T> read(
      Path file, Columns columns, Function<TableRow, T> convert) {
    Table table = new Table(file, columns);
    table.forEachRow(
        row -> columns.numeric().forEach(column -> table.numbers.learnFrom(row.text(column))));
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

  private void findColumns(Columns columns) {
    List<String> names = header.names();
    if (names.isEmpty()) {
      throw problem(
          1,
          0,
          (text.isBlank() ? "the file is empty" : "there is no header")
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
      } else if (missing.size() <= MOST_SLIPS && Spelling.nearMiss(name, absent).isPresent()) {
        throw problem(
            header.line(), i, "unknown column '" + name + "'" + Spelling.suggestion(name, absent));
      }
    }
    if (!missing.isEmpty()) {
      throw problem(header.line(), names.size(), "the header lacks " + String.join(", ", missing));
    }
  }

  private void forEachRow(Consumer<TableRow> action) {
    CSVFormat format =
        CSVFormat.DEFAULT
            .builder()
            .setDelimiter(header.delimiter())
            .setIgnoreEmptyLines(false)
            .setIgnoreSurroundingSpaces(true)
            .get();
    long line = header.line();
    try (CSVParser parser = CSVParser.parse(text.substring(header.offset()), format)) {
      for (CSVRecord record : parser) {
        List<String> cells = record.stream().map(Cells.BLANK::trimFrom).toList();
        if (record.getRecordNumber() > 1 && !cells.stream().allMatch(String::isEmpty)) {
          checkWidth(cells, line);
          action.accept(new TableRow(this, line, cells));
        }
        line = header.line() + parser.getCurrentLineNumber();
      }
    } catch (IOException | UncheckedIOException e) {
      throw problem(
          line, 0, "a quoted value in this row is not closed, or has text after its closing quote");
    }
  }

  private void checkWidth(List<String> cells, long line) {
    for (int i = header.names().size(); i < cells.size(); i++) {
      if (!cells.get(i).isEmpty()) {
        throw problem(
            line,
            i,
            "the row has more values than the header has columns; quote values that contain '"
                + header.delimiter()
                + "'");
      }
    }
  }
}
