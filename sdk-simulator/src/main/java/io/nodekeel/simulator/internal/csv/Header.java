package io.nodekeel.simulator.internal.csv;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table's row of column names, which may come after a title.
 *
 * @param line counted from 1
 * @param offset where in the text it starts
 */
record Header(int line, int offset, char delimiter, List<String> names) {
  private static final int LINES_SEARCHED = 50;
  private static final Pattern LINE = Pattern.compile("([^\\r\\n]*)(\\r\\n|\\r|\\n|$)");

  /** The early line, split in whichever way, that names the most of the known columns. */
  static Header find(String text, Set<String> known) {
    Header best = new Header(1, 0, ',', List.of());
    Matcher lines = LINE.matcher(text);
    for (int line = 1; line <= LINES_SEARCHED && lines.find(); line++) {
      for (char delimiter : new char[] {',', ';', '\t'}) {
        List<String> names =
            Splitter.on(delimiter)
                .splitToStream(
                    Cells.BLANK.or(CharMatcher.is(delimiter)).trimTrailingFrom(lines.group(1)))
                .map(Header::normalize)
                .toList();
        Header candidate = new Header(line, lines.start(), delimiter, names);
        if (candidate.matches(known) > best.matches(known)) {
          best = candidate;
        }
      }
    }
    return best;
  }

  /** {@code "CPU milli"} and {@code cpu-milli} both mean {@code cpu_milli}. */
  static String normalize(String name) {
    CharMatcher padding = Cells.BLANK.or(CharMatcher.is('"'));
    return Cells.BLANK
        .or(CharMatcher.anyOf("-_"))
        .collapseFrom(Ascii.toLowerCase(padding.trimFrom(name)), '_');
  }

  private long matches(Set<String> known) {
    return names.stream().distinct().filter(known::contains).count();
  }
}
