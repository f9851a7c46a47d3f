package io.nodekeel.simulator.internal.csv;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table's row of column names, which may come after a title.
 *
 * @param line counted from 1
 * @param offset where in the text it starts
 * @param names up to the last that is not empty
 * @param width how many cells it has
 */
record Header(int line, int offset, char delimiter, List<String> names, int width) {
  static final int LINES_SEARCHED = 50;

  private static final Pattern LINE = Pattern.compile("[^\\r\\n]*+(\\r\\n|\\r|\\n|\\z)");

  /** Also strips quotes, which the parser keeps as text if an invisible character precedes them. */
  private static final CharMatcher PADDING = Cells.BLANK.or(CharMatcher.is('"'));

  private static final CharMatcher WORD_BREAK = Cells.BLANK.or(CharMatcher.anyOf("-_"));

  /**
   * Finds the header: of the first rows and all delimiters, the one with the most known columns.
   */
  static Header find(String text, Set<String> known) {
    Header best = new Header(1, 0, ',', List.of(), 0);
    Matcher lines = LINE.matcher(text);
    for (int line = 1;
        line <= LINES_SEARCHED && lines.find() && lines.start() < RowReader.MAX_ROW_LENGTH;
        line++) {
      for (char delimiter : new char[] {',', ';', '\t'}) {
        Header candidate = at(text, line, lines.start(), delimiter);
        if (candidate.matches(known) > best.matches(known)) {
          best = candidate;
        }
      }
    }
    return best;
  }

  /** The cells of another line; none if it cannot be split as this one is. */
  List<String> split(String otherLine) {
    return cellsAt(otherLine, 0, delimiter);
  }

  private static List<String> cellsAt(String text, int offset, char delimiter) {
    try {
      return new RowReader(text, offset, delimiter).next().orElse(List.of());
    } catch (IllegalArgumentException notSplitThisWay) {
      return List.of();
    }
  }

  private static Header at(String text, int line, int offset, char delimiter) {
    List<String> cells = cellsAt(text, offset, delimiter);
    int named = cells.size();
    while (named > 0 && cells.get(named - 1).isEmpty()) {
      named--;
    }
    List<String> names = cells.stream().limit(named).map(Header::normalize).toList();
    return new Header(line, offset, delimiter, names, cells.size());
  }

  /** {@code "CPU milli"} and {@code cpu-milli} both mean {@code cpu_milli}. */
  private static String normalize(String name) {
    return WORD_BREAK.collapseFrom(Ascii.toLowerCase(PADDING.trimFrom(name)), '_');
  }

  private long matches(Set<String> known) {
    return names.stream().filter(known::contains).distinct().count();
  }
}
