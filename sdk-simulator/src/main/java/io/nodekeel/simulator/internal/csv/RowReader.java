package io.nodekeel.simulator.internal.csv;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Splits text into rows of trimmed cells, in bounded memory. */
final class RowReader {
  static final int MAX_ROW_LENGTH = 1 << 20;

  /** More than the parser reads beyond the row that it is at. */
  private static final int READ_AHEAD = 1 << 15;

  private final CSVParser parser;
  private final Iterator<CSVRecord> records;
  private int readForRow;

  RowReader(String text, int offset, char delimiter) {
    CSVFormat format =
        CSVFormat.DEFAULT
            .builder()
            .setDelimiter(delimiter)
            .setIgnoreEmptyLines(false)
            .setIgnoreSurroundingSpaces(true)
            .get();
    StringReader metered =
        new StringReader(text) {
          @Override
          public int read(char[] buffer, int start, int length) throws IOException {
            if (readForRow > MAX_ROW_LENGTH + READ_AHEAD) {
              throw new IllegalArgumentException(
                  "the row is longer than 1 MiB; is a quoted value not closed?");
            }
            int count = super.read(buffer, start, length);
            readForRow += count;
            return count;
          }
        };
    try {
      metered.skip(offset);
      parser = CSVParser.parse(metered, format);
    } catch (IOException e) {
      throw new UncheckedIOException("a string cannot fail to be read", e);
    }
    records = parser.iterator();
  }

  /** How many lines the rows so far have taken. */
  long linesRead() {
    return parser.getCurrentLineNumber();
  }

  /**
   * The next row; empty at the end.
   *
   * @throws IllegalArgumentException with the cause, if the row cannot be split
   */
  Optional<List<String>> next() {
    readForRow = 0;
    try {
      return records.hasNext()
          ? Optional.of(records.next().stream().map(Cells.BLANK::trimFrom).toList())
          : Optional.empty();
    } catch (UncheckedIOException e) {
      throw new IllegalArgumentException(
          "a quoted value in this row is not closed, or has text after its closing quote", e);
    }
  }
}
