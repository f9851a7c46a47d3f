package io.nodekeel.cli.output;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Columns of text: the first aligned left, the others right. */
public final class TextTable {
  private final List<String[]> rows = new ArrayList<>();
  private final int[] widths;

  public TextTable(String... headings) {
    widths = new int[headings.length];
    if (!String.join("", headings).isEmpty()) {
      row(headings);
    }
  }

  public void row(String... texts) {
    String[] cells = Arrays.stream(texts).map(PlainText::line).toArray(String[]::new);
    rows.add(cells);
    Arrays.setAll(widths, column -> Math.max(widths[column], cells[column].length()));
  }

  public void print(PrintWriter out) {
    for (String[] cells : rows) {
      out.println(
          IntStream.range(0, widths.length)
              .mapToObj(
                  column ->
                      column == 0
                          ? Strings.padEnd(cells[0], widths[0], ' ')
                          : Strings.padStart(cells[column], widths[column], ' '))
              .collect(joining("   ")));
    }
  }
}
