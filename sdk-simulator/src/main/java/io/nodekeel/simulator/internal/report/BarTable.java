package io.nodekeel.simulator.internal.report;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;

/** A table with a column for each replay, in which each number stands on a bar. */
final class BarTable {
  /**
   * One figure of each replay.
   *
   * @param scale the value at which a bar is full
   */
  private record Row(
      String label, List<Double> values, DoubleFunction<String> format, double scale) {}

  private final String heading;
  private final List<NamedReplay> replays;
  private final List<Row> rows = new ArrayList<>();

  BarTable(String heading, List<NamedReplay> replays) {
    this.heading = heading;
    this.replays = replays;
  }

  BarTable row(String label, ToDoubleFunction<NamedReplay> figure, DoubleFunction<String> format) {
    List<Double> values = replays.stream().map(figure::applyAsDouble).toList();
    rows.add(new Row(label, values, format, Collections.max(values)));
    return this;
  }

  /** A share from 0 to 1, whose bar is full at 1. */
  BarTable shareRow(String label, ToDoubleFunction<NamedReplay> share) {
    rows.add(
        new Row(label, replays.stream().map(share::applyAsDouble).toList(), Numbers::percent, 1));
    return this;
  }

  /** For rows in one unit, whose bars can then be compared down the table too. */
  BarTable onOneScale() {
    double scale = rows.stream().mapToDouble(Row::scale).max().orElse(0);
    rows.replaceAll(row -> new Row(row.label, row.values, row.format, scale));
    return this;
  }

  void draw(Html html, String id) {
    html.element(
        "table",
        () -> {
          html.element("thead", () -> html.element("tr", () -> drawHeadings(html)));
          html.element(
              "tbody", () -> rows.forEach(row -> html.element("tr", () -> draw(html, row))));
        },
        "id",
        id);
  }

  private void drawHeadings(Html html) {
    html.element("th", heading, "scope", "col");
    for (NamedReplay replay : replays) {
      html.element("th", () -> Page.key(html, replay.colour(), replay.name()), "scope", "col");
    }
  }

  private void draw(Html html, Row row) {
    html.element("th", row.label, "scope", "row");
    for (NamedReplay replay : replays) {
      double value = row.values.get(replay.position());
      String width = "width:" + Numbers.position(value, row.scale);
      String style = (value > 0 ? "bar " : "") + replay.colour();
      html.element(
          "td",
          () ->
              html.text(row.format.apply(value))
                  .element("div", "", "class", style, "style", width));
    }
  }
}
