package io.nodekeel.cli.status;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.collect.Comparators;
import com.google.common.collect.Streams;
import io.nodekeel.cli.output.Figures;
import io.nodekeel.cli.output.Json;
import io.nodekeel.cli.output.PlainText;
import io.nodekeel.cli.output.TextTable;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A status as people read it. Keys that an earlier release did not write are left out. */
record StatusText(StatusMap status, Instant now, PrintWriter out) {
  private static final String UNKNOWN = "-";

  void print() {
    JsonNode report = status.report();
    line(
        "Autoscaler "
            + status.namespace()
            + "/"
            + status.name()
            + ", reported "
            + age(status.time())
            + " ago by "
            + report.path("leader").asText());
    if (report.has("costPerHour")) {
      line(
          "Cost: "
              + Figures.amount(report.path("costPerHour").asDouble())
              + " an hour, of which "
              + Figures.amount(report.path("idleCostPerHour").asDouble())
              + " is idle");
    }
    line("Brake: " + report.path("brake").asText());
    out.println();
    printGroups(report.path("groups"));
    section("Groups that cannot grow", blockedGroups(report.path("groups")));
    section("Waiting pods", byReason(report.path("waitingPods")));
    section("Waiting requests", byReason(report.path("capacityRequests")));
    section("Nodes that stay", byReason(report.path("keptNodes")));
    section(
        "Savings that are off",
        Streams.stream(report.path("savingsOff"))
            .map(off -> off.path("saving").asText() + ": " + off.path("why").asText())
            .toList());
    if (report.path("problems").isEmpty()) {
      out.println();
      line("No problems.");
    }
    section("Problems", Streams.stream(report.path("problems")).map(JsonNode::asText).toList());
  }

  private void printGroups(JsonNode groups) {
    TextTable table =
        new TextTable("Group", "Nodes", "Min", "Max", "Coming", "GPUs", "Idle GPUs", "Cost/h");
    for (Map.Entry<String, JsonNode> entry : groups.properties()) {
      JsonNode group = entry.getValue();
      table.row(
          entry.getKey(),
          number(group, "size"),
          number(group, "minSize"),
          number(group, "maxSize"),
          number(group, "upcoming"),
          number(group, "gpus"),
          number(group, "idleGpus"),
          group.has("pricePerHour")
              ? Figures.amount(group.path("pricePerHour").asDouble() * group.path("size").asInt())
              : UNKNOWN);
    }
    table.print(out);
  }

  private static String number(JsonNode group, String key) {
    return group.has(key) ? Json.rounded(group.path(key).asDouble()).toPlainString() : UNKNOWN;
  }

  private static List<String> blockedGroups(JsonNode groups) {
    return groups.properties().stream()
        .flatMap(
            group ->
                Stream.of("unread", "cannotGrow")
                    .filter(group.getValue()::has)
                    .map(key -> group.getKey() + ": " + group.getValue().path(key).asText()))
        .toList();
  }

  /** For each reason, its count and then one example. */
  private List<String> byReason(JsonNode reasons) {
    List<String> lines = new ArrayList<>();
    for (Map.Entry<String, JsonNode> entry : reasons.properties()) {
      JsonNode reason = entry.getValue();
      String longest =
          reason.has("since")
              ? ", the oldest for " + age(Instant.parse(reason.path("since").asText()))
              : "";
      lines.add(reason.path("count").asText() + " " + Ascii.toUpperCase(entry.getKey()) + longest);
      reason.path("examples").properties().stream()
          .findFirst()
          .ifPresent(
              example -> lines.add("  " + example.getKey() + ": " + example.getValue().asText()));
    }
    return lines;
  }

  private void section(String title, List<String> lines) {
    if (!lines.isEmpty()) {
      out.println();
      line(title);
      lines.forEach(text -> line("  " + text));
    }
  }

  private String age(Instant time) {
    return Figures.time(Comparators.max(Duration.ZERO, Duration.between(time, now)));
  }

  private void line(String text) {
    out.println(PlainText.line(text));
  }
}
