package io.nodekeel.simulator.internal.report;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import io.nodekeel.simulator.ReplayReport.GroupUsage;
import java.util.List;
import java.util.Map;

/** The bill by group and over time; in node-hours if the groups have no prices. */
final class CostSection {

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

  /** In node-hours unless {@code priced}. */
  static Map<String, Double> billByGroup(NamedReplay replay, boolean priced) {
    return replay.report().groups().stream()
        .collect(
            toImmutableMap(GroupUsage::group, usage -> priced ? usage.cost() : usage.nodeHours()));
  }

  private BarTable byGroup() {
    return new BarTable("Group", replays)
        .largestRows(replays.stream().map(each -> billByGroup(each, priced)).toList(), "groups")
        .onOneScale();
  }

  private double[] soFar(NamedReplay replay) {
    return replay.hoursSoFar(
        priced ? replay.timeline().pricePerHour : replay.timeline().nodes, time);
  }
}
