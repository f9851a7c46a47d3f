package io.nodekeel.simulator.internal.report;

import io.nodekeel.simulator.ReplayReport.GroupUsage;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The bill by group and over time; in node-hours if the groups have no prices. */
final class CostSection {
  private static final int MOST_GROUPS = 12;

  private final Html html;
  private final List<NamedReplay> replays;
  private final TimeAxis time;
  private final boolean priced;

  CostSection(Html html, List<NamedReplay> replays, TimeAxis time) {
    this.html = html;
    this.replays = replays;
    this.time = time;
    priced = arePriced(replays);
  }

  static boolean arePriced(List<NamedReplay> replays) {
    return replays.stream().anyMatch(each -> each.report().cost() > 0);
  }

  void draw() {
    html.element("h2", priced ? "Cost by group" : "Node-hours by group");
    html.element(
        "p",
        priced
            ? "In the currency of the groups' prices, dearest first."
            : "No group that was used has a price, so the bill is shown in node-hours.");
    html.element(
        "div",
        () -> {
          byGroup().draw(html, "groups");
          String unit = priced ? "Cost so far" : "Node-hours so far";
          Page.overlay(html, replays, time, unit, this::soFar);
        },
        "class",
        "columns");
  }

  private BarTable byGroup() {
    Map<String, Double> totals = new LinkedHashMap<>();
    replays.stream()
        .flatMap(each -> each.report().groups().stream())
        .forEach(usage -> totals.merge(usage.group(), bill(usage), Double::sum));
    List<String> groups =
        totals.entrySet().stream()
            .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
            .map(Map.Entry::getKey)
            .toList();
    int named = groups.size() <= MOST_GROUPS ? groups.size() : MOST_GROUPS - 1;
    BarTable table = new BarTable("Group", replays);
    groups.subList(0, named).forEach(group -> addRow(table, group, Set.of(group)));
    Set<String> others = Set.copyOf(groups.subList(named, groups.size()));
    if (!others.isEmpty()) {
      addRow(table, Numbers.whole(others.size()) + " other groups", others);
    }
    return table.onOneScale();
  }

  private void addRow(BarTable table, String label, Set<String> groups) {
    table.row(
        label,
        each ->
            each.report().groups().stream()
                .filter(usage -> groups.contains(usage.group()))
                .mapToDouble(this::bill)
                .sum(),
        Numbers::amount);
  }

  private double bill(GroupUsage usage) {
    return priced ? usage.cost() : usage.nodeHours();
  }

  private double[] soFar(NamedReplay replay) {
    return replay.hoursSoFar(
        priced ? replay.timeline().pricePerHour : replay.timeline().nodes, time);
  }
}
