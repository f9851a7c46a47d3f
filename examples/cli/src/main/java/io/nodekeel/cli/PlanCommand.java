package io.nodekeel.cli;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.nodekeel.simulator.BurstPlan;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "plan",
    description = "Shows the nodes that would be bought if all jobs were pending at once.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class PlanCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private WorkloadOptions options;

  @Override
  public Integer call() throws IOException {
    BurstPlan plan = BurstPlan.of(options.workload(), options.settings());
    Map<String, List<BurstPlan.PlannedNode>> byGroup =
        plan.nodes().stream()
            .collect(
                Collectors.groupingBy(
                    BurstPlan.PlannedNode::group, LinkedHashMap::new, Collectors.toList()));
    PrintWriter out = spec.commandLine().getOut();
    if (options.wantsJson()) {
      Json.print(out, toJson(plan, byGroup));
    } else {
      printTable(out, plan, byGroup);
    }
    return 0;
  }

  private static Map<String, Object> toJson(
      BurstPlan plan, Map<String, List<BurstPlan.PlannedNode>> byGroup) {
    return ImmutableMap.of(
        "increases", Maps.transformValues(byGroup, List::size),
        "costPerHour", Json.rounded(plan.costPerHour()),
        "nodes",
            Lists.transform(
                plan.nodes(),
                node ->
                    ImmutableMap.of(
                        "group",
                        node.group(),
                        "pods",
                        Lists.transform(node.pods(), PlanCommand::toJson))),
        "unplaced", UnplacedJobs.toJson(plan.unplaced()),
        "planMillis", plan.planningTime().toMillis());
  }

  private static Map<String, Object> toJson(BurstPlan.PlannedPod pod) {
    return ImmutableMap.of("job", pod.job(), "replica", pod.replica(), "devices", pod.devices());
  }

  private static void printTable(
      PrintWriter out, BurstPlan plan, Map<String, List<BurstPlan.PlannedNode>> byGroup) {
    TextTable table = new TextTable("GROUP", "NODES", "PODS", "COST/HOUR");
    byGroup.forEach((group, nodes) -> addRow(table, group, nodes));
    addRow(table, "total", plan.nodes());
    table.print(out);
    UnplacedJobs.print(out, plan.unplaced());
    out.println();
    out.println("Planned in " + Figures.count(plan.planningTime().toMillis()) + " ms.");
  }

  private static void addRow(TextTable table, String name, List<BurstPlan.PlannedNode> nodes) {
    table.row(
        name,
        Figures.count(nodes.size()),
        Figures.count(nodes.stream().mapToInt(node -> node.pods().size()).sum()),
        Figures.amount(nodes.stream().mapToDouble(BurstPlan.PlannedNode::pricePerHour).sum()));
  }
}
