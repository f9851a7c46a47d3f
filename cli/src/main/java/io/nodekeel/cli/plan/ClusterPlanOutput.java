package io.nodekeel.cli.plan;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.cli.output.Figures;
import io.nodekeel.cli.output.Json;
import io.nodekeel.cli.output.PlainText;
import io.nodekeel.cli.output.ReasonPrinter;
import io.nodekeel.cli.output.TextTable;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A {@link ClusterPlan} as text or JSON. */
final class ClusterPlanOutput {
  private ClusterPlanOutput() {}

  static Map<String, Object> toJson(ClusterPlan plan) {
    return ImmutableMap.<String, Object>builder()
        .put("increases", plan.increases)
        .put("costPerHour", Json.rounded(plan.addedCostPerHour()))
        .put("growth", toJson("group", plan.growth))
        .put("unplaced", toJson("job", plan.unplaced))
        .put("placed", toJson("job", plan.placed))
        .put("requests", toJson("request", plan.requests))
        .put("removals", toJson("node", plan.removals))
        .put("unneeded", toJson("node", plan.unneeded))
        .put("kept", toJson("node", plan.kept))
        .put("warnings", plan.warnings)
        .put("planMillis", plan.planningTime.toMillis())
        .buildOrThrow();
  }

  static void print(PrintWriter out, ClusterPlan plan) {
    TextTable table = new TextTable("GROUP", "NODES", "INCREASE", "ADDED COST/HOUR");
    plan.groups.forEach(
        (name, group) ->
            table.row(
                name,
                Figures.count(group.targetSize()),
                Figures.count(plan.increases.getOrDefault(name, 0)),
                Figures.amount(plan.addedCostPerHour(name))));
    table.print(out);
    ReasonPrinter.print(out, "Groups that grow", plan.growth);
    ReasonPrinter.print(out, "Pods that get room", plan.placed);
    ReasonPrinter.print(out, "Pods without nodes", plan.unplaced);
    ReasonPrinter.print(out, "Requests for room", plan.requests);
    ReasonPrinter.print(out, "Nodes that go now", plan.removals);
    ReasonPrinter.print(out, "Nodes that go later", plan.unneeded);
    ReasonPrinter.print(out, "Nodes that stay", plan.kept);
    if (!plan.warnings.isEmpty()) {
      out.println();
      plan.warnings.forEach(warning -> out.println("Warning: " + PlainText.line(warning)));
    }
  }

  private static List<Map<String, String>> toJson(String subject, Map<String, Reason> reasons) {
    List<Map<String, String>> rows = new ArrayList<>();
    reasons.forEach(
        (name, reason) ->
            rows.add(
                ImmutableMap.of(
                    subject, name, "code", reason.code().name(), "reason", reason.message())));
    return rows;
  }
}
