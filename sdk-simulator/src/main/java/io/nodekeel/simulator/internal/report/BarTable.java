package io.nodekeel.simulator.internal.report;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** A table with a column for each replay, in which each number stands on a bar. */
final class BarTable {
  /**
   * One figure of each replay.
   *
   * @param scale the value at which a bar is full
   */
  private record Row(
      String label, List<Double> values, DoubleFunction<String> format, double scale) {}

  private static final int MOST_NAMES = 12;

  /** With more, names would break within half of the page. */
  private static final int NARROW_COLUMNS = 3;

  private final String heading;
  private final List<NamedReplay> replays;
  private final List<Legend> columns;
  private final List<Row> rows = new ArrayList<>();

  BarTable(String heading, List<NamedReplay> replays) {
    this(heading, List.of(), replays);
  }

  /** A table with further columns before those of the replays. */
  BarTable(String heading, List<Legend> leading, List<NamedReplay> replays) {
    columns = Stream.concat(leading.stream(), replays.stream().map(NamedReplay::legend)).toList();
    this.heading = heading;
    this.replays = replays;
  }

  BarTable row(String label, ToDoubleFunction<NamedReplay> figure, DoubleFunction<String> format) {
    return row(label, List.of(), figure, format);
  }

  BarTable row(
      String label,
      List<Double> leading,
      ToDoubleFunction<NamedReplay> figure,
      DoubleFunction<String> format) {
    List<Double> values =
        Stream.concat(leading.stream(), replays.stream().map(figure::applyAsDouble)).toList();
    rows.add(new Row(label, values, format, Collections.max(values)));
    return this;
  }

  /**
   * A row for each of the names with the largest amounts, and one for all others.
   *
   * @param amounts by name, for each column
   * @param plural what the names stand for
   */
  BarTable largestRows(List<Map<String, Double>> amounts, String plural) {
    Map<String, Double> totals = new LinkedHashMap<>();
    amounts.forEach(
        column -> column.forEach((name, amount) -> totals.merge(name, amount, Double::sum)));
    List<String> names =
        totals.entrySet().stream()
            .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
            .map(Map.Entry::getKey)
            .toList();
    int named = names.size() <= MOST_NAMES ? names.size() : MOST_NAMES - 1;
    names
        .subList(0, named)
        .forEach(name -> addSums(name.isEmpty() ? "(none)" : name, List.of(name), amounts));
    List<String> others = names.subList(named, names.size());
    if (!others.isEmpty()) {
      addSums(Numbers.whole(others.size()) + " other " + plural, others, amounts);
    }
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
        id,
        "class",
        columns.size() > NARROW_COLUMNS ? "wide" : "narrow");
  }

  private void addSums(String label, List<String> names, List<Map<String, Double>> amounts) {
    List<Double> sums =
        amounts.stream()
            .map(column -> names.stream().mapToDouble(name -> column.getOrDefault(name, 0.0)).sum())
            .toList();
    rows.add(new Row(label, sums, Numbers::amount, Collections.max(sums)));
  }

  private void drawHeadings(Html html) {
    html.element("th", heading, "scope", "col");
    for (Legend column : columns) {
      html.element("th", () -> Page.key(html, column.colour(), column.name()), "scope", "col");
    }
  }

  private void draw(Html html, Row row) {
    html.element("th", row.label, "scope", "row");
    for (int column = 0; column < columns.size(); column++) {
      double value = row.values.get(column);
      String width = "width:" + Numbers.position(value, row.scale);
      String style = (value > 0 ? "bar " : "") + columns.get(column).colour();
      html.element(
          "td",
          () ->
              html.text(row.format.apply(value))
                  .element("div", "", "class", style, "style", width));
    }
  }
}
