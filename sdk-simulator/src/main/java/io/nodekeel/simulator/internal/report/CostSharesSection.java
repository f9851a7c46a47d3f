package io.nodekeel.simulator.internal.report;

import io.nodekeel.simulator.ReplayReport;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The bill by queue and by namespace, with what no pod requested apart. */
record CostSharesSection(Html html, List<NamedReplay> replays) {
  void draw() {
    html.element("h2", "Cost by queue and namespace");
    html.element(
        "p",
        "A pod pays for the part of its node that it requests, where a GPU weighs as much as 50 CPUs or 333 GiB. The rest, and a node that boots, is idle.");
    html.element(
        "div",
        () -> {
          table("Queue", "queues", ReplayReport::costByQueue);
          if (replays.stream()
              .flatMap(each -> each.report().costByNamespace().keySet().stream())
              .anyMatch(name -> !name.isEmpty())) {
            table("Namespace", "namespaces", ReplayReport::costByNamespace);
          }
        },
        "class",
        "columns");
  }

  private void table(
      String heading, String plural, Function<ReplayReport, Map<String, Double>> shares) {
    new BarTable(heading, replays)
        .largestRows(replays.stream().map(NamedReplay::report).map(shares).toList(), plural)
        .row("(idle)", each -> each.report().idleCost(), Numbers::amount)
        .onOneScale()
        .draw(html, plural);
  }
}
