package io.nodekeel.cli.plan;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.config.Spelling;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.kubernetes.ClusterDump;
import io.nodekeel.simulator.internal.workload.NodeGroupsFile;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * The node groups that a plan works with, each with its instances.
 *
 * @param includesUnmanaged whether a group that the settings name has to be among them
 * @param assumptions sentences on what is guessed
 * @param warnings sentences on nodes that seem to be left out by mistake
 * @param whyNone says why a node is in no managed group
 */
public record KnownGroups(
    Map<String, GroupState> byName,
    boolean includesUnmanaged,
    List<String> assumptions,
    List<String> warnings,
    Function<Node, String> whyNone) {
  private static final String NO_GROUP = "";

  /** The groups of a file, with the nodes whose label names them. */
  public static KnownGroups declaredIn(NodeGroupsFile file, ClusterDump dump, String label) {
    ClusterState cluster = dump.observe().orElseThrow();
    Map<String, List<Instance>> instances = instancesBy(cluster, node -> groupOf(node, label));
    Map<String, GroupState> groups = new TreeMap<>();
    file.groups()
        .forEach(
            (name, group) -> {
              NodeShape template =
                  group.template().orElseThrow().toBuilder().label(label, name).build();
              GroupState.Builder state =
                  group.toBuilder()
                      .template(
                          file.lessDaemonSets().contains(name)
                              ? withRoomFor(cluster.daemons(), template)
                              : template);
              groups.put(name, holding(state, instances.getOrDefault(name, List.of())));
            });
    return new KnownGroups(
        groups,
        /* includesUnmanaged= */ true,
        List.of(),
        warningsOn(instances.keySet(), groups.keySet(), label),
        node -> whyNone(node, label, "--groups lacks or the settings leave unmanaged"));
  }

  /** A provider's groups, which list their own instances. */
  public static KnownGroups provided(Collection<GroupView> groups) {
    return new KnownGroups(
        groups.stream().collect(toImmutableMap(GroupView::id, GroupView::state)),
        /* includesUnmanaged= */ false,
        List.of(),
        List.of(),
        node -> "None: no managed group of the provider lists its provider ID.");
  }

  /**
   * Groups made from the nodes: by their label, or by {@code nameOfShape} if none has it. They need
   * no template, since the engine learns one from their nodes.
   */
  public static KnownGroups inferred(
      ClusterDump dump, String label, Function<NodeShape, String> nameOfShape) {
    ClusterState cluster = dump.observe().orElseThrow();
    boolean labelled =
        cluster.nodes().stream().anyMatch(node -> !groupOf(node.shape(), label).equals(NO_GROUP));
    Map<String, List<Instance>> instances =
        instancesBy(cluster, labelled ? node -> groupOf(node, label) : nameOfShape);
    instances.remove(NO_GROUP);
    return new KnownGroups(
        ImmutableMap.copyOf(
            Maps.transformValues(
                instances, own -> holding(GroupState.builder(0, 2 * own.size()), own))),
        /* includesUnmanaged= */ true,
        List.of(
            "The groups are inferred from the nodes' "
                + (labelled ? "label " : "sizes, since none has the label ")
                + label
                + ". Each may have from 0 to twice its nodes, and prices and groups without nodes are not known. --config reads a provider's, and --groups a file's."),
        List.of(),
        node ->
            labelled
                ? whyNone(node, label, "the settings leave unmanaged")
                : nameOfShape.apply(node.shape()) + ", which the settings leave unmanaged.");
  }

  private static String groupOf(NodeShape node, String label) {
    return node.labels().getOrDefault(label, NO_GROUP);
  }

  private static Map<String, List<Instance>> instancesBy(
      ClusterState cluster, Function<NodeShape, String> group) {
    return cluster.nodes().stream()
        .collect(
            groupingBy(
                node -> group.apply(node.shape()),
                TreeMap::new,
                mapping(node -> Instance.of(node.providerId(), Instance.State.RUNNING), toList())));
  }

  private static GroupState holding(GroupState.Builder group, List<Instance> instances) {
    return group.instances(instances).targetSize(instances.size()).build();
  }

  /**
   * Adds the DaemonSets' requests to a template that lacks them, since the engine subtracts them.
   */
  private static NodeShape withRoomFor(List<PodShape> daemons, NodeShape template) {
    List<Resources> requests =
        daemons.stream().filter(template::admits).map(PodShape::requests).toList();
    return template.toBuilder()
        .allocatable(
            requests.stream()
                .map(each -> Resources.of(each.cpuMillis(), each.memoryBytes()))
                .reduce(template.allocatable(), Resources::plus))
        .maxPods(template.maxPods() + requests.size())
        .build();
  }

  private static String whyNone(Node node, String label, String otherwise) {
    String named = groupOf(node.shape(), label);
    return named.equals(NO_GROUP)
        ? "None: it lacks the label " + label + "; --group-label names another."
        : named + ", which " + otherwise + ".";
  }

  private static List<String> warningsOn(Set<String> seen, Set<String> declared, String label) {
    if (seen.equals(Set.of(NO_GROUP))) {
      return List.of(
          "No node has the label "
              + label
              + ", so none is in a group; name another with --group-label.");
    }
    return Sets.difference(seen, declared).stream()
        .filter(name -> !name.equals(NO_GROUP))
        .map(
            name -> {
              String hint = Spelling.suggestion(name, declared);
              return "The nodes of group "
                  + name
                  + " are left alone, since --groups lacks it"
                  + (hint.isEmpty() ? "." : hint);
            })
        .toList();
  }
}
