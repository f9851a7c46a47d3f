package io.nodekeel.simulator.internal.report;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import io.nodekeel.simulator.internal.timeline.StepSeries;
import io.nodekeel.simulator.internal.workload.RecordedNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * The nodes that the recorded cluster really had, beside the replays; in node-hours without prices.
 */
final class RecordedBillSection {
  private static final Legend RECORDED = new Legend("recorded", "recorded");

  private final Html html;
  private final List<NamedReplay> replays;
  private final List<RecordedNode> nodes;
  private final boolean priced;

  RecordedBillSection(Html html, List<NamedReplay> replays) {
    this.html = html;
    this.replays = replays;
    nodes = replays.get(0).inputs().recordedNodes();
    priced = CostSection.arePriced(replays) || sum(RecordedNode::cost) > 0;
  }

  void draw() {
    html.element("h2", "Beside the real bill");
    for (NamedReplay replay : replays) {
      html.element(
          "p",
          "Against the recorded nodes, "
              + replay.name()
              + (priced ? " costs " : " takes ")
              + ComparisonSection.difference(bill(replay), sum(this::bill), "less", "more")
              + (priced ? "." : " in node-hours."),
          "class",
          "verdict");
    }
    html.element(
        "p",
        "A recorded node counts from one boot time before it registered until it went or the recording ended. A replay starts with its groups at their minimum, and is billed until it has given its nodes back.");
    if (replays.stream().anyMatch(each -> !each.report().unplaced().isEmpty())) {
      html.element(
          "p",
          "Some jobs never ran in a replay, so it did less work than the cluster.",
          "class",
          "caveat");
    }
    html.element(
        "div",
        () -> {
          table().draw(html, "recorded");
          drawChart();
        },
        "class",
        "columns");
  }

  private BarTable table() {
    List<Map<String, Double>> byGroup = new ArrayList<>();
    byGroup.add(
        nodes.stream()
            .collect(toImmutableMap(node -> node.group().name(), this::bill, Double::sum)));
    replays.forEach(each -> byGroup.add(CostSection.billByGroup(each, priced)));
    return new BarTable(priced ? "Cost" : "Node-hours", List.of(RECORDED), replays)
        .row("All groups", List.of(sum(this::bill)), this::bill, Numbers::amount)
        .largestRows(byGroup, "groups")
        .onOneScale();
  }

  private void drawChart() {
    StepSeries rate = new StepSeries();
    for (RecordedNode node : nodes) {
      double each = priced ? node.pricePerHour() : 1;
      rate.change(node.from(), each);
      rate.change(node.until(), -each);
    }
    long end = nodes.stream().mapToLong(node -> node.until().toMillis()).max().orElseThrow();
    TimeAxis time = TimeAxis.until(Math.max(end, TimeAxis.spanning(replays).endMillis()));
    Map<Legend, TimeChart.Curve> curves = new LinkedHashMap<>();
    curves.put(
        RECORDED,
        new TimeChart.Curve(
            RECORDED.colour(), TimeChart.Stroke.SLOPE, time.hoursSoFar(rate, end), end));
    for (NamedReplay replay : replays) {
      double[] soFar =
          replay.hoursSoFar(
              priced ? replay.timeline().pricePerHour : replay.timeline().nodes, time);
      curves.put(
          replay.legend(),
          new TimeChart.Curve(replay.colour(), TimeChart.Stroke.SLOPE, soFar, replay.endMillis()));
    }
    Page.overlay(html, time, priced ? "Cost so far" : "Node-hours so far", curves);
  }

  private double bill(RecordedNode node) {
    return priced ? node.cost() : node.hours();
  }

  private double bill(NamedReplay replay) {
    return priced ? replay.report().cost() : replay.hours(replay.timeline().nodes);
  }

  private double sum(ToDoubleFunction<RecordedNode> figure) {
    return nodes.stream().mapToDouble(figure).sum();
  }
}
