package io.nodekeel.cli.explain;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.cli.options.ClusterOptions;
import io.nodekeel.cli.options.ConfigFile;
import io.nodekeel.cli.options.PlanningOptions;
import io.nodekeel.cli.output.Json;
import io.nodekeel.cli.output.PlainText;
import io.nodekeel.cli.plan.ClusterPlan;
import io.nodekeel.cli.plan.KnownGroups;
import io.nodekeel.cli.plan.ProviderGroups;
import io.nodekeel.cli.record.ShapeNames;
import io.nodekeel.kubernetes.ClusterDump;
import io.nodekeel.simulator.InputException;
import io.nodekeel.simulator.internal.workload.NodeGroupsFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Plans for the whole cluster, and prints the part that concerns one name. */
@Command(
    name = "explain",
    description = {
      "Says why a pod or a request waits, or a node stays. It changes nothing.",
      "It reads a --cluster dump, or else the current kubeconfig context."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class ExplainCommand implements Callable<Integer> {
  private static final int MOST_NAMESAKES = 5;
  private static final int MOST_NOTES = 4;

  @Spec private CommandSpec spec;
  @Mixin private PlanningOptions options;
  @Mixin private ClusterOptions cluster;

  @Option(
      names = "--groups",
      paramLabel = "FILE",
      description =
          "The node groups, as CSV. Without it they are those of the provider in --config, or else are inferred from the nodes.")
  private @Nullable Path groupsFile;

  @Parameters(
      paramLabel = "POD|NODE",
      description =
          "NAME or NAMESPACE/NAME. Put pod/, node/, provisioningrequest/ or capacitybuffer/ before it to mean only that kind.")
  private String name;

  /** The cluster, its autoscaler, and the pods that have the name, by id. */
  private record ClusterInput(
      ClusterDump dump, RunningAutoscaler running, Map<String, IgnoredPod> namesakes) {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    NameArgument target = new NameArgument(name.strip());
    if (target.name().isEmpty()) {
      throw new InputException("give the name of a pod or a node");
    }
    Optional<NodeGroupsFile> declared = Optional.ofNullable(groupsFile).map(NodeGroupsFile::read);
    Settings settings = options.settings();
    Clock clock = ClusterPlan.stoppedClock();
    ClusterInput input;
    KnownGroups groups;
    try {
      input =
          cluster.isLive() ? readLive(target, settings, clock) : readDumps(target, settings, clock);
      groups = findGroups(declared, settings, input.dump);
    } catch (IOException | KubernetesClientException e) {
      spec.commandLine().getErr().println("nodekeel: " + e.getMessage());
      return ExitCode.SOFTWARE;
    }
    ClusterPlan plan =
        new ClusterPlan(input.dump, groups, settings, clock, input.running.startingPoint());
    List<Explanation> found = explain(target, plan, groups, input, clock.instant());
    List<String> notes = new ArrayList<>(groups.assumptions());
    notes.addAll(input.running.notes());
    notes.addAll(plan.warnings());
    print(found, notes);
    return ExitCode.OK;
  }

  private KnownGroups findGroups(Optional<NodeGroupsFile> file, Settings settings, ClusterDump dump)
      throws IOException, InterruptedException {
    if (file.isPresent()) {
      return KnownGroups.declaredIn(file.get(), dump, cluster.groupLabel());
    }
    return settings.find(ConfigFile.PROVIDER).isPresent()
        ? KnownGroups.provided(ProviderGroups.read(settings, dump))
        : KnownGroups.inferred(dump, cluster.groupLabel(), ShapeNames::of);
  }

  private ClusterInput readDumps(NameArgument target, Settings settings, Clock clock) {
    Map<String, IgnoredPod> namesakes = new TreeMap<>();
    ClusterDump dump =
        cluster.readDumps(settings, clock, object -> note(object, target, namesakes));
    return new ClusterInput(dump, RunningAutoscaler.unknown("This is a dump"), namesakes);
  }

  private ClusterInput readLive(NameArgument target, Settings settings, Clock clock)
      throws IOException {
    try (KubernetesClient client = cluster.connect()) {
      ClusterDump dump = ClusterDump.take(client, settings, clock);
      Map<String, IgnoredPod> namesakes = new TreeMap<>();
      // Only a valid pod name goes into the field selector; other text could add terms to it.
      if (target.name().matches("[a-z0-9.-]+")) {
        client
            .pods()
            .inAnyNamespace()
            .withField("metadata.name", target.name())
            .list()
            .getItems()
            .forEach(
                pod ->
                    note(
                        client.getKubernetesSerialization().convertValue(pod, Map.class),
                        target,
                        namesakes));
      }
      return new ClusterInput(
          dump, RunningAutoscaler.find(client, settings, clock.instant()), namesakes);
    }
  }

  private static void note(
      Map<?, ?> object, NameArgument target, Map<String, IgnoredPod> namesakes) {
    IgnoredPod.of(object, target.name()).ifPresent(pod -> namesakes.put(pod.id(), pod));
  }

  private List<Explanation> explain(
      NameArgument target, ClusterPlan plan, KnownGroups groups, ClusterInput input, Instant now) {
    PodExplainer podExplainer = new PodExplainer(plan, input.running, now);
    Map<String, Supplier<Explanation>> pods = new TreeMap<>();
    Map<String, NodeView> nodes =
        Maps.uniqueIndex(plan.snapshot().nodes(), view -> view.node().name());
    input.namesakes.forEach((id, pod) -> pods.put(id, pod::explain));
    for (Pod pod : plan.snapshot().cluster().pendingPods()) {
      pods.put(pod.id(), () -> podExplainer.pending(pod));
    }
    for (NodeView view : nodes.values()) {
      view.node().pods().forEach(pod -> pods.put(pod.id(), () -> podExplainer.placed(pod, view)));
    }

    List<String> named = pods.keySet().stream().filter(target::namesPod).toList();
    if (named.size() > MOST_NAMESAKES) {
      throw new InputException(
          PlainText.line(
              named.size()
                  + " namespaces have a pod '"
                  + target.name()
                  + "'; name one, such as "
                  + named.get(0)));
    }
    List<Explanation> found = new ArrayList<>();
    named.forEach(id -> found.add(requireNonNull(pods.get(id)).get()));
    NodeExplainer nodeExplainer = new NodeExplainer(plan, input.running, groups);
    Maps.filterKeys(nodes, target::namesNode)
        .values()
        .forEach(view -> found.add(nodeExplainer.explain(view)));
    Map<String, CapacityRequest> requests =
        Maps.uniqueIndex(plan.snapshot().cluster().capacityRequests(), CapacityRequest::id);
    Maps.filterKeys(requests, target::namesRequest)
        .values()
        .forEach(request -> found.add(RequestExplainer.explain(request, plan, input.running)));
    if (found.isEmpty()) {
      throw new InputException(target.notFound(pods.keySet(), nodes.keySet(), requests.keySet()));
    }
    return found;
  }

  private void print(List<Explanation> found, List<String> notes) throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    if (options.wantsJson()) {
      Json.print(
          out,
          ImmutableMap.of("subjects", Lists.transform(found, Explanation::toJson), "notes", notes));
      return;
    }
    for (Explanation explanation : found) {
      explanation.print(out);
      out.println();
    }
    notes.stream().limit(MOST_NOTES).forEach(note -> out.println("Note: " + PlainText.line(note)));
    if (notes.size() > MOST_NOTES) {
      out.println(
          "--output json lists "
              + ResourceText.counted(notes.size() - MOST_NOTES, "further note")
              + ".");
    }
  }
}
