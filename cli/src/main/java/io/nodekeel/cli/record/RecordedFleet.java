package io.nodekeel.cli.record;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.SetMultimap;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.provider.GroupState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The node groups of a recording: the provider's, and those made up from other nodes. */
final class RecordedFleet {
  /** An assumed boot time, since neither the cluster nor a provider reports one. */
  static final Duration BOOT = Duration.ofMinutes(3);

  private final String groupLabel;
  private final boolean hasProvider;
  private final Map<String, RecordedGroup> groups = new TreeMap<>();
  private final Map<String, RecordedGroup> byInstance = new HashMap<>();
  private final Set<String> selectedBy = new HashSet<>();

  /** For each value of any model label, the workload's names for that model. */
  private final SetMultimap<String, String> modelNames = LinkedHashMultimap.create();

  private ClusterState cluster = ClusterState.EMPTY;

  RecordedFleet(Collection<GroupView> provided, String groupLabel) {
    this.groupLabel = groupLabel;
    hasProvider = !provided.isEmpty();
    for (GroupView view : provided) {
      view.template()
          .ifPresent(
              template -> {
                RecordedGroup group =
                    new RecordedGroup(view.id(), template, Optional.of(view.state()));
                groups.put(view.id(), group);
                view.state()
                    .instances()
                    .forEach(instance -> byInstance.put(instance.providerId(), group));
                learnModel(template, group);
              });
    }
  }

  /** Returns the name of each node's group by the node's name, where that can be told. */
  Map<String, String> observe(ClusterState state) {
    Map<String, String> membership = new HashMap<>();
    cluster = state;
    Multiset<RecordedGroup> census = HashMultiset.create();
    for (Node node : state.nodes()) {
      boolean lacksItsGpus =
          node.shape().gpus() == 0 && GpuModels.of(node.shape().labels()).isPresent();
      if (node.ready() && !lacksItsGpus) {
        RecordedGroup group = groupOf(node);
        census.add(group);
        membership.put(node.name(), group.name);
      } else {
        namedGroupOf(node).ifPresent(group -> membership.put(node.name(), group.name));
      }
    }
    census.forEachEntry(RecordedGroup::countNodes);
    return membership;
  }

  RecordedGroup groupOf(Node node) {
    NodeShape shape = node.shape();
    String label = shape.labels().getOrDefault(groupLabel, "");
    NodeShape room = lessDaemons(shape);
    RecordedGroup group =
        namedGroupOf(node)
            .or(
                () ->
                    groups.values().stream()
                        .filter(
                            each ->
                                label.isEmpty()
                                    && each.declared.isPresent()
                                    && each.resembles(shape))
                        .findFirst())
            .orElseGet(
                () ->
                    groups.computeIfAbsent(
                        label.isEmpty() ? ShapeNames.of(shape) : label,
                        name -> new RecordedGroup(name, room, Optional.empty())));
    group.learnFrom(room);
    learnModel(shape, group);
    return group;
  }

  /** A model that no node has had keeps the name that it was asked for by. */
  Set<String> namesOfModel(String asked) {
    return modelNames.containsKey(asked) ? modelNames.get(asked) : Set.of(asked);
  }

  void keepLabel(String key) {
    selectedBy.add(key);
  }

  Map<String, GroupState> groups() {
    boolean priced = isPriced();
    return Maps.transformValues(
        groups,
        group -> {
          GroupState.Builder row =
              group.declared.map(GroupState::toBuilder).orElseGet(() -> madeUp(group));
          if (priced && priceOf(group).isEmpty()) {
            row.pricePerHour(0);
          }
          return row.template(group.template(selectedBy)).build();
        });
  }

  /** What in the groups file is assumed, and so is to be corrected. */
  List<String> assumptions() {
    List<String> sentences = new ArrayList<>();
    sentences.add("In groups.csv, boot_s is assumed to be " + BOOT.toSeconds() + ".");
    if (!hasProvider) {
      sentences.add(
          "The groups are made from the nodes seen, with a max of twice the most seen at once. --config reads a provider's.");
    } else if (groups.values().stream().anyMatch(group -> group.declared.isEmpty())) {
      sentences.add("Nodes outside the provider's groups are written as groups of a fixed size.");
    }
    if (!isPriced()) {
      sentences.add("No prices are known; fill in price_per_hour to compare costs.");
    } else if (groups.values().stream().anyMatch(group -> priceOf(group).isEmpty())) {
      sentences.add("Groups without a known price are written as free.");
    }
    return sentences;
  }

  private Optional<RecordedGroup> namedGroupOf(Node node) {
    return Optional.ofNullable(byInstance.get(node.providerId()))
        .or(
            () ->
                Optional.ofNullable(
                    groups.get(node.shape().labels().getOrDefault(groupLabel, ""))));
  }

  private GroupState.Builder madeUp(RecordedGroup group) {
    int peak = group.peakNodes();
    return hasProvider ? GroupState.builder(peak, peak) : GroupState.builder(0, 2 * peak);
  }

  private boolean isPriced() {
    return groups.values().stream().anyMatch(group -> priceOf(group).isPresent());
  }

  private static OptionalDouble priceOf(RecordedGroup group) {
    return group.declared.map(GroupState::pricePerHour).orElse(OptionalDouble.empty());
  }

  private void learnModel(NodeShape shape, RecordedGroup group) {
    group
        .gpuModel()
        .ifPresent(
            name ->
                GpuModels.LABELS.stream()
                    .flatMap(key -> Stream.ofNullable(shape.labels().get(key)))
                    .forEach(alias -> modelNames.put(alias, name)));
  }

  private NodeShape lessDaemons(NodeShape node) {
    List<PodShape> daemons = cluster.daemons().stream().filter(node::admits).toList();
    return node.toBuilder()
        .allocatable(
            daemons.stream().map(PodShape::requests).reduce(node.allocatable(), Resources::minus))
        .maxPods(Math.max(1, node.maxPods() - daemons.size()))
        .build();
  }
}
