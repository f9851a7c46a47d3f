package io.nodekeel.cli.replay;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.nodekeel.cli.output.Figures;
import io.nodekeel.cli.output.Json;
import io.nodekeel.cli.output.TextTable;
import io.nodekeel.cli.output.UnplacedJobs;
import io.nodekeel.simulator.ReplayEvent;
import io.nodekeel.simulator.ReplayReport;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** A replay's report as tables or JSON. */
public final class ReplayOutput {
  private static final double P95 = 0.95;

  private ReplayOutput() {}

  /** The first replay's figures, and under {@code compared} those of each settings file. */
  static Map<String, Object> toJson(ReplayReport first, Map<String, ReplayReport> byFile) {
    Map<String, Object> json = new LinkedHashMap<>(toJson(first));
    first.recordedCost().ifPresent(cost -> json.put("recordedCost", Json.rounded(cost)));
    if (!byFile.isEmpty()) {
      json.put("compared", Maps.transformValues(byFile, ReplayOutput::toJson));
    }
    return json;
  }

  private static Map<String, Object> toJson(ReplayReport report) {
    return ImmutableMap.<String, Object>builder()
        .put("cost", Json.rounded(report.cost()))
        .put("simulatedSeconds", seconds(report.length()))
        .put("pods", report.finishedPods())
        .put("waitMeanSeconds", seconds(report.meanWait()))
        .put("waitP95Seconds", seconds(report.waitAtQuantile(P95)))
        .put("waitMaxSeconds", seconds(report.waitAtQuantile(1)))
        .put("evictions", report.evictions())
        .put("interruptions", report.count(ReplayEvent.Kind.INTERRUPT))
        .put("outdatedNodeHours", Json.rounded(report.outdatedNodeHours()))
        .put("nodesBought", report.nodesBought())
        .put("peakNodes", report.peakNodes())
        .put("nodesLeft", report.nodesLeft())
        .put("groups", Lists.transform(report.groups(), ReplayOutput::toJson))
        .put("unplaced", UnplacedJobs.toJson(report.unplaced()))
        .put("idleCost", Json.rounded(report.idleCost()))
        .put("spotCost", Json.rounded(report.spotCost()))
        .put("costByQueue", Maps.transformValues(report.costByQueue(), Json::rounded))
        .put("costByNamespace", Maps.transformValues(report.costByNamespace(), Json::rounded))
        .buildOrThrow();
  }

  private static Map<String, Object> toJson(ReplayReport.GroupUsage usage) {
    return ImmutableMap.of(
        "group", usage.group(),
        "nodesBought", usage.nodesBought(),
        "peakNodes", usage.peakNodes(),
        "nodeHours", Json.rounded(usage.nodeHours()),
        "cost", Json.rounded(usage.cost()));
  }

  static void printGroups(PrintWriter out, ReplayReport report) {
    TextTable table = new TextTable("GROUP", "BOUGHT", "PEAK", "NODE-HOURS", "COST");
    for (ReplayReport.GroupUsage usage : report.groups()) {
      table.row(
          usage.group(),
          Figures.count(usage.nodesBought()),
          Figures.count(usage.peakNodes()),
          Figures.amount(usage.nodeHours()),
          Figures.amount(usage.cost()));
    }
    table.print(out);
  }

  /** Prints the cost by queue and by namespace, where the jobs have any. */
  static void printShares(PrintWriter out, Map<String, ReplayReport> reports) {
    printShares(out, "QUEUE", reports, ReplayReport::costByQueue);
    printShares(out, "NAMESPACE", reports, ReplayReport::costByNamespace);
  }

  private static void printShares(
      PrintWriter out,
      String heading,
      Map<String, ReplayReport> reports,
      Function<ReplayReport, Map<String, Double>> shares) {
    List<Map<String, Double>> columns = reports.values().stream().map(shares).toList();
    List<String> names =
        columns.stream().flatMap(column -> column.keySet().stream()).distinct().sorted().toList();
    if (names.stream().allMatch(String::isEmpty)) {
      return;
    }
    TextTable table = new TextTable(cells(heading, reports.keySet().stream()));
    for (String name : names) {
      table.row(
          cells(
              name.isEmpty() ? "(none)" : name,
              columns.stream().map(column -> Figures.amount(column.getOrDefault(name, 0.0)))));
    }
    table.row(
        cells(
            "(idle)", reports.values().stream().map(report -> Figures.amount(report.idleCost()))));
    out.println();
    table.print(out);
  }

  static void printRecordedCost(PrintWriter out, ReplayReport report) {
    report
        .recordedCost()
        .ifPresent(
            cost -> {
              out.println();
              out.println(
                  cost > 0
                      ? "The recorded nodes cost " + Figures.amount(cost) + "."
                      : "The recorded nodes have no price; --report compares their node-hours.");
            });
  }

  /** Prints reports side by side, each under its heading. */
  public static void printFigures(PrintWriter out, Map<String, ReplayReport> reports) {
    Map<String, Function<ReplayReport, String>> figures =
        new LinkedHashMap<>(
            ImmutableMap.of(
                "Cost", report -> Figures.amount(report.cost()),
                "Mean wait", report -> Figures.time(report.meanWait()),
                "95th percentile wait", report -> Figures.time(report.waitAtQuantile(P95)),
                "Longest wait", report -> Figures.time(report.waitAtQuantile(1)),
                "Pods finished", report -> Figures.count(report.finishedPods()),
                "Evictions", report -> Figures.count(report.evictions()),
                "Nodes bought", report -> Figures.count(report.nodesBought()),
                "Most nodes at once", report -> Figures.count(report.peakNodes()),
                "Simulated time", report -> Figures.time(report.length())));
    ImmutableMap.of(
            "Nodes preempted",
            ReplayEvent.Kind.PREEMPT,
            "Nodes restarted",
            ReplayEvent.Kind.RESTART,
            "Pods interrupted",
            ReplayEvent.Kind.INTERRUPT)
        .forEach(
            (name, kind) -> {
              if (reports.values().stream().anyMatch(report -> report.count(kind) > 0)) {
                figures.put(name, report -> Figures.count(report.count(kind)));
              }
            });
    if (reports.values().stream().anyMatch(report -> report.outdatedNodeHours() > 0)) {
      figures.put("Outdated node-hours", report -> Figures.amount(report.outdatedNodeHours()));
    }
    TextTable table = new TextTable(cells("", reports.keySet().stream()));
    figures.forEach(
        (name, figure) -> table.row(cells(name, reports.values().stream().map(figure))));
    table.print(out);
  }

  private static String[] cells(String first, Stream<String> others) {
    return Stream.concat(Stream.of(first), others).toArray(String[]::new);
  }

  private static BigDecimal seconds(Duration duration) {
    return Json.rounded(duration.toMillis() / 1000.0);
  }
}
