package io.nodekeel.cli.plan;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.options.ClusterOptions;
import io.nodekeel.cli.options.GroupsOption;
import io.nodekeel.cli.options.PlanningOptions;
import io.nodekeel.cli.output.Figures;
import io.nodekeel.cli.output.Json;
import io.nodekeel.cli.output.TextTable;
import io.nodekeel.cli.output.UnplacedJobs;
import io.nodekeel.kubernetes.ClusterDump;
import io.nodekeel.simulator.BurstPlan;
import io.nodekeel.simulator.internal.workload.NodeGroupsFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "plan",
    description = {
      "Shows what the autoscaler would do, and why. It changes nothing.",
      "It plans for --jobs, for a --cluster dump, or else for the current kubeconfig context."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class PlanCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private GroupsOption groups;
  @Mixin private PlanningOptions options;
  @Mixin private ClusterOptions cluster;

  @Option(
      names = "--jobs",
      paramLabel = "FILE",
      description = "Jobs, as CSV, that are all pending at once in an empty cluster.")
  private @Nullable Path jobs;

  @Option(names = "--queues", paramLabel = "FILE", description = "Queue limits for --jobs, as CSV.")
  private @Nullable Path queues;

  @Override
  public Integer call() throws IOException {
    if (jobs == null && queues != null) {
      throw new ParameterException(
          spec.commandLine(), "--queues needs --jobs; a cluster has queues of its own");
    } else if (jobs != null && cluster.isAnyGiven()) {
      throw new ParameterException(
          spec.commandLine(),
          "--jobs cannot be used with --cluster, --kubeconfig or --group-label");
    }
    return jobs == null ? planCluster() : planJobs(jobs);
  }

  private int planCluster() throws IOException {
    NodeGroupsFile declared = NodeGroupsFile.read(groups.file());
    Settings settings = options.settings();
    Clock now = ClusterPlan.stoppedClock();
    ClusterDump dump;
    try {
      dump = cluster.read(settings, now);
    } catch (IOException e) {
      spec.commandLine().getErr().println("nodekeel: " + e.getMessage());
      return ExitCode.SOFTWARE;
    }
    ClusterPlan plan =
        new ClusterPlan(
            dump,
            KnownGroups.declaredIn(declared, dump, cluster.groupLabel()),
            settings,
            now,
            InitialState.fresh());
    if (options.wantsJson()) {
      Json.print(spec.commandLine().getOut(), ClusterPlanOutput.toJson(plan));
    } else {
      ClusterPlanOutput.print(spec.commandLine().getOut(), plan);
    }
    return 0;
  }

  private int planJobs(Path jobs) throws IOException {
    BurstPlan plan = BurstPlan.of(groups.workload(jobs, queues), options.settings());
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
